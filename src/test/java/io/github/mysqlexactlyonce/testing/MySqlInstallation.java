package io.github.mysqlexactlyonce.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.FileUtils;

/** A mysqld program on this machine: the one on PATH, or conda-forge's, installed into the user's cache. */
final class MySqlInstallation {
    private static final String REQUESTED_VERSION = System.getProperty("mysql.version", "");
    static final String VERSION = REQUESTED_VERSION.isEmpty() ? "8.4" : REQUESTED_VERSION;

    private static final Path CACHE = Path.of(
            System.getenv().getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache"),
            "mysql-exactly-once");

    private final String mysqld;

    private MySqlInstallation(Path mysqld) {
        this.mysqld = mysqld.toString();
    }

    static MySqlInstallation find() throws IOException {
        Optional<Path> onPath = onPath("mysqld");
        if (onPath.isPresent()) {
            var installation = new MySqlInstallation(onPath.get());
            String version = installation.version();
            // Debian's mysqld is MariaDB, which is set up differently.
            if (version.contains("Ver " + REQUESTED_VERSION) && !version.contains("MariaDB")) {
                return installation;
            }
        }
        Path prefix = cached("mysql-" + VERSION, MySqlInstallation::installFromCondaForge);
        return new MySqlInstallation(prefix.resolve("bin/mysqld"));
    }

    /** The start of a command line that runs a server on the given data folder. */
    List<String> command(Path data) {
        return new ArrayList<>(
                List.of(mysqld, "--no-defaults", "--user=" + System.getProperty("user.name"), "--datadir=" + data));
    }

    /** An initialised data folder to copy, which is many times faster than initialising another. */
    Path emptyData() throws IOException {
        return cached("data-" + Integer.toHexString(version().hashCode()), data -> {
            List<String> initialise = command(data);
            initialise.addAll(List.of("--initialize-insecure", "--loose-innodb-redo-log-capacity=8M"));
            run(initialise);
            // Without this file each copy makes up its own server UUID, as replication needs.
            Files.delete(data.resolve("auto.cnf"));
        });
    }

    private String version() throws IOException {
        return run(List.of(mysqld, "--version"));
    }

    private static void installFromCondaForge(Path prefix) throws IOException {
        Path micromamba = onPath("micromamba")
                .orElseThrow(() -> new IllegalStateException("Cannot find MySQL " + VERSION
                        + ". Start Docker, or put MySQL's mysqld on PATH, or install micromamba"
                        + " (https://mamba.readthedocs.io), which then fetches MySQL from conda-forge."));
        System.err.println("Installing MySQL " + VERSION + " from conda-forge into " + prefix);
        run(List.of(
                micromamba.toString(),
                "create",
                "-y",
                "-p",
                prefix.toString(),
                "-c",
                "conda-forge",
                "mysql-server=" + VERSION));
    }

    private interface FolderMaker {
        void make(Path folder) throws IOException;
    }

    /** Makes a folder once, also when builds run side by side or an earlier attempt was cut short. */
    private static synchronized Path cached(String name, FolderMaker maker) throws IOException {
        Path folder = Files.createDirectories(CACHE).resolve(name);
        Path done = CACHE.resolve(name + ".done");
        try (var lock = FileChannel.open(CACHE.resolve(name + ".lock"), CREATE, WRITE)) {
            lock.lock();
            if (!Files.exists(done) || !Files.exists(folder)) {
                Files.deleteIfExists(done);
                FileUtils.deleteDirectory(folder.toFile());
                maker.make(folder);
                Files.createFile(done);
            }
        }
        return folder;
    }

    private static Optional<Path> onPath(String program) {
        return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .map(folder -> Path.of(folder, program))
                .filter(Files::isExecutable)
                .findFirst();
    }

    private static String run(List<String> command) throws IOException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(String.join(" ", command) + " failed:\n" + output);
        }
        return output;
    }
}
