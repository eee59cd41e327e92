package io.github.mysqlexactlyonce.target;

import io.github.mysqlexactlyonce.target.write.RowCounts;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/** What a destination has done, for metrics. Rows count once their transaction has committed. */
public final class ApplyStats {
    final LongAdder written = new LongAdder();
    final LongAdder deleted = new LongAdder();
    final LongAdder folded = new LongAdder();
    final LongAdder deadLettered = new LongAdder();
    final LongAdder schemaChanges = new LongAdder();
    final LongAdder stalledNanos = new LongAdder();
    volatile long reconnects;
    final AtomicInteger droppedColumns = new AtomicInteger();
    volatile boolean waitingForFix;

    void add(RowCounts counts) {
        written.add(counts.written());
        deleted.add(counts.deleted());
        folded.add(counts.folded());
        deadLettered.add(counts.deadLettered());
    }

    /** Rows inserted or updated. */
    public long written() {
        return written.sum();
    }

    public long deleted() {
        return deleted.sum();
    }

    public long folded() {
        return folded.sum();
    }

    public long deadLettered() {
        return deadLettered.sum();
    }

    /** All changes that were dealt with, in whichever way. */
    public long changes() {
        return written() + deleted() + folded() + deadLettered();
    }

    public long schemaChanges() {
        return schemaChanges.sum();
    }

    /** Time that transactions spent on tries that failed. */
    public long stalledNanos() {
        return stalledNanos.sum();
    }

    public long reconnects() {
        return reconnects;
    }

    public int droppedColumns() {
        return droppedColumns.get();
    }

    public boolean isWaitingForFix() {
        return waitingForFix;
    }
}
