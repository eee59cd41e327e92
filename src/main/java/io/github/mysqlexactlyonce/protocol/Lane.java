package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.KeyChangesReader;
import io.github.mysqlexactlyonce.journal.Json;
import io.github.mysqlexactlyonce.journal.Stage;
import io.github.mysqlexactlyonce.ledger.DeferredChanges;
import io.github.mysqlexactlyonce.ledger.LanePosition;
import io.github.mysqlexactlyonce.ledger.Slots;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Applies one lane of a stage from a known position, a slice at a time. */
final class Lane implements LaneRunner.Share {
    private final Stage stage;
    private final int number;
    private final StageApplier applier;
    private LanePosition position;

    Lane(Stage stage, int number, LanePosition start, StageApplier applier) {
        this.stage = stage;
        this.number = number;
        this.position = start;
        this.applier = applier;
    }

    @Override
    public long heapBytes() {
        return stage.heapBytes(Throughput.MOST_BYTES);
    }

    /**
     * Commits each slice with its new position. Returns early if the ledger is not as expected, as after a lost reply,
     * a failover or a change of owner: what to do then is for the reader of the whole ledger to decide.
     */
    @Override
    public void run(Destination destination, String sinkId, BooleanSupplier stop) throws IOException {

        try (Slices slices = new Slices()) {
            while (slices.readAhead() && !stop.getAsBoolean()) {
                Optional<LanePosition> after;
                try {
                    after = destination.transact(transaction -> applySlice(transaction, sinkId, slices));
                } catch (MySqlException failure) {
                    applier.throughput.shrinkOrThrow(
                            failure, slices.triedKeys, stage.table().toString());
                    continue;
                }
                if (after.isEmpty()) {
                    return;
                }
                slices.moveTo(after.get());
            }
        }
    }

    private Optional<LanePosition> applySlice(Transaction transaction, String sinkId, Slices slices)
            throws IOException {
        String slot = LanePosition.slot(number);
        Slots slots = transaction.slots(sinkId);
        if (!slots.holds(slot, position)) {
            return Optional.empty();
        }
        Map<String, String> deferred = new HashMap<>();
        LanePosition reached = slices.applyNext(transaction, deferred);
        slots.update(slot, Json.write(reached));
        slots.insert(deferred);
        return Optional.of(reached);
    }

    /** Applies the whole lane in a transaction that records it by other means. */
    void runWithin(Transaction transaction, Map<String, String> deferredSlots) throws IOException {
        try (Slices slices = new Slices()) {
            while (slices.readAhead()) {
                slices.moveTo(slices.applyNext(transaction, deferredSlots));
            }
        }
    }

    /** Reads ahead outside the transaction. Each try takes as much of that as the table's speed allows by then. */
    private final class Slices implements AutoCloseable {
        private final KeyChangesReader reader;
        private final List<KeyChanges> ahead = new ArrayList<>();
        private boolean hasMore;
        private int triedKeys;

        Slices() throws IOException {
            reader = stage.open(number, !applier.limits.splitsUpdates());
        }

        boolean readAhead() throws IOException {
            if (ahead.isEmpty() && !position.isDone()) {
                reader.skipTo(position.keys());
                ahead.addAll(reader.nextSlice(applier.throughput.keys(), Throughput.MOST_BYTES));
                hasMore = reader.hasNext();
            }
            return !position.isDone();
        }

        LanePosition applyNext(Transaction transaction, Map<String, String> deferredSlots) throws IOException {
            int keys = Math.min(ahead.size(), applier.throughput.keys());
            triedKeys = keys;
            List<KeyChanges> deferred = applier.apply(transaction, ahead.subList(0, keys), position.defersNext());
            deferredSlots.putAll(DeferredChanges.slot(number, deferred));
            return position.advance(keys, keys == ahead.size() && !hasMore, StageApplier.defersNext(deferred));
        }

        void moveTo(LanePosition reached) {
            List<KeyChanges> done = ahead.subList(0, (int) (reached.keys() - position.keys()));
            applier.throughput.count(stage.table(), done);
            done.clear();
            position = reached;
        }

        @Override
        public void close() throws IOException {
            reader.close();
        }
    }
}
