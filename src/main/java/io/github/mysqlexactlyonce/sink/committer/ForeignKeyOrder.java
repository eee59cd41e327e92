package io.github.mysqlexactlyonce.sink.committer;

import io.github.mysqlexactlyonce.protocol.PendingBatch;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Decides how far a sink may go, given how far its job's sinks for parent and child tables have come. A checkpoint is
 * applied as the parents' rows, then the children's changes, then the parents' deletes. So a child finds its parent, and
 * a delete cascades neither over a child that was written after it, nor over one that has moved away.
 */
final class ForeignKeyOrder {
    /** What to do next. */
    static final class Turn {
        /** How many of the batches to apply. */
        final int batches;

        /** The checkpoint that the sink has reached by then. */
        final long checkpoint;

        final boolean holdsDeletes;

        /** Whether deletes that were held may now be applied, and must be before anything else. */
        final boolean releasesDeletes;

        private Turn(int batches, long checkpoint, boolean holdsDeletes, boolean releasesDeletes) {
            this.batches = batches;
            this.checkpoint = checkpoint;
            this.holdsDeletes = holdsDeletes;
            this.releasesDeletes = releasesDeletes;
        }
    }

    /** The checkpoint whose deletes wait for the children, or 0. */
    private long heldAt;

    /** After a restore, any of the rows that wait may be deletes of this checkpoint. */
    void assumeHeldDeletes(long checkpoint) {
        heldAt = checkpoint;
    }

    boolean holdsDeletes() {
        return heldAt > 0;
    }

    /**
     * Decides on the due batches, given the last complete checkpoint.
     *
     * @param parents given the checkpoint that is wanted, the one that all parents have reached
     * @param children likewise; null if there are none
     */
    Turn next(List<PendingBatch> due, long complete, LongUnaryOperator parents, @Nullable LongUnaryOperator children) {
        if (heldAt > 0) {
            boolean releases = children == null || children.applyAsLong(heldAt) >= heldAt;
            heldAt = releases ? 0 : heldAt;
            return new Turn(0, reached(due, 0, complete), !releases, releases);
        }
        long limit = parents.applyAsLong(due.isEmpty() ? 0 : due.get(0).checkpoint);
        int ready = (int) due.stream()
                .takeWhile(batch -> batch.checkpoint <= limit && (children == null || !batch.hasRemovals))
                .count();
        if (ready == 0 && children != null && !due.isEmpty()) {
            // A row that is deleted and made anew cascades at once, so the children's earlier rows must be there.
            long checkpoint = due.get(0).checkpoint;
            if (checkpoint <= limit && children.applyAsLong(checkpoint - 1) >= checkpoint - 1) {
                heldAt = Math.min(checkpoint, complete);
                return new Turn(1, reached(due, 1, complete), true, false);
            }
        }
        return new Turn(ready, reached(due, ready, complete), false, false);
    }

    private static long reached(List<PendingBatch> due, int applied, long complete) {
        return applied < due.size() ? due.get(applied).checkpoint - 1 : complete;
    }
}
