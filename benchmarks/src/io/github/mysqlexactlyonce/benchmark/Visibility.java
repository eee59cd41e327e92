package io.github.mysqlexactlyonce.benchmark;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.types.Row;

/** How long after its checkpoint completes a reader can see a row, for a sample of the rows. */
final class Visibility implements Measurement {
    private static final int SAMPLES_PER_SECOND = 100;
    private static final int POLL_MILLIS = 5;
    private static final Workload LOAD = new Workload("visibility", 1_000_000)
            .writes(Inputs.NEW_KEYS, Shape.ORDERS)
            .goal(1);

    /** Sampled keys not yet seen in MySQL, with the time at which their checkpoint completed. */
    private static final Map<Long, Long> awaited = new ConcurrentHashMap<>();

    @Override
    public Result measure(Bench bench) throws Exception {
        Entrant ours = LOAD.entrants.get(0);
        bench.time(LOAD, ours, 0.1);
        double topRate = bench.time(LOAD, ours, 1).rowsPerSecond();
        var result = new Result();
        for (int percent : new int[] {50, 10}) {
            int rate = Math.max(2, (int) (topRate * percent / 100));
            try (Lap lap = bench.lapOf(LOAD, ours, (long) (rate * Math.max(2, 10 * bench.scale)))) {
                DescriptiveStatistics millis = watch(lap, rate);
                result.found(
                        "From a completed checkpoint to visible, at " + percent + "% of the top rate",
                        String.format(
                                "median %.0f ms, 99th percentile %.0f ms (%,d rows/s, %,d samples)",
                                millis.getPercentile(50), millis.getPercentile(99), rate, millis.getN()),
                        percent == 50 ? "99th percentile within 100 ms" : "");
            }
        }
        return result;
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

    /** Sits just before the sink, where it learns which checkpoint each row belongs to. */
    private static final class Sampler implements MapFunction<Row, Row>, CheckpointedFunction, CheckpointListener {
        private static final long serialVersionUID = 1;

        private final int every;
        private final NavigableMap<Long, List<Long>> keysByCheckpoint = new TreeMap<>();
        private List<Long> keys = new ArrayList<>();
        private long seen;

        Sampler(int every) {
            this.every = every;
        }

        @Override
        public Row map(Row row) {
            if (seen++ % every == 0) {
                keys.add(row.<Long>getFieldAs(0));
            }
            return row;
        }

        @Override
        public void initializeState(FunctionInitializationContext context) {
            // The job never restarts, so there is nothing to restore.
        }

        @Override
        public void snapshotState(FunctionSnapshotContext context) {
            keysByCheckpoint.put(context.getCheckpointId(), keys);
            keys = new ArrayList<>();
        }

        @Override
        public void notifyCheckpointComplete(long checkpointId) {
            long now = System.nanoTime();
            Map<Long, List<Long>> completed = keysByCheckpoint.headMap(checkpointId, true);
            completed.values().forEach(sampled -> sampled.forEach(key -> awaited.put(key, now)));
            completed.clear();
        }
    }
}
