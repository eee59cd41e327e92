package io.github.mysqlexactlyonce.journal;

import io.github.mysqlexactlyonce.change.Change;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** What the committer tells the writers after a commit, so that they can pace themselves. */
public final class Progress {
    /** A shorter commit is mostly overhead, and says little about how fast MySQL is. */
    private static final double SHORTEST_MEASURE_SECONDS = 0.25;

    static final StoredFormat<Progress> FORMAT = new StoredFormat<>("Progress", Progress.class, in -> Progress.UNKNOWN);

    public static final Progress UNKNOWN = new Progress(0, Change.UNCHECKED, List.of(), List.of());

    private final double workPerSecond;
    private final long fingerprint;
    private final List<Volume> applied;
    private final List<Double> shares;

    private Progress(double workPerSecond, long fingerprint, List<Volume> applied, List<Double> shares) {
        this.workPerSecond = workPerSecond;
        this.fingerprint = fingerprint;
        this.applied = applied;
        this.shares = shares;
    }

    /** The progress once {@code batch} is applied too, which took {@code seconds}, or NaN if that says nothing. */
    public Progress after(Manifest batch, double seconds, long newFingerprint) {
        double work = (double) batch.volume().work();
        double measured = work / seconds;
        double rate = workPerSecond;
        if (seconds >= SHORTEST_MEASURE_SECONDS) {
            rate = workPerSecond == 0 ? measured : (workPerSecond + measured) / 2;
        } else if (workPerSecond > 0 && !Double.isNaN(seconds)) {
            rate = Math.max(workPerSecond, measured);
        }
        List<Volume> newApplied = new ArrayList<>(applied);
        List<Double> newShares = new ArrayList<>(Collections.nCopies(applied.size(), 0.0));
        for (Segment segment : batch.segments()) {
            int writer = segment.writer();
            while (newApplied.size() <= writer) {
                newApplied.add(Volume.NONE);
                newShares.add(0.0);
            }
            newApplied.set(writer, newApplied.get(writer).plus(segment.index().volume()));
            newShares.set(
                    writer, newShares.get(writer) + segment.index().volume().work() / work);
        }
        return new Progress(rate, newFingerprint, newApplied, newShares);
    }

    /** For other writers than those that this progress counts the rows of. */
    public Progress rateOnly() {
        return new Progress(workPerSecond, fingerprint, List.of(), List.of());
    }

    /** In units of {@link Volume#work()}; 0 until a commit has been long enough to tell. */
    public double workPerSecond() {
        return workPerSecond;
    }

    /** Of the binding that the last commit used. */
    public long fingerprint() {
        return fingerprint;
    }

    /** How much of what a writer has sealed is in MySQL. */
    public Volume applied(int writer) {
        return writer < applied.size() ? applied.get(writer) : Volume.NONE;
    }

    /** A writer's part of the last batch. */
    public double share(int writer) {
        return writer < shares.size() ? shares.get(writer) : 0;
    }
}
