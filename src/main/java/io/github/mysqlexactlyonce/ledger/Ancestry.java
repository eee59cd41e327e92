package io.github.mysqlexactlyonce.ledger;

import io.github.mysqlexactlyonce.journal.BatchId;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.flink.annotation.Internal;

/** The batches that led to the table's content: for each branch, the last one that was applied. */
@Internal
public final class Ancestry {
    private static final int MOST_BRANCHES = 64;

    private final Deque<BatchId> branchEnds = new ArrayDeque<>();
    private long forgottenUpTo;

    public boolean contains(BatchId batch) {
        return batch.equals(BatchId.ROOT)
                || branchEnds.stream()
                        .anyMatch(end -> end.branch().equals(batch.branch()) && end.sequence() >= batch.sequence());
    }

    /** Whether a batch is too old for {@link #contains} to know it. */
    public boolean predates(BatchId batch) {
        return batch.sequence() <= forgottenUpTo;
    }

    /** Makes {@code batch} the newest. It is a child of the newest so far, or an ancestor to go back to. */
    void moveTo(BatchId batch) {
        while (!branchEnds.isEmpty()
                && (branchEnds.getLast().sequence() >= batch.sequence()
                        || branchEnds.getLast().branch().equals(batch.branch()))) {
            branchEnds.removeLast();
        }
        forgottenUpTo = Math.min(forgottenUpTo, batch.sequence());
        branchEnds.addLast(new BatchId(batch.sequence(), batch.branch(), ""));
        if (branchEnds.size() > MOST_BRANCHES) {
            forgottenUpTo = branchEnds.removeFirst().sequence();
        }
    }
}
