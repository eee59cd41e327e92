package io.github.mysqlexactlyonce.benchmark;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What one race runs, and who takes part. Counts are those at scale 1. */
final class Workload {
    final String name;
    final long rows;
    final List<Entrant> entrants = new ArrayList<>();
    final Map<String, String> settings =
            new HashMap<>(Map.of("execution.checkpointing.interval", "1 s", "pipeline.object-reuse", "true"));

    Program program = Program.INSERT;
    Shape shape = Shape.ORDERS;
    Changes changes;
    Changes peerChanges;
    String ourExtraColumns = "";
    int storedRowsPerRow;
    boolean batch;
    Duration roundTrip = Duration.ZERO;
    String bufferPool = Bench.LARGE_BUFFER_POOL;
    int lapsPerRound = 1;
    boolean isPinned;

    /** Other ways to do the same work, each with the part of its speed that ours aims for. */
    final Map<Workload, Double> yardsticks = new LinkedHashMap<>();

    Workload(String name, long rows) {
        this.name = name;
        this.rows = rows;
    }

    Workload runs(Program program) {
        this.program = program;
        return this;
    }

    Workload writes(Changes changes, Shape shape) {
        this.changes = changes;
        this.peerChanges = changes;
        this.shape = shape;
        return this;
    }

    /** The peer has no merge rules, so it is given changes from which the rule has already been worked out. */
    Workload givingPeer(Changes changes) {
        peerChanges = changes;
        return this;
    }

    Workload declaringForOurs(String column) {
        ourExtraColumns = ", " + column;
        return this;
    }

    /** The table starts with this many rows for each row of the workload. */
    Workload stored(int times) {
        storedRowsPerRow = times;
        return this;
    }

    Workload inBatchMode() {
        batch = true;
        settings.remove("execution.checkpointing.interval");
        return this;
    }

    Workload setting(String key, String value) {
        settings.put(key, value);
        return this;
    }

    Workload atParallelism1() {
        return setting("parallelism.default", "1");
    }

    /** The JVM gets one core and MySQL another. */
    Workload pinned() {
        isPinned = true;
        return this;
    }

    /** The other workload has one entrant, and must leave the same rows. */
    Workload beside(Workload other, double partOfItsSpeed) {
        yardsticks.put(other, partOfItsSpeed);
        return this;
    }

    Workload roundTrip(Duration added) {
        roundTrip = added;
        return this;
    }

    Workload bufferPool(String size) {
        bufferPool = size;
        return this;
    }

    Workload lapsPerRound(int laps) {
        lapsPerRound = laps;
        return this;
    }

    /** Enters ours with default options. A goal of 0 is none. */
    Workload goal(double timesThePeer) {
        return goal(timesThePeer, Map.of());
    }

    Workload goal(double timesThePeer, Map<String, String> options) {
        return and(Entrant.ours(name, timesThePeer, options));
    }

    Workload peerBatches(int... sizes) {
        for (int size : sizes) {
            and(Entrant.peerWithBatchesOf(size));
        }
        return this;
    }

    Workload and(Entrant entrant) {
        entrants.add(entrant);
        return this;
    }

    /** Scaled counts stay even, for two source subtasks, and at ten or more. */
    long rowsAt(double scale) {
        return rows <= 10 ? rows : Math.max(10, (long) (rows * scale) / 2 * 2);
    }
}
