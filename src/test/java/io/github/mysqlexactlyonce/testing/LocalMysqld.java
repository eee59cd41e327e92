package io.github.mysqlexactlyonce.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.FileUtils;

/** A child process of this JVM, with its data in a temporary folder. Both go when the JVM ends. */
final class LocalMysqld implements Mysqld {
    private final Path folder = Files.createTempDirectory("mysqld");
    private final Path log = folder.resolve("log");
    private final int port;
    private final ProcessBuilder command;
    private volatile Process process;

    LocalMysqld(MySqlInstallation installation, int port, List<String> flags) throws IOException {
        this.port = port;
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
        Path data = folder.resolve("data");
        FileUtils.copyDirectory(installation.emptyData().toFile(), data.toFile());
        List<String> all = new ArrayList<>(
                List.of("--port=" + port, "--bind-address=127.0.0.1", "--socket=" + folder.resolve("s")));
        // At its start MariaDB deletes the temporary tables that it finds, also those of another server.
        all.add("--tmpdir=" + folder);
        all.addAll(flags);
        command = installation.server(data, all);
    }

    @Override
    public void start() throws IOException {
        process = command.redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(log.toFile()))
                .start();
    }

    @Override
    public void kill() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    @Override
    public boolean isAlive() {
        return process.isAlive();
    }

    @Override
    public String log() {
        try {
            return Files.readString(log);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Optional<Duration> cpuTime() {
        return process.info().totalCpuDuration();
    }

    @Override
    public InetSocketAddress replicationAddress() {
        return InetSocketAddress.createUnresolved("127.0.0.1", port);
    }

    @Override
    public void close() {
        kill();
        FileUtils.deleteQuietly(folder.toFile());
    }
}
