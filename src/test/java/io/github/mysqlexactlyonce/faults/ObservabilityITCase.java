package io.github.mysqlexactlyonce.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.sink.SinkOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

/** What an operator sees of the sink, and what nobody may see. */
class ObservabilityITCase extends FaultCase {
    @Test
    void metricsCountWhatHappened() throws Exception {
        db.execute(KEYED);
        job.keyed().start().write(Row.of(1, "a"), Row.of(1, "b"), Row.of(2, "c"));
        db.execute("ALTER TABLE t ADD extra INT");
        job.write(Row.ofKind(RowKind.DELETE, 2, "c"), Row.of(3, "d"));
        job.commit();

        assertThat(job.metric("numRecordsSend")).isPositive();
        assertThat(job.metric("numBytesSend")).isPositive();
        assertThat(job.metric("rowsWritten")).isEqualTo(3);
        assertThat(job.metric("rowsDeleted")).isOne();
        assertThat(job.metric("rowsFoldedInWriter") + job.metric("rowsFolded")).isOne();
        assertThat(job.metric("schemaChanges")).isOne();
        assertThat(List.of("unappliedRows", "unappliedBytes", "rowsDeadLettered", "replayedBatches", "waitingForFix"))
                .allSatisfy(name -> assertThat(job.metric(name)).as(name).isZero());
    }

    @Test
    void aDbaCanQueryTheLedger() throws Exception {
        db.execute(KEYED);
        job.keyed().start().writeNumbered(10);

        assertThat(db.rows(
                        "SELECT target_table, content ->> '$.owner.jobId', content ->> '$.owner.jobName', content ->> '$.appliedChanges',"
                                + " content ->> '$.committedAt' > '2020' FROM flink_sink_ledger WHERE slot = 'head'"))
                .containsExactly(db.name() + ".t|" + job.id() + "|Flink Streaming Job|10|1");
    }

    @Test
    void badRowsAreCounted() throws Exception {
        db.execute(KEYED);
        job.keyed().with(SinkOptions.DEAD_LETTER_TABLE, "dead").start().write(Row.of(1, "x".repeat(21)));

        assertThat(job.metric("numRecordsSendErrors")).isOne();
        assertThat(job.metric("rowsDeadLettered")).isOne();
    }

    @Test
    void everyDocumentedMetricExists() throws Exception {
        db.execute(KEYED);
        job.keyed().start().commit();

        assertThat(Files.readAllLines(Path.of("docs/metrics.md")))
                .filteredOn(line -> line.startsWith("| `"))
                .map(line -> line.split("`", -1)[1])
                .hasSizeGreaterThan(10)
                .allSatisfy(name -> assertThat(job.metric(name)).as(name).isNotNegative());
    }

    @Test
    void aJobSaysInOneLineWhenRowsWillAppear() throws Exception {
        db.execute(KEYED);
        log.includeDebug();
        job.keyed().set("execution.checkpointing.interval", "3 h").start().writeNumbered(10);
        Sessions.killAll(db);
        // The pool checks only a connection that has been idle for half a second.
        Thread.sleep(600);
        job.writeNumbered(10);

        assertThat(log.ownLines())
                .allMatch(line -> line.contains(db.name() + ".t"))
                .hasSizeLessThan(5);
        assertThat(log.ownLines().get(0))
                .contains("exactly once", "every 3 h", job.folder().toString());
    }

    @Test
    void anAtLeastOnceJobSaysSoOnce() throws Exception {
        db.execute(KEYED);
        log.includeDebug();
        job.keyed()
                .with(SinkOptions.DELIVERY_GUARANTEE, "at-least-once")
                .start()
                .sendNumbered(10);
        awaitEachOnce(db);

        assertThat(log.ownLines()).singleElement().asString().contains(db.name() + ".t", "at least once", "every 1 s");
    }

    @Test
    void aHealthyJobLogsNoWarning() throws Exception {
        db.execute(KEYED);
        job.keyed().start().writeNumbered(10);
        job.writeNumbered(12_000);
        db.execute("ALTER TABLE t ADD extra INT");
        job.writeNumbered(10);
        job.restore(job.stop()).writeNumbered(10);
        job.stop();

        assertThat(log.warnings()).isEmpty();
    }

    @Test
    void thePasswordIsNowhereToBeFound() throws Exception {
        db.execute(KEYED);
        log.includeDebug();
        job.url(db.url() + "&password=" + db.password()).keyed().start().writeNumbered(10);
        Sessions.killAll(db);
        job.writeNumbered(10);
        assertThat(SharedCluster.metrics(job.id(), db.password())).isEmpty();
        assertThat(job.graph().getAllVertices().values())
                .noneMatch(vertex -> vertex.getName().contains(db.password()));
        String savepoint = job.stop();
        db.execute("ALTER USER " + db.username() + " IDENTIFIED BY 'another'");

        assertThat(job.restore(savepoint).failure()).contains("Access denied").doesNotContain(db.password());
        assertThat(log.has("DEBUG", "mysql-exactly-once")).isTrue();
        assertThat(log.has(db.password())).isFalse();
        assertThat(job.files(""))
                .anyMatch(file -> file.endsWith("_metadata"))
                .allSatisfy(
                        file -> assertThat(Files.readString(file, ISO_8859_1)).doesNotContain(db.password()));
        assertThat(db.rows("SELECT * FROM flink_sink_ledger").toString()).doesNotContain(db.password());
    }
}
