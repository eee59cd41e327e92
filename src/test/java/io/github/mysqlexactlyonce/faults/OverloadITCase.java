package io.github.mysqlexactlyonce.faults;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An endless source, and a table that takes under a thousand rows a second. */
class OverloadITCase extends FaultCase {
    /** What the source gives in a fraction of a second, and the table takes in a minute. */
    private static final int LONGEST_BACKLOG = 50_000;

    @BeforeEach
    void startOnASlowTable() throws Exception {
        db.execute(KEYLESS, "CREATE TRIGGER slow BEFORE INSERT ON t FOR EACH ROW SET @slept = SLEEP(0.001)");
        job.url(proxyUrl()).chained().checkpointingByItself().restarting().start();
        job.writeNumbered(1);
        job.writeNumbered(600);
        job.awaitMetric("unappliedRows", 0);
    }

    @Test
    void theWriterKeepsToTheTablesPace() throws Exception {
        job.sendNumbered(Integer.MAX_VALUE / 2);
        awaitRowsWithinBacklog(3_000);

        assertThat(job.restarts()).isZero();
        stopWithEachOnce();
    }

    @Test
    void aRestartedWriterRemembersThatPace() throws Exception {
        job.crash();
        job.sendNumbered(Integer.MAX_VALUE / 2);
        awaitRowsWithinBacklog(1_000);

        stopWithEachOnce();
    }

    @Test
    void theBacklogStaysSmallInAnOutage() throws Exception {
        beginOutage();
        job.sendNumbered(Integer.MAX_VALUE / 2);
        awaitLog("WARN", "Could not write");
        assertThat(job.metric("unappliedRows")).isBetween(1L, (long) LONGEST_BACKLOG);
        assertThat(job.metric("unappliedBytes")).isPositive();
        assertThat(job.metric("millisSinceLastCommit")).isGreaterThan(1_000);
        endOutage();
        awaitRowsWithinBacklog(1_000);

        assertThat(job.restarts()).isZero();
        stopWithEachOnce();
    }

    private void awaitRowsWithinBacklog(int rows) {
        job.await(() -> {
            long applied = db.number("SELECT COUNT(*) FROM t");
            assertThat(job.read() - applied).isLessThan(LONGEST_BACKLOG);
            return applied >= rows;
        });
    }

    private void stopWithEachOnce() throws Exception {
        job.stop();
        assertEachOnce(db, job.read());
    }
}
