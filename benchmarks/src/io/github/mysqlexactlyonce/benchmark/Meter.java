package io.github.mysqlexactlyonce.benchmark;

import io.github.mysqlexactlyonce.testing.MySqlServer;
import java.time.Duration;
import java.util.Optional;

/** Wall time, and the CPU time of this JVM and of MySQL, since it was created. */
final class Meter {
    private final MySqlServer server;
    private final double jvmAtStart = jvmSeconds();
    private final double mysqlAtStart;
    private final long started = System.nanoTime();

    Meter(MySqlServer server) {
        this.server = server;
        mysqlAtStart = seconds(server.cpuTime());
    }

    Timing read(String label, long rows) {
        double seconds = (System.nanoTime() - started) / 1e9;
        return new Timing(label, rows, seconds, jvmSeconds() - jvmAtStart, seconds(server.cpuTime()) - mysqlAtStart);
    }

    private static double jvmSeconds() {
        return seconds(ProcessHandle.current().info().totalCpuDuration());
    }

    private static double seconds(Optional<Duration> cpu) {
        return cpu.map(time -> time.toNanos() / 1e9).orElse(Double.NaN);
    }
}
