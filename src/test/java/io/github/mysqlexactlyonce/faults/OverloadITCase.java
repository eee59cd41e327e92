package io.github.mysqlexactlyonce.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.types.Row;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/** More rows than MySQL takes, for a while or for good. */
class OverloadITCase extends FaultCase {
    @Test
    void checkpointsGoOnInAnOutageAndTheirBatchesAreAppliedTogether() throws Exception {
        db.execute(KEYED);
        job.url(proxyUrl()).keyed().start().write(Row.of(1, "first"));

        beginOutage();
        for (int version = 0; version < 10; version++) {
            job.send(Row.of(1, "v" + version));
            job.checkpoint();
        }
        job.awaitMetric("unappliedRows", 10);
        endOutage();
        job.commit();

        assertThat(db.rows("SELECT * FROM t")).containsExactly("1|v9");
        // The first of them may have been under way alone.
        assertThat(job.metric("rowsFolded")).isGreaterThanOrEqualTo(8);
    }

    @Test
    void writersStopAtTheLargestBacklogAndGoOnAfterTheOutage() throws Exception {
        db.execute(KEYLESS);
        job.url(proxyUrl())
                .chained()
                .with(SinkOptions.JOURNAL_MAX_BACKLOG, MemorySize.parse("10 kb"))
                .start()
                .writeNumbered(1);
        beginOutage();
        job.sendNumbered(1000);
        job.checkpoint();
        job.await(() -> progressSays("\"isFull\":true"));

        // A writer may go by the old progress for a quarter of a second, so there must be rows for longer.
        job.sendNumbered(200_000);
        Awaitility.await()
                .during(Duration.ofSeconds(1))
                .until(() -> job.read() < job.feed().size());

        endOutage();
        job.commit();
        assertEachOnce(db, 201_001);
    }

    @Test
    void aStopAppliesTheBatchesOfHotKeysThatHaveGathered() throws Exception {
        db.execute(KEYED);
        job.keyed().chained().start();
        for (int version = 0; version < 2; version++) {
            sendHotKeys("v" + version);
            // A commit that has waited for a lock is followed by a long rest.
            checkpointAnd(
                    () -> Awaitility.await().pollDelay(Duration.ofSeconds(1)).until(() -> true));
            String wanted = "v" + version;
            job.await(() -> db.number("SELECT COUNT(*) FROM t WHERE v = '" + wanted + "'") == 12_000);
        }
        sendHotKeys("gathered");
        job.checkpoint();
        job.send(Row.of(0, "last"));

        job.awaitAllRead();
        job.stop();

        assertThat(db.rows("SELECT v, COUNT(*) FROM t GROUP BY v ORDER BY v"))
                .containsExactly("gathered|11999", "last|1");
    }

    private void sendHotKeys(String value) {
        job.send(IntStream.range(0, 12_000).mapToObj(id -> Row.of(id, value)).toArray(Row[]::new));
    }

    @Test
    void statementsShrinkUntilTheyFitTheSocketsTimeout() throws Exception {
        db.execute(KEYLESS);
        job.url(db.url() + "&socketTimeout=1500")
                .with(SinkOptions.CONNECTIONS, 1)
                .chained()
                .start()
                .writeNumbered(3000);
        db.execute("CREATE TRIGGER slow BEFORE INSERT ON t FOR EACH ROW SET @slept = SLEEP(0.005)");

        job.writeNumbered(400);

        assertEachOnce(db, 3400);
    }

    @Test
    void aLockedTableHoldsUpNeitherCheckpointsNorTheJobsOtherTables() throws Exception {
        db.execute("CREATE TABLE stuck (n BIGINT)", "CREATE TABLE free (n BIGINT)");
        try (FlinkJob flink = FlinkJob.streaming(Map.of("parallelism.default", "1"))) {
            flink.declareNumbers("numbers", Long.MAX_VALUE, 200);
            List.of("stuck", "free").forEach(table -> flink.declare("`" + table + "`", "n BIGINT", db.options(table)));
            flink.start(
                    "EXECUTE STATEMENT SET BEGIN INSERT INTO stuck SELECT n FROM numbers; INSERT INTO `free` SELECT n FROM numbers; END");
            FlinkJob.await(() -> db.number("SELECT COUNT(*) FROM stuck") > 0);

            Connection lock = Sessions.holding(db, "LOCK TABLES stuck READ");
            try (lock) {
                FlinkJob.await(() -> db.number("SELECT (SELECT COUNT(*) FROM free) - COUNT(*) FROM stuck") > 400);
            }
            flink.stopWithSavepoint();
        }

        assertThat(db.number("SELECT (SELECT COUNT(*) FROM free) - COUNT(DISTINCT n) FROM stuck"))
                .isZero();
    }

    @Test
    void aJobThatHasReachedItsEndWaitsForMySqlWithoutLettingCheckpointsExpire() throws Exception {
        db.execute(
                "CREATE TABLE t (n BIGINT)",
                "CREATE TRIGGER slow BEFORE INSERT ON t FOR EACH ROW SET @slept = SLEEP(0.02)");
        try (FlinkJob flink =
                FlinkJob.streaming(Map.of("parallelism.default", "1", "execution.checkpointing.timeout", "10 s"))) {
            flink.declareNumbers("numbers", 600, 0);
            flink.declare("t", "n BIGINT", db.options("t", "sink.connections", "1"));
            flink.run("INSERT INTO t SELECT n FROM numbers");
        }

        assertThat(db.number("SELECT COUNT(*) FROM t")).isEqualTo(600);
    }

    @Test
    void aBurstAfterALockedCommitIsNotSlowed() throws Exception {
        db.execute(KEYLESS);
        job.chained().start().writeNumbered(1);
        job.sendNumbered(10);
        checkpointAnd(() -> Awaitility.await().pollDelay(Duration.ofSeconds(2)).until(() -> true));
        job.commit();

        // No checkpoint comes meanwhile, as under a long execution.checkpointing.interval-during-backlog.
        job.sendNumbered(100_000);
        job.awaitAllRead();

        job.await(() -> progressSays("\"workPerSecond\":0.0"));
        job.commit();
        assertEachOnce(db, 100_011);
    }

    private boolean progressSays(String member) throws IOException {
        return Files.readString(job.files("progress").get(0), ISO_8859_1).contains(member);
    }
}
