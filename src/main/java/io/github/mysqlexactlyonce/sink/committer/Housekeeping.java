package io.github.mysqlexactlyonce.sink.committer;

import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Manifest;
import io.github.mysqlexactlyonce.journal.Progress;
import io.github.mysqlexactlyonce.protocol.Sweeper;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.util.ExecutorUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the committer does in the journal besides reading it. None of it may fail a commit. */
final class Housekeeping implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Housekeeping.class);

    private static final Duration LONGEST_TIME_BETWEEN_SWEEPS = Duration.ofMinutes(1);
    private static final int SWEEPS_PER_RETENTION = 4;
    private static final int SMALLEST_MEASURED_PART = 100;
    private static final int SECONDS_TO_FINISH_A_SWEEP = 5;

    private final @Nullable JournalFolder folder;
    private final Optional<Sweeper> sweeper;
    private final long nanosBetweenSweeps;
    private final ExecutorService background =
            Executors.newSingleThreadExecutor(new ExecutorThreadFactory("mysql-exactly-once-sweep"));
    private final AtomicBoolean sweeping = new AtomicBoolean();
    private Progress progress;
    private long nextSweep = System.nanoTime();

    Housekeeping(@Nullable JournalFolder folder, Optional<Sweeper> sweeper, Duration retention) throws IOException {
        this.folder = folder;
        this.progress = folder == null ? Progress.UNKNOWN : folder.inheritedProgress();
        this.sweeper = sweeper;
        this.nanosBetweenSweeps = Collections.min(
                        List.of(LONGEST_TIME_BETWEEN_SWEEPS, retention.dividedBy(SWEEPS_PER_RETENTION)))
                .toNanos();
    }

    /**
     * Tells the writers that a batch is applied. {@code seconds} is NaN if failures made it take longer, and
     * {@code changes} is how many were applied in that time.
     */
    void publish(Manifest batch, double seconds, long changes, long fingerprint) {
        if (folder == null) {
            return;
        }
        if (folder.path().equals(batch.id().folder())) {
            progress = progress.after(batch, seconds, fingerprint);
        } else if (changes * SMALLEST_MEASURED_PART > batch.volume().changes()) {
            // An earlier attempt began this batch, and its writers are gone.
            progress = progress.after(batch, seconds * batch.volume().changes() / changes, fingerprint)
                    .rateOnly();
        } else {
            return;
        }
        try {
            folder.publish(progress);
        } catch (IOException e) {
            LOG.warn("Could not tell the writers of the last commit, so they may slow down.", e);
        }
    }

    /** For a job that has ended and has no state from which anything could be replayed. */
    void deleteOwnFiles() {
        try {
            if (folder != null) {
                folder.deleteAll();
            }
        } catch (IOException e) {
            LOG.warn("Could not delete this job's journal; a later job will.", e);
        }
    }

    void sweepIfDue() {
        if (sweeper.isPresent() && System.nanoTime() - nextSweep >= 0 && sweeping.compareAndSet(false, true)) {
            nextSweep = System.nanoTime() + nanosBetweenSweeps;
            background.execute(() -> {
                try {
                    sweeper.get().sweep();
                } catch (IOException | RuntimeException e) {
                    LOG.warn("Could not sweep the journal; trying again later.", e);
                } finally {
                    sweeping.set(false);
                }
            });
        }
    }

    @Override
    public void close() {
        ExecutorUtils.gracefulShutdown(SECONDS_TO_FINISH_A_SWEEP, TimeUnit.SECONDS, background);
    }
}
