package io.github.mysqlexactlyonce.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A server program on this machine: the one on PATH, or else conda-forge's MySQL or Debian's MariaDB, installed into the
 * user's cache.
 */
final class MySqlInstallation {
    /** They are only unpacked, so that no service starts. */
    private static final String MARIADB_PACKAGES =
            "mariadb-server mariadb-server-core mariadb-client mariadb-client-core libaio1 libnuma1 liburing2";

    private final Path mysqld;
    private final ServerKind kind;

    /** The folder with {@code bin} and {@code share}, for a program that does not find them by itself. */
    private final Optional<Path> base;

    private MySqlInstallation(Path mysqld, ServerKind kind, Optional<Path> base) {
        this.mysqld = mysqld;
        this.kind = kind;
        this.base = base;
    }

    /** Any MySQL from 8.0 on will do if {@code version} is empty. */
    static MySqlInstallation find(String version) throws IOException {
        Optional<Path> onPath = Downloads.onPath("mysqld");
        if (onPath.isPresent() && ServerKind.of(version) == ServerKind.MYSQL_8) {
            var installation = new MySqlInstallation(onPath.get(), ServerKind.MYSQL_8, Optional.empty());
            String found = installation.version();
            // Debian's mysqld is MariaDB.
            if (found.contains("Ver " + version) && !found.contains("Ver 5.") && !found.contains("MariaDB")) {
                return installation;
            }
        }
        return install(version.isEmpty() ? MySqlServer.DEFAULT_VERSION : version);
    }

    static MySqlInstallation install(String version) throws IOException {
        ServerKind kind = ServerKind.of(version);
        if (kind == ServerKind.MARIADB) {
            Path usr = Downloads.debian("mariadb-10.11", MARIADB_PACKAGES).resolve("usr");
            return new MySqlInstallation(usr.resolve("sbin/mariadbd"), kind, Optional.of(usr));
        }
        boolean isOld = kind == ServerKind.MYSQL_5_7;
        Path prefix = Downloads.conda("mysql-" + version, isOld ? "mysql=5.7.20" : "mysql-server=" + version);
        return new MySqlInstallation(
                prefix.resolve("bin/mysqld"), kind, Optional.of(prefix).filter(any -> isOld));
    }

    /** Runs a server on the given data folder. */
    ProcessBuilder server(Path data, List<String> flags) {
        return process(mysqld, data, flags);
    }

    /** An initialised data folder to copy, which is many times faster than initialising another. */
    Path emptyData() throws IOException {
        return Downloads.cached("data-" + Integer.toHexString(version().hashCode()), data -> {
            List<String> flags = new ArrayList<>(kind.sizeFlags());
            if (kind == ServerKind.MARIADB) {
                flags.addAll(List.of(
                        "--auth-root-authentication-method=normal",
                        "--skip-test-db",
                        "--force",
                        "--tmpdir=" + Files.createDirectories(data)));
                Downloads.run(process(base.orElseThrow().resolve("bin/mariadb-install-db"), data, flags));
            } else {
                flags.addAll(List.of("--initialize-insecure", "--loose-innodb-redo-log-capacity=8M"));
                Downloads.run(server(data, flags));
                // Without this file each copy makes up its own server UUID, as replication needs.
                Files.delete(data.resolve("auto.cnf"));
            }
        });
    }

    private String version() throws IOException {
        return Downloads.run(withLibraries(new ProcessBuilder(mysqld.toString(), "--version")));
    }

    private ProcessBuilder process(Path program, Path data, List<String> flags) {
        List<String> command = new ArrayList<>(List.of(
                program.toString(), "--no-defaults", "--user=" + System.getProperty("user.name"), "--datadir=" + data));
        base.ifPresent(folder ->
                command.addAll(List.of("--basedir=" + folder, "--lc-messages-dir=" + folder.resolve("share/mysql"))));
        command.addAll(flags);
        return withLibraries(new ProcessBuilder(command));
    }

    private ProcessBuilder withLibraries(ProcessBuilder process) {
        if (kind == ServerKind.MARIADB) {
            // Galera runs scripts from there.
            process.environment().put("PATH", base.orElseThrow().resolve("bin") + ":" + System.getenv("PATH"));
            process.environment()
                    .put(
                            "LD_LIBRARY_PATH",
                            Downloads.libraries(base.orElseThrow()).toString());
        }
        return process;
    }
}
