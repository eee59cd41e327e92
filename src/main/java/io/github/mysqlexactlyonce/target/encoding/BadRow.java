package io.github.mysqlexactlyonce.target.encoding;

import java.io.IOException;
import org.apache.flink.annotation.Internal;

/** Why a change cannot be applied, and what the user can do. */
@Internal
public final class BadRow {
    private final String problem;
    private final String remedy;
    private final String remedyAfterCheckpoint;

    /** {@code problem} is whole sentences; {@code remedy} starts one. */
    public BadRow(String problem, String remedy) {
        this(problem, remedy, "change the table so that it fits");
    }

    private BadRow(String problem, String remedy, String remedyAfterCheckpoint) {
        this.problem = problem;
        this.remedy = remedy;
        this.remedyAfterCheckpoint = remedyAfterCheckpoint;
    }

    /** A row that no change to the table would help. */
    public static BadRow tooLarge(String problem) {
        return new BadRow(problem, "Raise max_allowed_packet", "raise max_allowed_packet");
    }

    public String problem() {
        return problem;
    }

    public IOException beforeItsCheckpoint() {
        return new IOException(problem + " Nothing is lost yet. " + remedy + ", or set 'sink.dead-letter-table'.");
    }

    /** By now the query has done its work, so changing it would not help. */
    public IOException afterItsCheckpoint() {
        return new IOException(
                problem + " Nothing is lost. To get past this row, " + remedyAfterCheckpoint + ", or set"
                        + " 'sink.dead-letter-table'; then restore the job from its last checkpoint, or run it again if it has none.");
    }
}
