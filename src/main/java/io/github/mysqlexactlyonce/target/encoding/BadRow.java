package io.github.mysqlexactlyonce.target.encoding;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.mysql.error.ErrorCode;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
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

    /** A change that MySQL has refused on its own. No change to the table helps one that is too large. */
    public static BadRow refused(Binding binding, Change change, MySqlException refusal) {
        String problem = String.format(
                "MySQL refuses %s in %s: %s.",
                binding.layout().identify(change), binding.table().name(), refusal.getMessage());
        return refusal.is(ErrorCode.PACKET_TOO_LARGE)
                ? new BadRow(problem, "Raise max_allowed_packet", "raise max_allowed_packet")
                : new BadRow(problem, "Change the table or the query");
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
