package io.github.mysqlexactlyonce.mysql.topology;

import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.ErrorCode;
import io.github.mysqlexactlyonce.mysql.error.Retry;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.io.InterruptedIOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.apache.flink.annotation.Internal;

/** The limits that a server sets on a transaction's size. The same transaction would exceed them again. */
@Internal
public final class TransactionSize {
    /** A member that is leaving its group is read-only well within this time. */
    private static final long MILLIS_TO_LEAVE_A_GROUP = 1_000;

    private TransactionSize() {}

    /**
     * Group Replication refuses a COMMIT with one error for a transaction's size and for a member that is leaving. If
     * the member stays writable, this returns an error for which {@link ErrorClass#isTransactionTooLarge} holds.
     */
    public static SQLException clarify(SQLException ofCommit, Statement statement) {
        if (!ErrorCode.REPLICATION_HOOK_FAILED.matches(ofCommit)
                || !String.valueOf(ofCommit.getMessage()).contains("before_commit")) {
            return ofCommit;
        }
        try {
            Topology.requireWritable(statement);
            Retry.pause(MILLIS_TO_LEAVE_A_GROUP);
            Topology.requireWritable(statement);
            try (ResultSet limit =
                    statement.executeQuery("SELECT @@group_replication_transaction_size_limit" + Sql.ON_THE_PRIMARY)) {
                return limit.next() && limit.getLong(1) > 0
                        ? ErrorCode.TRANSACTION_TOO_LARGE.asError(
                                "group_replication_transaction_size_limit is " + limit.getLong(1) + " bytes",
                                "HY000",
                                ofCommit)
                        : ofCommit;
            }
        } catch (SQLException | InterruptedIOException notForItsSize) {
            return ofCommit;
        }
    }

    public static String explain(SQLException exceeded, String table) {
        return String.format(
                "A transaction on %s is larger than the server allows: %s. Nothing is lost. Raise that limit. The sink cannot divide a"
                        + " checkpoint with 'sink.atomic-checkpoints', an INSERT OVERWRITE, a batch DELETE, the rows that clash with others, or one row with its cascades."
                        + " At least once, lower 'sink.buffer-flush.max-rows'.",
                table, exceeded.getMessage());
    }
}
