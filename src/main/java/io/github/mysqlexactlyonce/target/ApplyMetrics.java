package io.github.mysqlexactlyonce.target;

import io.github.mysqlexactlyonce.target.write.RowCounts;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.annotation.Internal;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.ThreadSafeSimpleCounter;

/** The metrics of whoever applies rows: the applier, or each writer of a sink that has none. Any thread may count. */
@Internal
public final class ApplyMetrics {
    private final Counter written;
    private final Counter deleted;
    private final Counter folded;
    private final Counter deadLettered;
    private final Counter replayedBatches;
    final Counter reconnects;
    final Counter schemaChanges;
    final AtomicInteger droppedColumns = new AtomicInteger();
    volatile boolean waitingForFix;
    private volatile long lastCommitNanos = System.nanoTime();
    private volatile long lastCommitMillis;

    public ApplyMetrics(MetricGroup group) {
        written = group.counter("rowsWritten", new ThreadSafeSimpleCounter());
        deleted = group.counter("rowsDeleted", new ThreadSafeSimpleCounter());
        folded = group.counter("rowsFolded", new ThreadSafeSimpleCounter());
        deadLettered = group.counter("rowsDeadLettered", new ThreadSafeSimpleCounter());
        replayedBatches = group.counter("replayedBatches", new ThreadSafeSimpleCounter());
        reconnects = group.counter("reconnects", new ThreadSafeSimpleCounter());
        schemaChanges = group.counter("schemaChanges", new ThreadSafeSimpleCounter());
        group.gauge("droppedColumns", droppedColumns::get);
        group.gauge("waitingForFix", () -> waitingForFix ? 1 : 0);
        group.gauge("millisSinceLastCommit", () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastCommitNanos));
        group.gauge("lastCommitMillis", this::lastCommitMillis);
    }

    /** Rows count once their transaction has committed. */
    void add(RowCounts counts) {
        written.inc(counts.written());
        deleted.inc(counts.deleted());
        folded.inc(counts.folded());
        deadLettered.inc(counts.deadLettered());
    }

    public void committed(long startNanos) {
        long now = System.nanoTime();
        lastCommitNanos = now;
        lastCommitMillis = TimeUnit.NANOSECONDS.toMillis(now - startNanos);
    }

    public long lastCommitMillis() {
        return lastCommitMillis;
    }

    public void replayed(long batches) {
        replayedBatches.inc(batches);
    }
}
