package io.github.mysqlexactlyonce.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.FileUtils;

/** A child process of this JVM, with its data in a temporary folder. Both go when the JVM ends. */
final class LocalMysqld implements Mysqld {
    private final Path folder = Files.createTempDirectory("mysqld");
    private final Path log = folder.resolve("log");
    private final int port;
    private final List<String> command;
    private volatile Process process;

    LocalMysqld(MySqlInstallation installation, int port, List<String> flags) throws IOException {
        this.port = port;
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
        Path data = folder.resolve("data");
        FileUtils.copyDirectory(installation.emptyData().toFile(), data.toFile());
        command = installation.command(data);
        command.addAll(List.of("--port=" + port, "--bind-address=127.0.0.1", "--socket=" + folder.resolve("s")));
        command.addAll(flags);
    }

    @Override
    public void start() throws IOException {
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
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
    public String replicationAddress() {
        return "SOURCE_HOST='127.0.0.1', SOURCE_PORT=" + port;
    }

    @Override
    public void close() {
        kill();
        FileUtils.deleteQuietly(folder.toFile());
    }
}
