package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.protocol.SimulatedAttempt.Snapshot;

/** One submission of the job: what its JobManager knows. */
final class SimulatedJob {
    final String run;
    final String sinkId;
    private final Simulation world;
    private int attempts;
    private long lastCheckpointId;

    Snapshot latest;

    /** Null once the job is cancelled, or has failed for good. */
    SimulatedAttempt current;

    SimulatedJob(Simulation world, String run, Snapshot start) {
        this.world = world;
        this.run = run;
        this.sinkId = start.state.sinkId();
        this.latest = start;
        this.lastCheckpointId = start.id;
        restart();
    }

    /** Each attempt has its own parallelism and transaction size. */
    void restart() {
        current = new SimulatedAttempt(world, this, attempts++, latest);
    }

    long nextCheckpointId() {
        return ++lastCheckpointId;
    }

    void complete(Snapshot checkpoint) {
        world.model.completed(checkpoint.barrierOffsets);
        // Without checkpoints a restart starts over.
        if (world.scenario.checkpointed) {
            latest = checkpoint;
        }
    }
}
