package io.github.mysqlexactlyonce.sink.committer;

import io.github.mysqlexactlyonce.target.ApplyStats;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;

/** The metrics of whoever applies rows: the committer, or each writer of a sink that has none. */
public final class CommitMetrics {
    private final ApplyStats stats = new ApplyStats();
    private final LongAdder replayedBatches = new LongAdder();
    private volatile long lastCommitNanos = System.nanoTime();
    private volatile long lastDurationMillis;

    public CommitMetrics(MetricGroup group) {
        group.gauge("millisSinceLastCommit", () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastCommitNanos));
        group.gauge("lastCommitMillis", this::lastDurationMillis);
        group.gauge("waitingForFix", () -> stats.isWaitingForFix() ? 1 : 0);
        group.gauge("droppedColumns", stats::droppedColumns);
        group.counter("rowsWritten", new Reading(stats::written));
        group.counter("rowsDeleted", new Reading(stats::deleted));
        group.counter("rowsFolded", new Reading(stats::folded));
        group.counter("rowsDeadLettered", new Reading(stats::deadLettered));
        group.counter("reconnects", new Reading(stats::reconnects));
        group.counter("schemaChanges", new Reading(stats::schemaChanges));
        group.counter("replayedBatches", new Reading(replayedBatches::sum));
    }

    public ApplyStats stats() {
        return stats;
    }

    public long lastDurationMillis() {
        return lastDurationMillis;
    }

    public void committed(long startNanos) {
        long now = System.nanoTime();
        lastCommitNanos = now;
        lastDurationMillis = TimeUnit.NANOSECONDS.toMillis(now - startNanos);
    }

    void replayed(long batches) {
        replayedBatches.add(batches);
    }

    /** Shows a count that is kept elsewhere, by threads that know nothing of Flink. */
    private static final class Reading implements Counter {
        private final LongSupplier count;

        Reading(LongSupplier count) {
            this.count = count;
        }

        @Override
        public long getCount() {
            return count.getAsLong();
        }

        @Override
        public void inc() {
            inc(1);
        }

        @Override
        public void inc(long amount) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void dec() {
            inc(-1);
        }

        @Override
        public void dec(long amount) {
            inc(-amount);
        }
    }
}
