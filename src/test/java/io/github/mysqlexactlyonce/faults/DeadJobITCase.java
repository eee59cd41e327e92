package io.github.mysqlexactlyonce.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.sink.SinkOptions;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

/** A job ends without a retained checkpoint, and the next starts without state, from where the sources left off. */
class DeadJobITCase extends FaultCase {
    @Test
    void theNextJobAppliesWhatWasCompleteAndThenItsOwnRows() throws Exception {
        db.execute(KEYED);
        job.keyed().url(proxyUrl()).start().write(Row.of(1, "applied"));
        beginOutage();
        job.send(Row.of(2, "complete"), Row.of(3, "complete"));
        checkpointAndHearOfIt();
        job.send(Row.of(4, "open"));
        job.awaitAllRead();
        job.cancel();

        try (SinkJob next = successor()) {
            next.keyed().start().write(Row.of(3, "newer"));
        }

        assertThat(db.rows("SELECT * FROM t")).containsExactly("1|applied", "2|complete", "3|newer");
        assertThat(log.has("WARN", "completed but did not apply", job.id().toString()))
                .isTrue();
    }

    @Test
    void aBadRowStopsTheNextJobTooUntilItCanBeSetAside() throws Exception {
        db.execute(KEYLESS, "ALTER TABLE t ADD CHECK (id <> 5)");
        job.start().sendNumbered(10);
        job.checkpoint();
        assertThat(job.failure()).contains("MySQL refuses");

        try (SinkJob next = successor()) {
            next.start().checkpoint();
            assertThat(next.failure())
                    .contains("Cannot finish the rows", "sink.dead-letter-table", "To give those rows up");
            next.with(SinkOptions.DEAD_LETTER_TABLE, "dead").start().commit();
        }

        assertThat(db.rows("SELECT COUNT(*), COUNT(DISTINCT id), (SELECT COUNT(*) FROM dead) FROM t"))
                .containsExactly("9|9|1");
    }

    @Test
    void aJobThatIsAliveKeepsItsRows() throws Exception {
        db.execute(KEYLESS);
        job.url(proxyUrl()).start().writeNumbered(1);
        beginOutage();
        job.sendNumbered(9);
        checkpointAndHearOfIt();

        try (SinkJob other = successor()) {
            other.start().commit();
        }
        assertThat(db.number("SELECT COUNT(*) FROM t")).isOne();

        endOutage();
        awaitEachOnce(db);
    }

    @Test
    void aRestoreAfterTheNextJobHasFinishedItsRowsRepeatsNone() throws Exception {
        db.execute(KEYLESS);
        job.url(proxyUrl()).start().writeNumbered(1);
        beginOutage();
        job.sendNumbered(9);
        String checkpoint = checkpointAndHearOfIt();
        job.cancel();
        try (SinkJob next = successor()) {
            next.start().commit();
        }
        assertEachOnce(db, 10);

        job.url(db.url()).restore(checkpoint).writeNumbered(5);

        assertEachOnce(db, 15);
    }

    @Test
    void aJobOnAnotherServerOrLedgerLeavesThemAlone() throws Exception {
        db.execute(KEYLESS);
        job.url(proxyUrl()).start().writeNumbered(1);
        beginOutage();
        job.sendNumbered(9);
        checkpointAndHearOfIt();
        job.cancel();

        try (SinkJob other = successor()) {
            other.with(SinkOptions.LEDGER_TABLE, "another_ledger").start().commit();
        }

        assertThat(db.number("SELECT COUNT(*) FROM t")).isOne();
    }

    @Test
    void rowsThatWaitedForAParentPassToTheNextJob() throws Exception {
        db.execute(
                "CREATE TABLE parent (v VARCHAR(20) PRIMARY KEY)",
                KEYED,
                "ALTER TABLE t ADD FOREIGN KEY (v) REFERENCES parent (v)");
        job.keyed().start().write(Row.of(1, "late"), Row.of(2, "never"));
        job.awaitMetric("waitingRows", 2);
        job.cancel();

        try (SinkJob next = successor()) {
            next.keyed().start().commit();
            next.awaitMetric("waitingRows", 2);
            db.execute("INSERT INTO parent VALUES ('late')");
            next.write(Row.of(2, "late"));
            next.awaitMetric("waitingRows", 0);
        }

        assertThat(db.rows("SELECT * FROM t")).containsExactly("1|late", "2|late");
    }

    private String checkpointAndHearOfIt() throws Exception {
        String checkpoint = job.checkpoint();
        awaitLog("Could not write");
        return checkpoint;
    }

    private SinkJob successor() {
        return new SinkJob(db)
                .set("execution.checkpointing.dir", job.folder().toUri().toString());
    }
}
