package io.github.mysqlexactlyonce.change.encoding;

import java.io.IOException;

/** Why a change cannot be applied, and what the user can do. */
public final class BadRow {
    private final String problem;
    private final String remedy;

    /** {@code problem} is whole sentences; {@code remedy} starts one. */
    public BadRow(String problem, String remedy) {
        this.problem = problem;
        this.remedy = remedy;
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
                problem + " Nothing is lost. To get past this row, change the table so that it fits, or set"
                        + " 'sink.dead-letter-table'; then restore the job from its last checkpoint, or run it again if it has none.");
    }
}
