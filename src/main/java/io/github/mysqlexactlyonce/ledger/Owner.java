package io.github.mysqlexactlyonce.ledger;

import com.fasterxml.jackson.annotation.JsonCreator;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** One attempt of one job to write a sink. Every transaction checks that the ledger names its own. */
@Internal
public final class Owner {
    private final String run;
    private final long restoredCheckpoint;
    private final int attempt;
    private final long startedAt;
    private final String jobName;
    private final String jobId;
    private final @Nullable String journal;

    /** {@code run} is the same for all attempts of one submitted job. The job's name and id are only for people. */
    public Owner(String run, long restoredCheckpoint, int attempt, long startedAt, String jobName, String jobId) {
        this(run, restoredCheckpoint, attempt, startedAt, jobName, jobId, null);
    }

    @JsonCreator
    private Owner(
            String run,
            long restoredCheckpoint,
            int attempt,
            long startedAt,
            String jobName,
            String jobId,
            @Nullable String journal) {
        this.journal = journal;
        this.run = run;
        this.restoredCheckpoint = restoredCheckpoint;
        this.attempt = attempt;
        this.startedAt = startedAt;
        this.jobName = jobName;
        this.jobId = jobId;
    }

    public String run() {
        return run;
    }

    /** Tells whoever reads the ledger where the journal is; an empty root says that there is none. */
    public Owner withJournal(String root) {
        return new Owner(run, restoredCheckpoint, attempt, startedAt, jobName, jobId, root);
    }

    /** Absent where the owner did not say. */
    public Optional<String> journal() {
        return Optional.ofNullable(journal);
    }

    public String jobName() {
        return jobName;
    }

    public String jobId() {
        return jobId;
    }

    public long startedAt() {
        return startedAt;
    }

    /** Equal only for the same attempt. */
    public String token() {
        return run + "/" + restoredCheckpoint + "/" + attempt + "/" + startedAt;
    }

    /** A new JobManager counts attempts from 0 again, and clocks can be off, so both must agree. */
    boolean isEarlierAttemptThan(Owner other) {
        boolean byCount = restoredCheckpoint == other.restoredCheckpoint
                ? attempt < other.attempt
                : restoredCheckpoint < other.restoredCheckpoint;
        return run.equals(other.run) && byCount && startedAt < other.startedAt;
    }

    @Override
    public String toString() {
        return "the job '" + jobName + "' (" + jobId + ")";
    }
}
