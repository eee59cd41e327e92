package io.github.mysqlexactlyonce.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A mysqld program on this machine: the one on PATH, or conda-forge's, installed into the user's cache. */
final class MySqlInstallation {
    private static final String REQUESTED_VERSION = System.getProperty("mysql.version", "");
    static final String VERSION = REQUESTED_VERSION.isEmpty() ? "8.4" : REQUESTED_VERSION;

    private final String mysqld;

    private MySqlInstallation(Path mysqld) {
        this.mysqld = mysqld.toString();
    }

    static MySqlInstallation find() throws IOException {
        Optional<Path> onPath = Downloads.onPath("mysqld");
        if (onPath.isPresent()) {
            var installation = new MySqlInstallation(onPath.get());
            String version = installation.version();
            // Debian's mysqld is MariaDB, which is set up differently.
            if (version.contains("Ver " + REQUESTED_VERSION) && !version.contains("MariaDB")) {
                return installation;
            }
        }
        return fromCondaForge(VERSION);
    }

    static MySqlInstallation fromCondaForge(String version) throws IOException {
        Path prefix = Downloads.conda("mysql-" + version, "mysql-server=" + version);
        return new MySqlInstallation(prefix.resolve("bin/mysqld"));
    }

    /** The start of a command line that runs a server on the given data folder. */
    List<String> command(Path data) {
        return new ArrayList<>(
                List.of(mysqld, "--no-defaults", "--user=" + System.getProperty("user.name"), "--datadir=" + data));
    }

    /** An initialised data folder to copy, which is many times faster than initialising another. */
    Path emptyData() throws IOException {
        return Downloads.cached("data-" + Integer.toHexString(version().hashCode()), data -> {
            List<String> initialise = command(data);
            initialise.addAll(List.of("--initialize-insecure", "--loose-innodb-redo-log-capacity=8M"));
            Downloads.run(initialise);
            // Without this file each copy makes up its own server UUID, as replication needs.
            Files.delete(data.resolve("auto.cnf"));
        });
    }

    private String version() throws IOException {
        return Downloads.run(List.of(mysqld, "--version"));
    }
}
