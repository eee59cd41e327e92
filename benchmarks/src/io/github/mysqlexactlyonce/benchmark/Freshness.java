package io.github.mysqlexactlyonce.benchmark;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.types.Row;

/** How long after a row enters the sink a reader can see it, for a sample of the rows. */
final class Freshness implements Measurement {
    private static final int SAMPLES_PER_SECOND = 100;
    private static final int POLL_MILLIS = 5;
    private static final Workload LOAD = new Workload("freshness", 1_000_000)
            .writes(Inputs.NEW_KEYS, Shape.ORDERS)
            .goal(1);

    private static final Workload OFTEN = new Workload("freshness", 0)
            .writes(Inputs.NEW_KEYS, Shape.ORDERS)
            .setting("execution.checkpointing.interval", "200 ms");

    /** Sampled keys not yet seen in MySQL, with the time at which they entered the sink. */
    private static final Map<Long, Long> awaited = new ConcurrentHashMap<>();

    @Override
    public Result measure(Bench bench) throws Exception {
        Entrant ours = LOAD.entrants.get(0);
        bench.time(LOAD, ours, 0.1);
        double topRate = bench.time(LOAD, ours, 1).rowsPerSecond();
        int rate = Math.max(2, (int) (topRate / 4));
        List<DescriptiveStatistics> laps = new ArrayList<>();
        for (int round = 0; round < bench.rounds; round++) {
            try (Lap lap = bench.lapOf(OFTEN, ours, (long) (rate * Math.max(2, 10 * bench.scale)))) {
                laps.add(watch(lap, rate));
            }
        }
        laps.sort(Comparator.comparingDouble(lap -> lap.getPercentile(99)));
        DescriptiveStatistics millis = laps.get(laps.size() / 2);
        return new Result()
                .found(
                        "Freshness, with 200 ms checkpoints at a quarter of the top rate",
                        String.format(
                                "median %.0f ms, 99th percentile %.0f ms (%,d rows/s, %,d samples)",
                                millis.getPercentile(50), millis.getPercentile(99), rate, millis.getN()),
                        "99th percentile within 500 ms" + (millis.getPercentile(99) <= 500 ? "" : ", not met"));
    }

    private static DescriptiveStatistics watch(Lap lap, int rate) throws Exception {
        lap.declareTable();
        var sampler = new Sampler(Math.max(1, rate / SAMPLES_PER_SECOND));
        Future<?> end = lap.startInsert(lap.changes(rate).map(sampler, lap.job.rowType("t")))
                .getJobExecutionResult();
        var millis = new DescriptiveStatistics();
        try (Connection connection = lap.db.connect();
                Statement reader = connection.createStatement()) {
            while (!end.isDone()) {
                poll(reader, millis);
                Thread.sleep(POLL_MILLIS);
            }
            end.get();
            poll(reader, millis);
        }
        if (!awaited.isEmpty()) {
            throw new IllegalStateException("These keys never became visible: " + awaited.keySet());
        }
        return millis;
    }

    private static void poll(Statement reader, DescriptiveStatistics millis) throws SQLException {
        if (awaited.isEmpty()) {
            return;
        }
        String keys = awaited.keySet().stream().map(String::valueOf).collect(joining(","));
        try (ResultSet visible = reader.executeQuery("SELECT id FROM t WHERE id IN (" + keys + ")")) {
            long now = System.nanoTime();
            while (visible.next()) {
                millis.addValue((now - awaited.remove(visible.getLong(1))) / 1e6);
            }
        }
    }

    /** Sits just before the sink. */
    private static final class Sampler implements MapFunction<Row, Row> {
        private static final long serialVersionUID = 1;

        private final int every;
        private long seen;

        Sampler(int every) {
            this.every = every;
        }

        @Override
        public Row map(Row row) {
            if (seen++ % every == 0) {
                awaited.put(row.<Long>getFieldAs(0), System.nanoTime());
            }
            return row;
        }
    }
}
