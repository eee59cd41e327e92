package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.KeyChangesReader;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.journal.Json;
import io.github.mysqlexactlyonce.journal.Stage;
import io.github.mysqlexactlyonce.ledger.LanePosition;
import io.github.mysqlexactlyonce.ledger.Ledger;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Applies one lane of a stage from a known position, a slice at a time. */
final class Lane {

    private final Stage stage;
    private final int number;
    private final LanePosition start;
    private final int sliceChanges;

    /** Does one slice; returns the position after it, or nothing to stop. */
    private interface SliceHandler {
        Optional<LanePosition> handle(LanePosition before, List<KeyChanges> slice, boolean isLast) throws IOException;
    }

    Lane(Stage stage, int number, LanePosition start, int sliceChanges) {

        this.stage = stage;
        this.number = number;
        this.start = start;
        this.sliceChanges = sliceChanges;
    }

    /**
     * Commits each slice with its new position. Returns early if the ledger is not as expected, as after a lost reply,
     * a failover or a change of owner: what to do then is for the reader of the whole ledger to decide.
     */
    void run(Destination destination, String sinkId, BooleanSupplier stop) throws IOException {
        String slot = LanePosition.slot(number);
        forEachSlice((before, slice, isLast) -> stop.getAsBoolean()
                ? Optional.empty()
                : destination.transact(transaction -> {
                    if (!transaction.lockSlot(sinkId, slot).equals(Optional.of(Json.write(before)))) {
                        return Optional.empty();
                    }
                    List<KeyChanges> deferred = apply(transaction, before, slice);
                    LanePosition after = advance(before, slice, isLast, deferred);
                    transaction.updateSlot(sinkId, slot, Json.write(after));
                    transaction.insertSlots(sinkId, DeferredChanges.slot(number, deferred));
                    return Optional.of(after);
                }));
    }

    /** Applies the whole lane in the transaction that holds the ledger. */
    void runWithin(Transaction transaction, Ledger ledger) throws IOException {
        forEachSlice((before, slice, isLast) -> {
            List<KeyChanges> deferred = apply(transaction, before, slice);
            LanePosition after = advance(before, slice, isLast, deferred);
            ledger.put(number, after);
            ledger.deferred().putAll(DeferredChanges.slot(number, deferred));
            return Optional.of(after);
        });
    }

    private void forEachSlice(SliceHandler handler) throws IOException {
        try (KeyChangesReader reader = stage.open(number)) {
            reader.skipTo(start.keys());
            Optional<LanePosition> position = Optional.of(start);
            while (position.isPresent() && !position.get().isDone()) {
                List<KeyChanges> slice = reader.nextSlice(sliceChanges, CommitSettings.TRANSACTION_BYTES);
                position = handler.handle(position.get(), slice, !reader.hasNext());
            }
        }
    }

    private List<KeyChanges> apply(Transaction transaction, LanePosition before, List<KeyChanges> slice)
            throws IOException {
        return apply(transaction, stage.table(), stage.layout(), slice, before.defersNext(), stage.hasRemovals());
    }

    /** Returns the chains that are deferred. */
    static List<KeyChanges> apply(
            Transaction transaction,
            TableName table,
            RowLayout layout,
            List<KeyChanges> slice,
            boolean defersFirst,
            boolean batchHasDeletes)
            throws IOException {
        int waiting = defersFirst ? 1 : 0;
        List<KeyChanges> deferred = new ArrayList<>(slice.subList(0, waiting));
        deferred.addAll(transaction.apply(table, layout, slice.subList(waiting, slice.size()), batchHasDeletes));
        return deferred;
    }

    /** Whether the chain after a slice continues one that was deferred. */
    static boolean defersNext(List<KeyChanges> deferred) {
        return !deferred.isEmpty() && deferred.get(deferred.size() - 1).isCut();
    }

    private static LanePosition advance(
            LanePosition before, List<KeyChanges> slice, boolean isLast, List<KeyChanges> deferred) {
        return before.advance(slice.size(), isLast, defersNext(deferred));
    }
}
