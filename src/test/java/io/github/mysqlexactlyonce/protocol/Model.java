package io.github.mysqlexactlyonce.protocol;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** The sink's promises, in terms of the input's offsets alone. */
final class Model {
    private final Scenario scenario;
    private final Map<Integer, int[]> offsetsByKey = new HashMap<>();
    private final BitSet completedCheckpoints = new BitSet();

    /** Whether a job has started from a state that was not the latest, so that changes may rightly come again. */
    boolean hasForked;

    /** Whether a failover went back further than the journal, past a job whose successor cannot know what it wrote. */
    boolean hasLostADeadJob;

    Model(Scenario scenario) {
        this.scenario = scenario;
        int[] keys = scenario.keys;
        IntStream.of(keys)
                .distinct()
                .forEach(key -> offsetsByKey.put(
                        key,
                        IntStream.range(0, keys.length)
                                .filter(offset -> keys[offset] == key)
                                .toArray()));
        completedCheckpoints.set(0);
    }

    static void require(boolean holds, String promise) {
        if (!holds) {
            throw new AssertionError("Broken: " + promise);
        }
    }

    /** Also a checkpoint that was aborted, once a later one has taken its rows along. */
    void completed(BitSet checkpointOffsets) {
        completedCheckpoints.or(checkpointOffsets);
    }

    /** Holds after every transaction. */
    void checkVisible(ServerState state) {
        if (hasLostADeadJob) {
            return;
        }
        int rows = 0;
        for (Map.Entry<Integer, int[]> entry : state.applied.entrySet()) {
            int[] found = entry.getValue();
            int[] wanted = offsetsByKey.get(entry.getKey());
            boolean mayRepeat = hasForked && (entry.getKey() >= 0 || scenario.allowReplay);
            require(
                    mayRepeat
                            || (found.length <= wanted.length
                                    && Arrays.equals(found, 0, found.length, wanted, 0, found.length)),
                    "each change is applied once, in its key's order");
            require(
                    found[found.length - 1] < completedCheckpoints.length() - 1,
                    "nothing is visible before its checkpoint is complete");
            rows += found.length;
        }
        require(
                !scenario.atomic || hasForked || completedCheckpoints.get(rows),
                "an atomic checkpoint is visible whole or not at all");
    }

    /** Holds for each row that is written. */
    void checkSchemaOf(int offset, ServerState state) {
        require(
                hasForked || hasLostADeadJob || state.schema == scenario.schemaChanges.previousSetBit(offset),
                "each row meets the schema of its place in the input");
    }

    /** Holds when a schema change is made, be it for the first time or not. */
    void checkPlaceOfChange(int offset, ServerState state) {
        BitSet present = present(state);
        require(
                offset < completedCheckpoints.length() - 1,
                "no schema change is made before its checkpoint is complete");
        require(
                hasForked || hasLostADeadJob || (present.cardinality() == offset && present.length() == offset),
                "a schema change is made after all earlier rows, and never after a later one");
    }

    /** Holds when a commit returns. */
    void checkHasAllBefore(int end, long waitingRows, ServerState state) {
        BitSet present = present(state);
        require(
                present.get(0, end).cardinality() + waitingRows >= end || hasLostADeadJob,
                "a commit returns only when the server has all its changes, but for those that wait");
    }

    /** Holds for the changes that the procedures show as unapplied, in the middle of a step. */
    void checkIsTheRest(BitSet shown, ServerState state) {
        BitSet all = present(state);
        require(!all.intersects(shown), "no applied change is shown as unapplied");
        all.or(shown);
        require(all.cardinality() == all.length(), "each change of a step is applied or shown");
    }

    private static BitSet present(ServerState state) {
        BitSet present = new BitSet();
        state.applied.values().forEach(offsets -> IntStream.of(offsets).forEach(present::set));
        return present;
    }

    /** Holds when the input has ended, whatever was replayed. */
    void checkConverged(ServerState state) {
        offsetsByKey.forEach((key, wanted) -> {
            int[] found = state.offsets(key);
            require(
                    hasLostADeadJob || (found.length > 0 && found[found.length - 1] == wanted[wanted.length - 1]),
                    "each key ends with its last change");
        });
    }
}
