package io.github.mysqlexactlyonce.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** A process that a test started, with its output in a file. It does not outlive this JVM. */
final class Child implements AutoCloseable {
    static final Path THIS_JDK = Path.of(System.getProperty("java.home"));
    /** These processes are short-lived, so the optimising compiler would cost more than it saves. */
    static final List<String> LIGHT_JVM = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

    private static final Duration TIME_LIMIT = Duration.ofMinutes(6);
    private static final int SHOWN_CHARACTERS = 8_000;

    private final Path log;
    private final Process process;

    Child(Path folder, String name, ProcessBuilder builder) throws IOException {
        log = Files.createTempFile(folder, name + "-", ".log");
        process = builder.directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /** The command that runs a main class. */
    static ProcessBuilder java(Path temporary, Path jdk, List<Path> classpath, String main, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                jdk.resolve("bin/java").toString(),
                "-Xmx1g",
                "-Djava.io.tmpdir=" + temporary,
                "-Dfile.encoding=UTF-8",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "--add-opens=java.base/java.lang=ALL-UNNAMED"));
        command.addAll(LIGHT_JVM);
        command.addAll(
                List.of("-cp", classpath.stream().map(Path::toString).collect(joining(File.pathSeparator)), main));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command);
    }

    /** Waits for a condition that cannot come to hold once this process has ended. */
    void await(Callable<Boolean> condition) {
        patientlyAwait(() -> {
            assertThat(process.isAlive()).as(this::describe).isTrue();
            return condition.call();
        });
    }

    /** Waits for a clean end, and returns all that the process printed. */
    String finish() {
        patientlyAwait(() -> !process.isAlive());
        assertThat(process.exitValue()).as(this::describe).isZero();
        return output();
    }

    /** Waits for the process to fail, and returns all that it printed. */
    String failure() {
        patientlyAwait(() -> !process.isAlive());
        assertThat(process.exitValue()).as(this::describe).isNotZero();
        return output();
    }

    private void patientlyAwait(Callable<Boolean> condition) {
        try {
            Awaitility.await()
                    .atMost(TIME_LIMIT)
                    .pollInterval(Duration.ofMillis(500))
                    .pollInSameThread()
                    .dontCatchUncaughtExceptions()
                    .until(condition);
        } catch (ConditionTimeoutException e) {
            throw new AssertionError("Waited in vain. " + describe(), e);
        }
    }

    private String describe() {
        String output = output();
        return log + " ends with:\n" + output.substring(Math.max(0, output.length() - SHOWN_CHARACTERS));
    }

    private String output() {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** As {@code kill -9}. */
    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
    }
}
