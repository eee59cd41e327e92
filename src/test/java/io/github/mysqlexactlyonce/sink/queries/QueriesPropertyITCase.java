package io.github.mysqlexactlyonce.sink.queries;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/**
 * Real queries over random input leave in MySQL what they give in batch mode, and a row whose key never left the result
 * keeps its id, its other columns and its children. {@code -Dminutes=10} tries fresh seeds; {@code -Dseed=} repeats one.
 */
class QueriesPropertyITCase {
    private static final int EVENTS = 200;
    private static final int KEYS = 30;

    @TestFactory
    @Tag("ci")
    Stream<DynamicTest> aStreamingJobLeavesTheBatchResult() {
        return seeds().mapToObj(seed -> DynamicTest.dynamicTest("seed " + seed, () -> check(seed)));
    }

    /** Any four in a row cover both kinds of checkpoint in both delivery modes. */
    private static LongStream seeds() {
        if (Long.getLong("minutes") != null) {
            Instant end = Instant.now().plus(Duration.ofMinutes(Long.getLong("minutes")));
            return LongStream.iterate(
                    System.currentTimeMillis(), seed -> Instant.now().isBefore(end), seed -> seed + 1);
        }
        return Long.getLong("seed") == null ? LongStream.range(0, 4) : LongStream.of(Long.getLong("seed"));
    }

    private static void check(long seed) throws Exception {
        var random = new SplittableRandom(seed);
        boolean unaligned = seed % 2 == 1;
        String guarantee = seed % 4 < 2 ? "exactly-once" : "at-least-once";
        Map<String, String> settings = settings(random, unaligned);
        try (TestDatabase db = MySqlServer.shared().newDatabase();
                FlinkJob job = FlinkJob.streaming(settings)) {
            db.execute(
                    "CREATE TABLE dim (k BIGINT PRIMARY KEY, w BIGINT)",
                    "INSERT IGNORE INTO dim VALUES "
                            + random.longs(KEYS, 0, KEYS)
                                    .mapToObj(k -> "(" + k + ", " + random.nextInt(9) + ")")
                                    .collect(joining(", ")));
            List<String> expected = inBatchMode(db, seed);
            declareInput(job, db, seed, 50 + random.nextInt(200));
            job.tables().createTemporarySystemFunction("slowly", new Slowly());

            Map<Query, List<String>> owned = new EnumMap<>(Query.class);
            StringJoiner inserts = new StringJoiner("; ", "EXECUTE STATEMENT SET BEGIN ", "; END");
            for (Query query : Query.values()) {
                createTable(db, query, rowsOf(query, expected), random);
                owned.put(query, ownedRows(db, query));
                Map<String, String> options = db.options(query.table(), "sink.delivery-guarantee", guarantee);
                if (random.nextBoolean()) {
                    options.put("sink.parallelism", Integer.toString(1 + random.nextInt(3)));
                }
                if (guarantee.equals("at-least-once")) {
                    options.put("sink.buffer-flush.max-rows", Integer.toString(2 + random.nextInt(100)));
                    options.put("sink.buffer-flush.interval", 10 + random.nextInt(200) + " ms");
                }
                job.declare(
                        query.table(),
                        "k BIGINT, j BIGINT, x BIGINT, y BIGINT, PRIMARY KEY (" + query.key + ") NOT ENFORCED",
                        options);
                inserts.add("INSERT INTO " + query.table() + " SELECT k, j, " + (unaligned ? "slowly(x)" : "x")
                        + ", y FROM " + from(query));
            }
            job.run(inserts.toString());

            Map<String, List<String>> faults = new TreeMap<>();
            for (Query query : Query.values()) {
                List<String> stored = db.rows("SELECT k, j, x, y FROM " + query.table());
                assertThat(rowsOf(query, expected))
                        .as("the batch result of %s", query)
                        .isNotEmpty();
                faults.put(query + " lacks", without(rowsOf(query, expected), stored));
                faults.put(query + " should not have", without(stored, rowsOf(query, expected)));
                faults.put(query + " deleted for a while", without(owned.get(query), ownedRows(db, query)));
            }
            faults.values().removeIf(List::isEmpty);
            assertThat(faults).as("seed %d, %s, %s", seed, guarantee, settings).isEmpty();
        }
    }

