package io.github.mysqlexactlyonce.mysql.error;

import com.mysql.cj.exceptions.SSLParamsException;
import com.mysql.cj.exceptions.UnableToConnectException;
import java.io.EOFException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.DateTimeException;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.ExceptionUtils;

/** What to do about an error. Every error from MySQL or the driver is sorted here. */
@Internal
public enum ErrorClass {
    /** The same work may succeed on the same server. */
    RETRY,
    /** The session is useless: its server is gone, unreachable or no longer the primary. */
    RECONNECT,
    /** The table is not what the statement took it for. */
    SCHEMA_CHANGED,
    /** MySQL will not take one of the rows. */
    BAD_ROW,
    FATAL;

    /** MySQL leaves the numbers from here on to its users. */
    private static final int FIRST_FREE_CODE = 5000;

    private static final Set<Integer> BUSY = Set.of(
            1020, // MariaDB: the row has changed since the snapshot
            1021, // disk full
            1040, // too many connections
            1041, // out of memory
            1114, // table full
            1135, // no thread for the connection
            1203, // max_user_connections
            1205, // lock wait time-out
            1213, // deadlock
            1226, // an account's resource limit
            1317, // query interrupted
            1412, // table rebuilt during the transaction
            1637, // too many concurrent transactions
            1969, // MariaDB: max_statement_time
            3024, // max_execution_time
            3101, // group replication conflict
            3989); // the database is read-only

    private static final Set<Integer> FROM_THE_ENGINE = Set.of(1030, 1180, 1181);
    private static final Pattern DEADLOCK_OR_NO_SAVEPOINT = Pattern.compile("\\b(149|153)\\b");

    private static final Set<Integer> GONE = Set.of(
            1053, // shutting down
            1290, // read_only
            1792, // read-only transaction
            1836, // read-only mode
            1927, // MariaDB: session killed
            2003, // MySQL Router has no server to route to
            3032, // offline_mode
            3100, // a replication hook refused the commit
            3169, // session killed
            4031, // wait_timeout
            4094, // group replication is changing its primary
            9001, // ProxySQL found no server in time
            9002); // ProxySQL could connect to none

    private static final Set<Integer> ALTERED = Set.of(
            1054, // unknown column
            1146, // no such table
            1176, // no such index
            1364, // a column has no default
            1906, // MariaDB: a column has become generated
            3105); // a column has become generated

    private static final Set<Integer> FOREIGN_KEY = Set.of(1216, 1217, 1451, 1452);

    private static final Set<Integer> CONFLICT = Set.of(
            1062, // duplicate key
            1242, // the guard against updating another key's row
            1586, // duplicate key
            1761, // a cascade would duplicate a key
            1762, // the same, in a child table
            3008); // cascade too deep

    /** Errors about a value whose SQL state does not say so. */
    private static final Set<Integer> BAD_VALUE = Set.of(
            1118, // row too large
            1139, // a regular expression is invalid
            1172, // a trigger finds more than one row
            1265, // data truncated
            1267, // a key that the column's character set cannot hold
            1270, // the same, with three operands
            1271, // the same, with more
            1300, // invalid character string
            1366, // incorrect value
            1525, // incorrect temporal value
            1526, // no partition for the value
            1644, // a trigger's SIGNAL
            3643, // wrong SRID
            3751, // too long for a functional index
            3819, // CHECK constraint
            3854, // cannot convert a string
            3988); // cannot convert a literal's collation

    /** Errors that the account, the table or the server would give any row, although their SQL state does not say so. */
    private static final Set<Integer> ANY_ROW = Set.of(
            1015, // cannot lock a file
            1016, // cannot open a file
            1024, // cannot read a file
            1026, // cannot write a file
            1030, // the storage engine failed
            1031, // the storage engine lacks a feature
            1034, // an index is corrupt
            1036, // the table is read-only
            1037, // out of memory
            1038, // out of sort memory
            1093, // the target of an update is in its FROM clause
            1136, // a trigger's statement has too few or too many values
            1175, // sql_safe_updates
            1180, // an error at a commit
            1194, // the table has crashed
            1206, // too many locks
            1241, // an operand has the wrong number of columns
            1288, // not updatable
            1356, // a view is invalid
            1436, // thread_stack is too small
            1442, // a trigger writes its own table
            1449, // a trigger's definer does not exist
            1471, // not insertable
            1598, // the binary log failed
            1665, // binlog_format
            1666, // the same
            1712, // an index is corrupt
            1785, // enforce_gtid_consistency
            1812, // a tablespace is missing
            1814, // a tablespace is discarded
            1877, // the table is corrupt
            1881, // innodb_force_recovery
            3098, // group replication refuses the table
            3170, // a memory limit
            4082, // connection_memory_limit
            9005, // ProxySQL has tied the session to other servers
            9006); // the same

