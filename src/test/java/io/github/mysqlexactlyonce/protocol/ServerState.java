package io.github.mysqlexactlyonce.protocol;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** What a simulated MySQL holds after one transaction. It links to the state before, to which a replica may fall back. */
final class ServerState {
    private static final int[] NONE = {};

    final ServerState before;
    final long time;
    /** By the sink's id, a space and the slot's name. */
    final TreeMap<String, String> slots = new TreeMap<>();

    /** In place of a table: for each key, the input's offsets in the order in which they were applied. */
    final Map<Integer, int[]> applied = new HashMap<>();

    /** The offset of the last schema change that was made. */
    int schema = -1;

    /** The model's own record of who has locked the ledger last, and of the jobs that have lost it. */
    SimulatedAttempt owner;

    final Set<SimulatedJob> superseded = new HashSet<>();

    ServerState(ServerState before, long time) {
        this.before = before;
        this.time = time;
        if (before != null) {
            slots.putAll(before.slots);
            applied.putAll(before.applied);
            superseded.addAll(before.superseded);
            owner = before.owner;
            schema = before.schema;
        }
    }

    long sinks() {
        return slots.keySet().stream().filter(slot -> slot.endsWith(" head")).count();
    }

    int[] offsets(int key) {
        return applied.getOrDefault(key, NONE);
    }

    void add(int key, int[] offsets) {
        int[] all = Arrays.copyOf(offsets(key), offsets(key).length + offsets.length);
        System.arraycopy(offsets, 0, all, all.length - offsets.length, offsets.length);
        applied.put(key, all);
    }
}
