package io.github.mysqlexactlyonce.mysql;

import com.mysql.cj.exceptions.SSLParamsException;
import com.mysql.cj.exceptions.UnableToConnectException;
import java.io.EOFException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.apache.flink.util.ExceptionUtils;

/** What to do about an error. Every error from MySQL or the driver is sorted here. */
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

    private static final Set<Integer> BUSY = Set.of(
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
            3024, // max_execution_time
            3101); // group replication conflict

    private static final Set<Integer> GONE = Set.of(
            1053, // shutting down
            1290, // read_only
            1792, // read-only transaction
            1836, // read-only mode
            3032, // offline_mode
            3100, // a replication hook refused the commit
            3169, // session killed
            4031, // wait_timeout
            9001); // ProxySQL found no server

    private static final Set<Integer> ALTERED = Set.of(
            1054, // unknown column
            1146, // no such table
            1176, // no such index
            1364, // a column has no default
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

    public static ErrorClass of(SQLException error) {
        int code = error.getErrorCode();
        String state = Objects.toString(error.getSQLState(), "");
        if (BUSY.contains(code)) {
            return RETRY;
        }
        if (GONE.contains(code)) {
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
        if (isConflict(code) || BAD_VALUE.contains(code) || state.startsWith("22") || state.startsWith("23")) {
            return BAD_ROW;
        }
        return error instanceof SQLTransientConnectionException ? RETRY : FATAL;
    }

    /** Whether a bad row clashes with other rows, and so may fit once they have changed. */
    static boolean isConflict(int code) {
        return CONFLICT.contains(code) || isForeignKeyConflict(code);
    }

    static boolean isForeignKeyConflict(int code) {
        return FOREIGN_KEY.contains(code);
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
                    || cause instanceof SSLParamsException) {
                return true;
            }
        }
        return false;
    }
}