    /** Galera's limits have no numbers of their own. */
    private static final Pattern GALERA_SIZE_LIMIT =
            Pattern.compile("wsrep_max_ws_\\w+ exceeded|Maximum writeset size exceeded");

    /** The classes of SQL state in which MySQL, its driver and ProxySQL report anything but a value. */
    private static final Set<String> OWN_STATES =
            Set.of("08", "0A", "21", "25", "28", "3D", "40", "41", "42", "70", "HY", "S0", "S1", "XA", "Y0");

    public static ErrorClass of(SQLException error) {
        int code = error.getErrorCode();
        String state = Objects.toString(error.getSQLState(), "");
        if (isAboutAValue(error)) {
            return BAD_ROW;
        }
        if (BUSY.contains(code) || wasRolledBackFromOutside(error)) {
            return RETRY;
        }
        if (GONE.contains(code) || hasLostItsCluster(error)) {
            return RECONNECT;
        }
        if (isRefusedForGood(error)) {
            return FATAL;
        }
        if (state.startsWith("08") || isSocketFailure(error)) {
            return RECONNECT;
        }
        if (ALTERED.contains(code)) {
            return SCHEMA_CHANGED;
        }
        if (CONFLICT.contains(code) || BAD_VALUE.contains(code)) {
            return BAD_ROW;
        }
        return error instanceof SQLTransientConnectionException ? RETRY : FATAL;
    }

    /** A group's member then passes on InnoDB's own numbers, for a deadlock and for a savepoint that is gone. */
    private static boolean wasRolledBackFromOutside(SQLException error) {
        return FROM_THE_ENGINE.contains(error.getErrorCode())
                && DEADLOCK_OR_NO_SAVEPOINT
                        .matcher(String.valueOf(error.getMessage()))
                        .find();
    }

    /** Galera has no number for a COMMIT on a node that has just been cut off. */
    private static boolean hasLostItsCluster(SQLException error) {
        return String.valueOf(error.getMessage()).contains("(provider status: ") && !isTransactionTooLarge(error);
    }

    /** A trigger may SIGNAL any number, even that of a deadlock, so the state decides. */
    private static boolean isAboutAValue(SQLException error) {
        String state = stateClass(error);
        return state.equals("22")
                || state.equals("23")
                || (error.getErrorCode() != 0 && !state.isEmpty() && !OWN_STATES.contains(state));
    }

    /**
     * For an error of a statement that writes rows. Functions, indexes and triggers have hundreds of ways to refuse a
     * value, so only what is known to strike any row is no bad row.
     */
    static boolean mayBeCausedByARow(SQLException error) {
        int code = error.getErrorCode();
        ErrorClass sorted = of(error);
        return sorted == BAD_ROW
                || (sorted == FATAL
                        && code != 0
                        && !ANY_ROW.contains(code)
                        && !isTransactionTooLarge(error)
                        && (code >= FIRST_FREE_CODE || Set.of("HY", "S1", "21").contains(stateClass(error))));
    }

    /** Whether a bad row clashes with other rows, and so may fit once they have changed. */
    static boolean isConflict(SQLException error) {
        return isForeignKeyConflict(error)
                || (CONFLICT.contains(error.getErrorCode())
                        && (stateClass(error).equals("23") || !isAboutAValue(error)));
    }

    static boolean isForeignKeyConflict(SQLException error) {
        return FOREIGN_KEY.contains(error.getErrorCode()) && stateClass(error).equals("23");
    }

    /** Whether the server limits the size of transactions. The same one would exceed that again. */
    public static boolean isTransactionTooLarge(SQLException error) {
        return "HY000".equals(error.getSQLState())
                && (ErrorCode.TRANSACTION_TOO_LARGE.matches(error)
                        || GALERA_SIZE_LIMIT
                                .matcher(String.valueOf(error.getMessage()))
                                .lookingAt());
    }

    private static String stateClass(SQLException error) {
        String state = Objects.toString(error.getSQLState(), "");
        return state.substring(0, Math.min(2, state.length()));
    }

    /** In the middle of a streamed result the driver reports these as general errors. */
    private static boolean isSocketFailure(SQLException error) {
        return Stream.of(EOFException.class, SocketException.class, SocketTimeoutException.class, SSLException.class)
                .anyMatch(type -> ExceptionUtils.findThrowable(error, type).isPresent());
    }

    /** The driver reports these as connection errors, but no retry can help. */
    private static boolean isRefusedForGood(SQLException error) {
        for (Throwable cause = error; cause != null; cause = cause.getCause()) {
            if (cause instanceof GeneralSecurityException
                    || cause instanceof UnableToConnectException
                    || cause instanceof SSLParamsException
                    || cause instanceof DateTimeException) {
                return true;
            }
        }
        return false;
    }
}