    private static Map<String, String> settings(SplittableRandom random, boolean unaligned) {
        Map<String, String> settings = new TreeMap<>();
        settings.put("parallelism.default", Integer.toString(1 + random.nextInt(2)));
        settings.put("execution.checkpointing.interval", 20 + random.nextInt(200) + " ms");
        settings.put("execution.checkpointing.unaligned.enabled", Boolean.toString(unaligned));
        settings.put("pipeline.object-reuse", Boolean.toString(random.nextBoolean()));
        // A barrier can fall between a retraction and its new row only where a network buffer ends.
        settings.put("taskmanager.memory.segment-size", "4 kb");
        settings.put("execution.buffer-timeout.interval", random.nextInt(3) * 5 + " ms");
        if (random.nextInt(3) == 0) {
            settings.put("table.exec.mini-batch.enabled", "true");
            settings.put("table.exec.mini-batch.allow-latency", "50 ms");
            settings.put("table.exec.mini-batch.size", Integer.toString(2 + random.nextInt(30)));
        }
        return settings;
    }

    private static List<String> inBatchMode(TestDatabase db, long seed) throws Exception {
        try (FlinkJob batch = FlinkJob.batch(Map.of("parallelism.default", "1"))) {
            declareInput(batch, db, seed, 0);
            return batch.select(Stream.of(Query.values())
                    .map(query -> "SELECT CAST('" + query + "' AS STRING), k, j, x, y FROM " + from(query))
                    .collect(joining(" UNION ALL ")));
        }
    }

    private static void declareInput(FlinkJob job, TestDatabase db, long seed, int perSecond) {
        job.declare("dim", "k BIGINT, w BIGINT", db.options("dim"));
        for (String name : List.of("a", "b")) {
            DataStream<Row> events = job.generate(
                    EVENTS,
                    perSecond,
                    Types.ROW_NAMED(new String[] {"n", "k", "g", "v"}, Types.LONG, Types.LONG, Types.LONG, Types.LONG),
                    n -> {
                        var random = new SplittableRandom(Objects.hash(seed, name, n));
                        // Some keys change often, and some have a single row.
                        return Row.of(
                                n,
                                random.nextLong(1 + random.nextLong(KEYS)),
                                random.nextLong(6),
                                random.nextLong(100));
                    });
            Schema.Builder schema = Schema.newBuilder();
            Stream.of("n", "k", "g", "v").forEach(column -> schema.column(column, "BIGINT NOT NULL"));
            schema.columnByExpression("ts", "CAST(TO_TIMESTAMP_LTZ(n, 0) AS TIMESTAMP(3))")
                    .watermark("ts", "ts - INTERVAL '1' SECOND");
            job.tables().createTemporaryView(name, events, schema.build());
            Query.viewsOf(name).forEach(job.tables()::executeSql);
        }
    }

    private static String from(Query query) {
        return "(" + query.sql + ") AS q (k, j, x, y)";
    }

    /** Most of the keys that will stay are there already, as rows of the application's own with a child each. */
    private static void createTable(TestDatabase db, Query query, List<String> result, SplittableRandom random) {
        String table = query.table();
        String indexes = random.nextBoolean() ? "PRIMARY KEY (id), UNIQUE (%s)" : "PRIMARY KEY (%s), UNIQUE (id)";
        db.execute(
                "CREATE TABLE " + table + " (id INT AUTO_INCREMENT, k BIGINT, j BIGINT, x BIGINT, y BIGINT, note TEXT, "
                        + String.format(indexes, query.key) + ")",
                "CREATE TABLE " + table + "_child (id INT, FOREIGN KEY (id) REFERENCES " + table
                        + " (id) ON DELETE CASCADE)",
                "INSERT INTO " + table + " (k, j, x, y) VALUES "
                        + result.stream()
                                .map(row -> "(" + row.replace('|', ',') + ")")
                                .collect(joining(", ")),
                "DELETE FROM " + table + " WHERE MOD(id, 5) = 0 OR NOT (" + query.staying + ")",
                "UPDATE " + table + " SET x = -1, y = -1, note = CONCAT('note ', id)",
                "INSERT INTO " + table + "_child SELECT id FROM " + table);
    }

    private static List<String> ownedRows(TestDatabase db, Query query) {
        return db.rows(String.format("SELECT k, j, id, note FROM %1$s JOIN %1$s_child USING (id)", query.table()));
    }

    private static List<String> rowsOf(Query query, List<String> all) {
        String prefix = query + "|";
        return all.stream()
                .filter(row -> row.startsWith(prefix))
                .map(row -> row.substring(prefix.length()))
                .collect(toList());
    }

    private static List<String> without(List<String> rows, List<String> others) {
        List<String> rest = new ArrayList<>(rows);
        others.forEach(rest::remove);
        return rest;
    }

    /** Makes the records queue up, so that unaligned barriers overtake them. */
    public static final class Slowly extends ScalarFunction {
        private static final long serialVersionUID = 1L;

        public Long eval(Long value) {
            LockSupport.parkNanos(1_000_000);
            return value;
        }
    }
}
