package io.github.mysqlexactlyonce.journal;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Volume;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** What the applier tells its writers, and any later job that wonders whether this one is alive. */
@Internal
public final class Progress {
    static final StoredFormat<Progress> FORMAT = new StoredFormat<>("Progress", Progress.class, in -> Progress.CLOSED);

    public static final Progress CLOSED = new Progress(0, 0, false, List.of(), Change.UNCHECKED, null);

    private final long heartbeat;
    private final double workPerSecond;
    private final boolean isFull;
    private final List<Double> shares;
    private final long fingerprint;
    private final @Nullable String obstacle;

    /**
     * Describes the applier at one moment.
     *
     * @param workPerSecond the {@link Volume#work()} that all writers together may take; 0 for any amount
     * @param shares each writer's part of the last batch
     */
    public Progress(
            long heartbeat,
            double workPerSecond,
            boolean isFull,
            List<Double> shares,
            long fingerprint,
            @Nullable String obstacle) {
        this.obstacle = obstacle;
        this.heartbeat = heartbeat;
        this.workPerSecond = workPerSecond;
        this.isFull = isFull;
        this.shares = shares;
        this.fingerprint = fingerprint;
    }

    /** The failure that the applier is trying to get past. */
    public Optional<String> obstacle() {
        return Optional.ofNullable(obstacle);
    }

    /** The job's clock. It changes at least every second while the job has rows that MySQL lacks, and else every ten. It is 0 once the job has closed. */
    public long heartbeat() {
        return heartbeat;
    }

    /** The work that one writer may take each second; 0 for any amount. */
    public double workPerSecond(int writer, int writers) {
        return workPerSecond * Math.max(1.0 / writers, writer < shares.size() ? shares.get(writer) : 0);
    }

    /** Whether the backlog has reached {@code sink.journal.max-backlog}. */
    public boolean isFull() {
        return isFull;
    }

    /** Of the binding that the last rows were written with. */
    public long fingerprint() {
        return fingerprint;
    }
}
