package io.github.mysqlexactlyonce.faults;

import static org.apache.flink.table.api.DataTypes.FIELD;
import static org.apache.flink.table.api.DataTypes.INT;
import static org.apache.flink.table.api.DataTypes.STRING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.sink.MySqlSink;
import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.util.List;
import java.util.Map;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LifeCycleITCase extends FaultCase {
    @Test
    @Tag("ci")
    void crashesAndRescalingRepeatNoRow() throws Exception {
        db.execute(KEYLESS);
        job.restarting().start();
        for (String parallelism : List.of("3", "1")) {
            job.writeNumbered(100);
            job.sendNumbered(100);
            job.awaitAllRead();
            assertEachOnce(db, job.feed().size() - 100);
            job.crash();
            job.awaitAllRead();
            job.set("parallelism.default", parallelism).restore(job.stop());
        }
        job.writeNumbered(100);

        awaitEachOnce(db);
    }

    @Test
    void anOlderSavepointIsRefusedWhereItWouldDuplicateRows() throws Exception {
        db.execute(KEYLESS);
        String older = savepointThatMySqlHasMovedPast();
        job.restarting().restore(older).checkpoint();

        assertThat(job.failure()).contains("sink.allow-replay");
        assertEachOnce(db, 20);

        job.with(SinkOptions.ALLOW_REPLAY, true).restore(older).commit();
        assertThat(db.number("SELECT COUNT(*) FROM t")).isEqualTo(30);
    }

    @Test
    void anOlderSavepointConvergesOnAKeyedTable() throws Exception {
        db.execute(KEYED);
        job.keyed().restore(savepointThatMySqlHasMovedPast()).writeNumbered(10);

        awaitEachOnce(db);
        assertThat(log.has("WARN", "converges")).isTrue();
    }

    @Test
    void ofTwoJobsFromOneSavepointTheEarlierFailsForGood() throws Exception {
        db.execute(KEYLESS);
        job.start().writeNumbered(10);
        String savepoint = job.stop();
        try (SinkJob earlier = new SinkJob(db, job.feed()).restarting()) {
            earlier.checkpointingByItself().restore(savepoint).commit();
            job.restore(savepoint);

            assertThat(earlier.failure()).contains("taken over", "only one job");
        }
        job.writeNumbered(10);
        awaitEachOnce(db);
    }

    @Test
    void aZombieThatWakesInTheMiddleOfACommitWritesNothing() throws Exception {
        db.execute(KEYLESS);
        job.url(proxyUrl()).start().writeNumbered(10);
        job.sendNumbered(12_000);
        String checkpoint = checkpointAnd(this::beginOutage);
        try (SinkJob successor = new SinkJob(db, job.feed())) {
            successor.restore(checkpoint).commit();
            endOutage();

            assertThat(job.failure()).contains("taken over");
        }
        assertEachOnce(db, 12_010);
    }

    @Test
    void cancellingLetsTheRunningCommitFinish() throws Exception {
        db.execute(KEYLESS);
        job.start().writeNumbered(10);
        job.sendNumbered(45_000);
        checkpointAnd(() -> {
            job.beginCancel();
            awaitLog("Finishing the complete checkpoints");
        });
        job.cancel();

        assertEachOnce(db, 45_010);
        FlinkJob.await(() -> Sessions.of(db).isEmpty());
    }

    @Test
    void cancellingDoesNotWaitForAServerThatIsDown() throws Exception {
        db.execute(KEYLESS);
        job.url(proxyUrl()).start().writeNumbered(10);
        job.sendNumbered(10);
        String checkpoint = checkpointAnd(this::beginOutage);
        job.cancel();

        assertThat(log.has("WARN", "The rest is applied when the job is restored"))
                .isTrue();
        job.url(db.url()).restore(checkpoint);
        awaitEachOnce(db);
    }

    @Test
    void aBatchJobThatIsRetriedFinishesWhatItBegan() throws Exception {
        db.execute(
                KEYLESS,
                "CREATE TRIGGER early BEFORE INSERT ON t FOR EACH ROW IF NEW.id >= 24000 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'too early'; END IF");
        try (FlinkJob batch = FlinkJob.batch(Map.of(
                "parallelism.default", "1",
                "restart-strategy.type", "fixed-delay",
                "restart-strategy.fixed-delay.attempts", "1000"))) {
            batch.env()
                    .fromSequence(0, 24_999)
                    .sinkTo(MySqlSink.<Long>builder()
                            .setUrl(db.url())
                            .setUsername(db.username())
                            .setPassword(db.password())
                            .setTable("t")
                            .setColumns(FIELD("id", INT()), FIELD("v", STRING()))
                            .setMapper(n -> Row.of(n.intValue(), "v" + n))
                            .build());
            batch.start();
            FlinkJob.await(() -> log.has("FAILED", "too early"));
            assertThat(db.number("SELECT COUNT(*) FROM t")).isPositive();
            db.execute("DROP TRIGGER early");
            batch.awaitEnd();
        }
        assertEachOnce(db, 25_000);
    }

    @Test
    void twoJobsMayShareATableAndAJournal() throws Exception {
        db.execute(KEYLESS);
        String journal = job.folder().resolve("shared").toUri().toString();
        try (SinkJob other = new SinkJob(db, job.feed())) {
            for (SinkJob each : List.of(job, other)) {
                each.with(SinkOptions.JOURNAL_DIR, journal)
                        .checkpointingByItself()
                        .start();
            }
            job.writeNumbered(10);
            job.writeNumbered(12_000);
            other.commit();
        }
        assertThat(db.rows("SELECT COUNT(*), MIN(n), MAX(n) FROM (SELECT COUNT(*) n FROM t GROUP BY id) counts"))
                .containsExactly("12010|2|2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"DELETE FROM flink_sink_ledger", "DROP TABLE flink_sink_ledger"})
    void aRestoreWithoutItsLedgerFails(String damage) throws Exception {
        db.execute(KEYLESS);
        job.start().writeNumbered(10);
        String savepoint = job.stop();
        db.execute(damage);

        assertThat(job.restore(savepoint).failure()).contains("ledger has no entry");
    }

    @Test
    void aRestoreWithoutItsDatabaseNamesIt() throws Exception {
        db.execute(KEYLESS);
        job.start().writeNumbered(10);
        String savepoint = job.stop();
        db.execute("DROP DATABASE " + db.name());

        assertThatThrownBy(() -> job.restore(savepoint))
                .hasStackTraceContaining("Unknown database '" + db.name() + "'");
    }

    private String savepointThatMySqlHasMovedPast() throws Exception {
        job.start().writeNumbered(10);
        String older = job.savepoint();
        job.writeNumbered(10);
        job.cancel();
        return older;
    }
}
