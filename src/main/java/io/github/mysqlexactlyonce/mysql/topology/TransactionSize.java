package io.github.mysqlexactlyonce.mysql.topology;

import io.github.mysqlexactlyonce.mysql.Retry;
import io.github.mysqlexactlyonce.mysql.Sql;
import java.io.InterruptedIOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;

/** The limits that a server sets on a transaction's size. The same transaction would exceed them again. */
@Internal
public final class TransactionSize {
    private static final int BINLOG_CACHE_FULL = 1197;
    private static final int HOOK_FAILED = 3100;
    private static final int WRITE_SET_TOO_LARGE = 3231;

    /** Galera's have no numbers of their own. */
    private static final Pattern GALERA_LIMIT =
            Pattern.compile("wsrep_max_ws_\\w+ exceeded|Maximum writeset size exceeded");

    /** A member that is leaving its group is read-only well within this time. */
    private static final long MILLIS_TO_LEAVE_A_GROUP = 1_000;

    private TransactionSize() {}

    public static boolean isExceeded(SQLException error) {
        return "HY000".equals(error.getSQLState())
                && (error.getErrorCode() == BINLOG_CACHE_FULL
                        || error.getErrorCode() == WRITE_SET_TOO_LARGE
                        || GALERA_LIMIT
                                .matcher(String.valueOf(error.getMessage()))
                                .lookingAt());
    }

    /**
     * Group Replication refuses a COMMIT with one error for a transaction's size and for a member that is leaving. If
     * the member stays writable, this returns an error for which {@link #isExceeded} holds.
     */
    public static SQLException clarify(SQLException ofCommit, Statement statement) {
        if (ofCommit.getErrorCode() != HOOK_FAILED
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
                        ? new SQLException(
                                "group_replication_transaction_size_limit is " + limit.getLong(1) + " bytes",
                                "HY000",
                                WRITE_SET_TOO_LARGE,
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
