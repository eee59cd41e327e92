package io.github.mysqlexactlyonce.ledger;

import org.jspecify.annotations.Nullable;

/** One attempt of one job to write a sink. Every transaction checks that the ledger names its own. */
public final class Owner {
    private final String run;
    private final long restoredCheckpoint;
    private final int attempt;
    private final long startedAt;

    /** {@code run} is the same for all attempts of one submitted job. */
    public Owner(String run, long restoredCheckpoint, int attempt, long startedAt) {
        this.run = run;
        this.restoredCheckpoint = restoredCheckpoint;
        this.attempt = attempt;
        this.startedAt = startedAt;
    }

    public String run() {
        return run;
    }

    /** A new JobManager counts attempts from 0 again, and clocks can be off, so both must agree. */
    boolean isEarlierAttemptThan(Owner other) {
        boolean byCount = restoredCheckpoint == other.restoredCheckpoint
                ? attempt < other.attempt
                : restoredCheckpoint < other.restoredCheckpoint;
        return run.equals(other.run) && byCount && startedAt < other.startedAt;
    }

    static Owner parse(String text) {
        String[] parts = text.split("/", -1);
        return new Owner(parts[0], Long.parseLong(parts[1]), Integer.parseInt(parts[2]), Long.parseLong(parts[3]));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Owner && toString().equals(other.toString());
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }

    @Override
    public String toString() {
        return run + "/" + restoredCheckpoint + "/" + attempt + "/" + startedAt;
    }
}
