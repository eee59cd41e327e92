package io.github.mysqlexactlyonce.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.journal.Json;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** All slots of one sink, locked for one transaction. Changes are kept in memory until {@link #save}. */
@Internal
public final class Ledger {
    private static final String WAITING = "waiting";

    private final Slots rows;
    private final Map<String, String> stored;
    private final TreeMap<String, String> slots;

    public Ledger(Slots rows) throws IOException {
        this(rows, rows.lockAll());
    }

    /** {@code stored} is all of the sink's slots. Unless they were locked, it is only for reading. */
    public Ledger(Slots rows, Map<String, String> stored) {
        this.rows = rows;
        this.stored = stored;
        this.slots = new TreeMap<>(stored);
    }

    /** Reads a sink's head without locking it. */
    public static Optional<Head> peekHead(Slots rows) throws IOException {
        return parse(rows.read(Head.SLOT, false).orElse(null), Head.class);
    }

    public Optional<Head> head() throws IOException {
        return parse(slots.get(Head.SLOT), Head.class);
    }

    /** Names a new owner in every lane, which stops the lanes and groups of the old one. */
    public void handLanesTo(Owner owner) throws IOException {
        keepGroupsAppliedFrom(0);
        for (Map.Entry<String, String> lane :
                withPrefix(LanePosition.SLOT_PREFIX).entrySet()) {
            lane.setValue(
                    Json.write(Json.read(lane.getValue(), LanePosition.class).ownedBy(owner)));
        }
    }

    /** Where a lane of the current stage stands. One that has no slot yet gets it. */
    public LanePosition lane(int lane, Head head) throws IOException {
        // After a failover, another server may have begun the same batches from elsewhere, or behind other waiting
        // rows.
        String stage = head.stageName() + "/"
                + UUID.nameUUIDFromBytes(slots.getOrDefault(WAITING, "").getBytes(UTF_8));
        LanePosition position = parse(slots.get(LanePosition.slot(lane)), LanePosition.class)
                .orElse(new LanePosition(stage, head.owner().token(), 0, false, false));
        slots.put(LanePosition.slot(lane), Json.write(position));
        return position;
    }

    /** Whether the current stage may have begun. */
    public boolean hasLanes() {
        return !withPrefix(LanePosition.SLOT_PREFIX).isEmpty();
    }

    public StageGroup planGroup(int firstStage, Head head) throws IOException {
        StageGroup group = new StageGroup(head.stageName(), head.owner().token(), firstStage, List.of());
        slots.put(group.slot(), Json.write(group));
        return group;
    }

    /**
     * Drops the groups that are only planned, so that none can be applied later, and those that end before this stage.
     * Returns the deferred changes of each stage that the others have applied, by its number.
     */
    public Map<Integer, Map<String, String>> keepGroupsAppliedFrom(int stage) throws IOException {
        Map<Integer, Map<String, String>> applied = new HashMap<>();
        for (String json : List.copyOf(withPrefix(StageGroup.SLOT_PREFIX).values())) {
            StageGroup group = Json.read(json, StageGroup.class);
            for (int i = 0; i < group.deferred().size(); i++) {
                applied.put(group.first() + i, group.deferred().get(i));
            }
            if (group.deferred().isEmpty() || group.first() + group.deferred().size() <= stage) {
                slots.remove(group.slot());
            }
        }
        return applied;
    }

    /** At either end of a step. */
    public void clearStep() {
        clearStage();
        withPrefix(StageGroup.SLOT_PREFIX).clear();
    }

    public SortedMap<String, String> deferred() {
        return withPrefix(DeferredChanges.SLOT_PREFIX);
    }

    public List<WaitingPart> waiting() throws IOException {
        return parse(slots.get(WAITING), WaitingPart[].class).map(List::of).orElse(List.of());
    }

    public void setWaiting(Head head, List<WaitingPart> parts) throws IOException {
        head.setWaitingRows(parts.stream().mapToLong(WaitingPart::rows).sum());
        if (parts.isEmpty()) {
            slots.remove(WAITING);
        } else {
            slots.put(WAITING, Json.write(parts));
        }
    }

    public void clearStage() {
        withPrefix(LanePosition.SLOT_PREFIX).clear();
        deferred().clear();
    }

    public void save(Head head) throws IOException {
        slots.put(Head.SLOT, Json.write(head));
        Map<String, String> added = new TreeMap<>();
        for (Map.Entry<String, String> slot : slots.entrySet()) {
            String before = stored.get(slot.getKey());
            if (before == null) {
                added.put(slot.getKey(), slot.getValue());
            } else if (!before.equals(slot.getValue())) {
                rows.update(slot.getKey(), slot.getValue());
            }
        }
        rows.insert(added);
        rows.delete(stored.keySet().stream()
                .filter(slot -> !slots.containsKey(slot))
                .collect(toList()));
    }

    private static <T> Optional<T> parse(@Nullable String json, Class<T> type) throws IOException {
        return json == null ? Optional.empty() : Optional.of(Json.read(json, type));
    }

    private SortedMap<String, String> withPrefix(String prefix) {
        return slots.subMap(prefix, prefix + Character.MAX_VALUE);
    }
}
