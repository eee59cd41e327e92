package io.github.mysqlexactlyonce.sink.committer;

import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.protocol.Sweeper;
import java.io.IOException;
import java.time.Duration;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the applier does in the journal besides reading it. None of it may fail a commit. */
final class Housekeeping implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Housekeeping.class);

    private static final Duration LONGEST_TIME_BETWEEN_SWEEPS = Duration.ofMinutes(1);
    private static final int SWEEPS_PER_RETENTION = 4;
    private static final int MILLIS_TO_FINISH_A_SWEEP = 5000;

    private final JournalFolder folder;
    private final Sweeper sweeper;
    private final long nanosBetweenSweeps;
    private volatile @Nullable Thread sweep;
    private long nextSweep = System.nanoTime();

    Housekeeping(JournalFolder folder, Sweeper sweeper, Duration retention) {
        this.folder = folder;
        this.sweeper = sweeper;
        this.nanosBetweenSweeps = Math.min(
                LONGEST_TIME_BETWEEN_SWEEPS.toNanos(),
                retention.dividedBy(SWEEPS_PER_RETENTION).toNanos());
    }

    /** For a job that has ended and has no state from which anything could be replayed. */
    void deleteOwnFiles() {
        try {
            folder.deleteAll();
        } catch (IOException e) {
            LOG.warn("Could not delete the journal's folder {}; a later job will.", folder, e);
        }
    }

    /** Returns whether it started one. */
    boolean sweepIfDue() {
        boolean isDue = System.nanoTime() - nextSweep >= 0 && (sweep == null || !sweep.isAlive());
        if (isDue) {
            nextSweep = System.nanoTime() + nanosBetweenSweeps;
            Thread thread = new ExecutorThreadFactory("mysql-exactly-once-sweep").newThread(() -> {
                try {
                    sweeper.sweep();
                } catch (IOException | RuntimeException e) {
                    LOG.warn("Could not sweep the journal beside {}; trying again later.", folder, e);
                }
            });
            sweep = thread;
            thread.start();
        }
        return isDue;
    }

    @Override
    public void close() {
        Thread running = sweep;
        try {
            if (running != null) {
                running.join(MILLIS_TO_FINISH_A_SWEEP);
                running.interrupt();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
