package io.github.mysqlexactlyonce.ledger;

import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** All slots of one sink, locked for one transaction. Changes are kept in memory until {@link #save}. */
public final class Ledger {
    public static final String DEFERRED_PREFIX = "put-off/";

    private final Slots transaction;
    private final String sinkId;
    private final Map<String, String> stored;
    private final TreeMap<String, String> slots;

    public Ledger(Slots transaction, String sinkId) throws IOException {
        this.transaction = transaction;
        this.sinkId = sinkId;
        this.stored = transaction.lockSlots(sinkId);
        this.slots = new TreeMap<>(stored);
    }

    public Optional<Head> head() {
        return Optional.ofNullable(slots.get(Head.SLOT)).map(Head::parse);
    }

    /** Names a new owner in every lane, which stops the lanes of the old one. */
    public void handLanesTo(Owner owner) {
        withPrefix(LanePosition.SLOT_PREFIX)
                .replaceAll(
                        (slot, text) -> LanePosition.parse(text).ownedBy(owner).format());
    }

    public Optional<LanePosition> lane(int lane) {
        return Optional.ofNullable(slots.get(LanePosition.slot(lane))).map(LanePosition::parse);
    }

    public void put(int lane, LanePosition position) {
        slots.put(LanePosition.slot(lane), position.format());
    }

    public void putAll(Map<String, String> more) {
        slots.putAll(more);
    }

    public SortedMap<String, String> putOff() {
        return withPrefix(DEFERRED_PREFIX);
    }

    public void clearStage() {
        withPrefix(LanePosition.SLOT_PREFIX).clear();
        putOff().clear();
    }

    public void save(Head head) throws IOException {
        slots.put(Head.SLOT, head.format());
        Map<String, String> added = new TreeMap<>();
        for (Map.Entry<String, String> slot : slots.entrySet()) {
            String before = stored.get(slot.getKey());
            if (before == null) {
                added.put(slot.getKey(), slot.getValue());
            } else if (!before.equals(slot.getValue())) {
                transaction.updateSlot(sinkId, slot.getKey(), slot.getValue());
            }
        }
        transaction.insertSlots(sinkId, added);
        transaction.deleteSlots(
                sinkId,
                stored.keySet().stream()
                        .filter(slot -> !slots.containsKey(slot))
                        .collect(toList()));
    }

    private SortedMap<String, String> withPrefix(String prefix) {
        return slots.subMap(prefix, prefix + Character.MAX_VALUE);
    }
}
