package io.github.mysqlexactlyonce.benchmark;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.time.Duration;

/** What a job costs while it takes checkpoints but has nothing to write. */
final class Idle implements Measurement {
    private static final Duration SETTLING = Duration.ofSeconds(2);
    private static final Workload TWO_ROWS = new Workload("idle", 0)
            .writes((i, total) -> i <= 1 ? Inputs.NEW_KEYS.at(i, total) : null, Shape.ORDERS)
            .goal(1)
            .peerBatches(1000);

    @Override
    public Result measure(Bench bench) throws Exception {
        var result = new Result();
        for (Entrant entrant : TWO_ROWS.entrants) {
            try (Lap lap = bench.lapOf(TWO_ROWS, entrant, Long.MAX_VALUE)) {
                lap.declareTable();
                lap.startInsert(lap.changes(2));
                FlinkJob.await(() -> lap.db.number("SELECT COUNT(*) FROM t") == 2);
                Thread.sleep(SETTLING.toMillis());

                long before = statements(lap);
                var meter = new Meter(lap.server);
                Thread.sleep(Math.max(1000, (long) (8000 * bench.scale)));
                Timing timing = meter.read(entrant.label, 0);
                result.found(
                        "An idle job, " + (entrant.isPeer ? "jdbc" : "ours"),
                        String.format(
                                "%.1f%% of a core in the JVM, %.1f%% in MySQL, %.1f statements a second",
                                100 * timing.jvmCpuSeconds / timing.seconds,
                                100 * timing.mysqlCpuSeconds / timing.seconds,
                                (statements(lap) - before) / timing.seconds),
                        entrant.isPeer ? "" : "next to nothing");
            }
        }
        return result;
    }

    private static long statements(Lap lap) {
        return lap.server.number("SELECT COALESCE(SUM(count_star), 0)"
                + " FROM performance_schema.events_statements_summary_by_user_by_event_name"
                + " WHERE user = '" + lap.db.username() + "'");
    }
}
