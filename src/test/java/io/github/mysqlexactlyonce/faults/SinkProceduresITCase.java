package io.github.mysqlexactlyonce.faults;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.testing.CatalogSession;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The procedures that look at a sink from outside its job. */
class SinkProceduresITCase extends FaultCase {
    private CatalogSession sql;

    @BeforeEach
    void openCatalog() {
        sql = new CatalogSession(db);
    }

    @AfterEach
    void closeCatalog() {
        sql.close();
    }

    @Test
    void aSinkIsShownThroughItsLifeAndThenForgotten() throws Exception {
        db.execute(KEYED);
        assertThat(sql.rows("sinks()")).isEmpty();
        job.keyed().with(SinkOptions.LEDGER_TABLE, "own_ledger").start().write(Row.of(1, "a"));

        assertThat(sql.call("sinks()", 1, 3, 4, 6, 7, 8))
                .containsExactly(db.name() + ".t|" + job.id() + "|true|0|0|null");
        assertThat(sql.rows("sinks(`database` => '" + db.name() + "')").get(0).<Instant>getFieldAs(5))
                .isAfter(Instant.now().minusSeconds(600));
        String id = sql.call("sinks()", 0).get(0);

        db.execute("ALTER TABLE t RENAME COLUMN v TO w");
        job.send(Row.of(2, "b"), Row.ofKind(RowKind.DELETE, 1, "a"));
        job.checkpoint();
        job.await(() -> sql.call("sinks()", 8).get(0).contains("looks like a rename"));
        assertThat(sql.call("sinks()", 4, 6)).containsExactly("true|2");
        assertThat(sql.call("unapplied('" + id + "')", 1))
                .containsExactly(
                        "{\"op\":\"DELETE\",\"row\":{\"id\":1}}", "{\"op\":\"UPSERT\",\"row\":{\"id\":2,\"v\":\"b\"}}");
        assertThat(sql.rows("unapplied(sink_id => '" + id + "', max_rows => 1)"))
                .hasSize(1);
        assertRefused("forget_sink(sink_id => '" + id + "', `force` => true)", "It is alive");

        job.cancel();
        assertThat(sql.call("sinks()", 4, 6, 8)).singleElement().asString().startsWith("false|2|A restore");
        assertRefused("forget_sink('" + id + "')", "MySQL lacks up to 2 of its changes");
        assertRefused(
                "forget_sink(sink_id => '" + id + "', journal_dir => '"
                        + job.folder().resolve("elsewhere").toUri() + "', `force` => true)",
                "sees none of its files");
        assertThat(job.files(".manifest")).isNotEmpty();

        assertThat(sql.call("forget_sink(sink_id => '" + id + "', `force` => true)", 2))
                .containsExactly("1");
        assertThat(db.rows("SELECT * FROM own_ledger")).isEmpty();
        assertThat(job.files("")).noneMatch(file -> file.toString().contains("journal"));
        assertRefused("forget_sink('" + id + "')", "has a sink with the id");
    }

    @Test
    void forgettingAStoppedSinkLeavesTheOthersOfItsTable() throws Exception {
        db.execute(KEYED);
        job.keyed().start().write(Row.of(1, "a"));
        job.stop();
        String stopped = sql.call("sinks()", 0).get(0);
        job.startAfresh().write(Row.of(2, "b"));

        sql.rows("forget_sink('" + stopped + "')");

        job.write(Row.of(3, "c"));
        assertThat(sql.call("sinks()", 3, 4)).containsExactly(job.id() + "|true");
        assertThat(job.files(".sink")).singleElement().asString().doesNotContain(stopped);
        assertThat(db.number("SELECT COUNT(*) FROM t")).isEqualTo(3);
    }

    @Test
    void ofAHalfAppliedCheckpointOnlyTheRestIsShown() throws Exception {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20), CHECK (id <> 29000))");
        job.keyed().start().sendNumbered(30_000);
        job.checkpoint();
        job.failure();

        long stored = db.number("SELECT COUNT(*) FROM t");
        List<String> lacking =
                sql.call("unapplied(sink_id => '" + sql.call("sinks()", 0).get(0) + "', max_rows => 50000)", 1);

        assertThat(stored).isPositive();
        Set<String> ids = new HashSet<>(db.rows("SELECT id FROM t"));
        lacking.forEach(json -> ids.add(json.replaceAll(".*\"id\":(\\d+).*", "$1")));
        assertThat(List.of((long) ids.size(), stored + lacking.size())).containsOnly(30_000L);
    }

    @Test
    @Tag("slow")
    void anIdleSinkIsNotTakenForDead() throws Exception {
        db.execute(KEYED);
        job.keyed().start().write(Row.of(1, "a"));
        String id = sql.call("sinks()", 0).get(0);

        // The second call finds a job that has had nothing to say since the first.
        assertRefused("forget_sink('" + id + "')", "It is alive");
        assertRefused("forget_sink('" + id + "')", "It is alive");
    }

    @Test
    void aRetryAndTheJobsLaterChangesMayRace() throws Exception {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(3))");
        job.keyed().with(SinkOptions.DEAD_LETTER_TABLE, "dead").start();
        int keys = 3000;
        job.write(
                IntStream.range(0, keys).mapToObj(id -> Row.of(id, "too long")).toArray(Row[]::new));
        db.execute("ALTER TABLE t MODIFY v VARCHAR(20)");

        // The deletes are of rows that never got in.
        job.send(IntStream.range(0, keys)
                .filter(id -> id % 3 > 0)
                .mapToObj(id -> Row.ofKind(id % 3 == 1 ? RowKind.DELETE : RowKind.INSERT, id, "new"))
                .toArray(Row[]::new));
        try (CatalogSession other = new CatalogSession(db)) {
            List<CompletableFuture<List<Row>>> calls = Stream.of(sql, other)
                    .map(session -> CompletableFuture.supplyAsync(
                            () -> session.rows("retry_dead_letters('dead')"), task -> new Thread(task).start()))
                    .collect(toList());
            job.await(() -> db.number("SELECT COUNT(*) FROM t") > 0);
            job.commit();
            long applied = calls.stream()
                    .flatMap(call -> call.join().stream())
                    .filter(row -> "applied".equals(row.getField(1)))
                    .mapToLong(row -> row.<Long>getFieldAs(2))
                    .sum();
            assertThat(applied + db.number("SELECT COUNT(*) FROM dead")).isEqualTo(keys);
        }

        assertThat(db.rows("SELECT id % 3, v, COUNT(*) FROM t GROUP BY 1, 2 ORDER BY 1"))
                .containsExactly("0|too long|1000", "2|new|1000");
    }

    private void assertRefused(String call, String reason) {
        assertThatThrownBy(() -> sql.rows(call)).rootCause().hasMessageContaining(reason);
    }
}
