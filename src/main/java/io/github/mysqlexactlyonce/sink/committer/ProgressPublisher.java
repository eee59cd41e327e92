package io.github.mysqlexactlyonce.sink.committer;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Volume;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Manifest;
import io.github.mysqlexactlyonce.journal.Progress;
import io.github.mysqlexactlyonce.protocol.Throughput;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the journal's progress file current, for the writers and for later jobs. It runs on the task's thread. */
final class ProgressPublisher {
    private static final Logger LOG = LoggerFactory.getLogger(ProgressPublisher.class);

    static final long MILLIS_BETWEEN_CALLS = 250;
    private static final long NANOS_BETWEEN_IDLE_HEARTBEATS = TimeUnit.SECONDS.toNanos(10);

    private final JournalFolder folder;
    private final Applier applier;
    private final PaceController pace;
    private final long mostBytes;
    private List<Double> shares = List.of();
    private long fingerprint = Change.UNCHECKED;
    private long publishedAt = System.nanoTime();
    private boolean wasBusy;
    private boolean isIdlePublished;
    private boolean hasFailed;

    ProgressPublisher(JournalFolder folder, Applier applier, Duration checkpointInterval, long mostBytes) {
        this.folder = folder;
        this.applier = applier;
        this.pace = new PaceController(checkpointInterval);
        this.mostBytes = mostBytes;
    }

    void noteShares(Manifest batch) {
        shares = batch.shares();
    }

    void publish() {
        Volume backlog = applier.backlog();
        Throughput throughput = applier.throughput();
        double workPerSecond = pace.pace(
                System.nanoTime() / 1e9,
                applier.isResting() ? 0 : backlog.work(),
                throughput.applied().work(),
                throughput.slices());
        boolean isBusy = backlog.changes() > 0 || applier.waitingRows() > 0;
        // A commit that ends before the next call is not worth a file.
        boolean isIdle = !(isBusy && wasBusy);
        wasBusy = isBusy;
        boolean isHeartbeatDue = System.nanoTime() - publishedAt >= NANOS_BETWEEN_IDLE_HEARTBEATS;
        if (!isIdle || !isIdlePublished || isHeartbeatDue || fingerprint != applier.fingerprint()) {
            fingerprint = applier.fingerprint();
            publishedAt = System.nanoTime();
            write(new Progress(
                    System.currentTimeMillis(),
                    workPerSecond,
                    !isIdle && backlog.bytes() > mostBytes,
                    shares,
                    fingerprint,
                    applier.obstacle()));
            isIdlePublished = isIdle && !hasFailed;
        }
    }

    /** Spares a later job the wait for a heartbeat. */
    void publishClosed() {
        write(Progress.CLOSED);
    }

    private void write(Progress progress) {
        try {
            folder.publish(progress);
            hasFailed = false;
        } catch (IOException e) {
            if (!hasFailed) {
                LOG.warn("Could not tell the writers in the journal's folder {} how far MySQL is behind.", folder, e);
            }
            hasFailed = true;
        }
    }
}
