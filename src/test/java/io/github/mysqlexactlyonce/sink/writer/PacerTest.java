package io.github.mysqlexactlyonce.sink.writer;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.journal.Progress;
import io.github.mysqlexactlyonce.journal.Progresses;
import io.github.mysqlexactlyonce.journal.Volume;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A writer, checkpoints and MySQL on a clock that the test moves. */
class PacerTest {
    private static final long SECOND = 1_000_000_000;
    private static final int MYSQL_ROWS_PER_SECOND = 2_000;

    private Progress published;
    private Pacer pacer;
    private long now;
    private long rows;
    private long applied;
    private long committing;
    private long commitStart;
    private long paused;
    private long longestPause;
    private long largestBatch;

    @BeforeEach
    void startWithAMeasuredRate() throws IOException {
        publish();
        pacer = new Pacer(published, () -> Optional.of(published), 0, 1, Duration.ofSeconds(1), Duration.ofMinutes(10));
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 1_000, 1_900})
    void neverPausesAWriterThatMySqlKeepsUpWith(int rowsPerSecond) throws IOException {
        run(300, rowsPerSecond, true);

        assertThat(paused).isZero();
    }

    @Test
    void underAFloodCommitsStayShortAndMySqlStaysBusy() throws IOException {
        run(300, 1_000_000, true);

        assertThat(largestBatch).isLessThan(5 * MYSQL_ROWS_PER_SECOND);
        assertThat(applied).isGreaterThan(280 * MYSQL_ROWS_PER_SECOND);
    }

    @Test
    void anHoursOutageLeavesAMinutesBacklogAndNoPauseHoldsUpABarrier() throws IOException {
        run(3_600, 1_000_000, false);

        assertThat(rows).isLessThan(60 * MYSQL_ROWS_PER_SECOND);
        assertThat(Duration.ofNanos(longestPause)).isLessThanOrEqualTo(Duration.ofMillis(50));
    }

    @Test
    void runsFreelyAgainOnceMySqlHasCaughtUp() throws IOException {
        run(60, 1_000, false);
        assertThat(paused).isPositive();
        run(60, 1_000, true);
        paused = 0;
        run(60, 1_000, true);

        assertThat(paused).isZero();
    }

    private void run(int seconds, int sourceRowsPerSecond, boolean mySqlIsUp) throws IOException {
        for (long end = now + seconds * SECOND; now < end; ) {
            long pause = pacer.pauseNanos(new Volume(++rows, 0).work(), () -> now);
            paused += pause;
            longestPause = Math.max(longestPause, pause);
            now += pause + SECOND / sourceRowsPerSecond;
            if (mySqlIsUp) {
                advanceCommit();
            }
        }
    }

    /** A checkpoint completes a second after the last, or when the commit before it is done. */
    private void advanceCommit() throws IOException {
        if (committing > 0 && now - commitStart >= committing * SECOND / MYSQL_ROWS_PER_SECOND) {
            applied += committing;
            committing = 0;
            publish();
        }
        if (committing == 0 && now - commitStart >= SECOND) {
            committing = rows - applied;
            commitStart = now;
            largestBatch = Math.max(largestBatch, committing);
        }
    }

    private void publish() throws IOException {
        published = Progresses.of((double) new Volume(MYSQL_ROWS_PER_SECOND, 0).work(), new Volume(applied, 0));
    }
}
