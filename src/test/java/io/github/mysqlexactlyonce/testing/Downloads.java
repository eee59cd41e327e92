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

/** Programs that the tests need, installed once into the user's cache. */
public final class Downloads {
    private static final Path CACHE = Path.of(
            System.getenv().getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache"),
            "mysql-exactly-once");

    private Downloads() {}

    /** The folder of a conda-forge environment. */
    public static Path conda(String name, String... arguments) throws IOException {
        return cached(name, prefix -> {
            Path micromamba = onPath("micromamba")
                    .orElseThrow(() -> new IllegalStateException("Cannot find " + name
                            + ". Install micromamba (https://mamba.readthedocs.io), which then fetches it from conda-forge."
                            + " For MySQL it is enough to start Docker, or to put mysqld on PATH."));
            System.err.println("Installing " + name + " from conda-forge into " + prefix);
            List<String> command = new ArrayList<>(
                    List.of(micromamba.toString(), "create", "-y", "-p", prefix.toString(), "-c", "conda-forge"));
            command.addAll(List.of(arguments));
            run(command);
        });
    }

    /** The folder into which Debian 12's packages of these names have been unpacked. */
    public static Path debian(String name, String packages) throws IOException {
        return cached(
                name,
                into -> run(List.of(
                        "sh",
                        "-ec",
                        "cd \"$0\"; apt-get download $1 || { apt-get update; apt-get download $1; }; for deb in *.deb; do dpkg -x $deb .; done",
                        Files.createDirectories(into).toString(),
                        packages)));
    }

    /** Where Debian's packages put their libraries within their folder {@code usr}. */
    public static Path libraries(Path usr) {
        return usr.resolve("lib").resolve(System.getProperty("os.arch").replace("amd64", "x86_64") + "-linux-gnu");
    }

    public interface FolderMaker {
        void make(Path folder) throws IOException;
    }

    /** Makes a folder once, also when builds run side by side or an earlier attempt was cut short. */
    public static synchronized Path cached(String name, FolderMaker maker) throws IOException {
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

    static Optional<Path> onPath(String program) {
        return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .map(folder -> Path.of(folder, program))
                .filter(Files::isExecutable)
                .findFirst();
    }

    public static String run(List<String> command) throws IOException {
        return run(new ProcessBuilder(command));
    }

    static String run(ProcessBuilder command) throws IOException {
        Process process = command.redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(String.join(" ", command.command()) + " failed:\n" + output);
        }
        return output;
    }
}
