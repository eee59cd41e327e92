package io.github.mysqlexactlyonce.change;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** Cuts a stream into the changes of each key. The ledger counts these lists, so the rule and its limits are part of the ledger's format. */
@Internal
public final class KeyChangesReader implements Closeable {
    private static final int MOST_CHANGES = 1000;
    private static final int MOST_BYTES = 1 << 20;

    /** In place of a batch, for the changes that earlier steps left waiting. */
    private static final int WAITING = -1;

    private final ChangeStream stream;
    private final boolean sorted;
    private final boolean aligned;
    private final IntUnaryOperator batchOfSource;
    private @Nullable Change ahead;
    private long ordinal;

    /**
     * In a stream that is not sorted, each change stands alone.
     *
     * @param aligned whether a batch ends between updates, so that a retraction at its end is a delete
     */
    public KeyChangesReader(ChangeStream stream, boolean sorted, IntUnaryOperator batchOfSource, boolean aligned) {
        this.aligned = aligned;
        this.batchOfSource = batchOfSource;
        this.stream = stream;
        this.sorted = sorted;
    }

    public boolean hasNext() throws IOException {
        if (ahead == null) {
            ahead = stream.next();
        }
        return ahead != null;
    }

    /** Only after {@link #hasNext()} has said yes. */
    public KeyChanges next() throws IOException {
        Change first = requireNonNull(ahead);
        ahead = null;
        if (!continues(first)) {
            return new KeyChanges(ordinal++, List.of(first), false);
        }
        List<Change> changes = new ArrayList<>(List.of(first));
        long bytes = first.size();
        // A retraction stays with what follows it, since alone it would delete.
        while (continues(first)
                && ((changes.size() < MOST_CHANGES && bytes < MOST_BYTES)
                        || changes.get(changes.size() - 1).kind() == Change.Kind.RETRACT)) {
            Change next = requireNonNull(ahead);
            ahead = null;
            changes.add(next);
            bytes += next.size();
        }
        return new KeyChanges(ordinal++, leaversFirst(changes), continues(first));
    }

    /**
     * Between the writers of one batch no order is known. If one ends by deleting a row and another by writing it, as when a key changes
     * only in letter case, the query's result has the row, so the delete goes first.
     */
    private List<Change> leaversFirst(List<Change> bySource) {
        List<Change> ordered = new ArrayList<>();
        List<Change> stayers = new ArrayList<>();
        int runStart = 0;
        for (int i = 1; i <= bySource.size(); i++) {
            Change last = bySource.get(i - 1);
            boolean isEnd = i == bySource.size();
            boolean endsBatch = isEnd || batchOf(bySource.get(i)) != batchOf(last);
            if (endsBatch || (batchOf(last) != WAITING && bySource.get(i).source() != last.source())) {
                (last.kind().isRemoval() ? ordered : stayers).addAll(bySource.subList(runStart, i));
                runStart = i;
            }
            if (endsBatch) {
                ordered.addAll(stayers);
                stayers.clear();
                if (aligned && !isEnd && batchOf(last) != WAITING) {
                    turnFinalRetractionsIntoDeletes(ordered);
                }
            }
        }
        return ordered;
    }

    private static void turnFinalRetractionsIntoDeletes(List<Change> changes) {
        for (int i = changes.size() - 1; i >= 0 && changes.get(i).kind() == Change.Kind.RETRACT; i--) {
            changes.set(i, changes.get(i).as(Change.Kind.DELETE));
        }
    }

    private int batchOf(Change change) {
        return change.waitedSeconds() >= 0 ? WAITING : batchOfSource.applyAsInt(change.source());
    }

    /** The next lists up to about these limits. One that is cut is always the last. */
    public List<KeyChanges> nextSlice(int mostChanges, long mostBytes) throws IOException {
        List<KeyChanges> slice = new ArrayList<>();
        int changes = 0;
        long bytes = 0;
        while (changes < mostChanges && bytes < mostBytes && hasNext()) {
            KeyChanges key = next();
            slice.add(key);
            if (key.isCut()) {
                break;
            }
            changes += key.changes().size();
            bytes += key.size();
        }
        return slice;
    }

    public void skipTo(long position) throws IOException {
        while (ordinal < position && hasNext()) {
            next();
        }
    }

    private boolean continues(Change first) throws IOException {
        return sorted && hasNext() && requireNonNull(ahead).compareSortKey(first) == 0;
    }

    @Override
    public void close() throws IOException {
        stream.close();
    }
}
