package io.github.mysqlexactlyonce.mysql.error;

import java.sql.SQLException;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** The errors that some caller treats in a way of its own, each with the numbers that servers give it. */
@Internal
public enum ErrorCode {
    WRONG_PASSWORD(1045),
    /** The account lacks a right on a database, table or column. */
    DENIED(1044, 1142, 1143),
    /** A table, or its database, does not exist. */
    MISSING_TABLE(1146, 1049),
    /** A table cannot be truncated, since a foreign key refers to it. */
    REFERENCED_TABLE(1701),
    /** A table would have rows or columns wider than MySQL allows. */
    TOO_WIDE(1074, 1118),
    /** A column cannot have the default or the ON UPDATE clause that it was given. */
    UNFIT_DEFAULT(1067, 1101, 1294),
    NULL_REFUSED(1048),
    PACKET_TOO_LARGE(1153),
    /** The server or a proxy does not allow LOAD DATA LOCAL. */
    LOAD_DATA_REFUSED(1047, 1148, 3948, 4166),
    LOCK_TIMEOUT(1205),
    READ_ONLY(1290),
    GALERA_NODE_NOT_READY(1047),
    GROUP_CONFLICT(3101),
    REPLICATION_HOOK_FAILED(3100),
    /** A group's write set, or the binary log's cache, is full. */
    TRANSACTION_TOO_LARGE(3231, 1197);

    @SuppressWarnings("ImmutableEnumChecker") // List.of makes it so.
    final List<Integer> numbers;

    ErrorCode(Integer... numbers) {
        this.numbers = List.of(numbers);
    }

    /** An error with the number and the SQL state of another, in other words. */
    public static SQLException reworded(SQLException error, String message, @Nullable SQLException cause) {
        return new SQLException(message, error.getSQLState(), error.getErrorCode(), cause);
    }

    public boolean matches(SQLException error) {
        return numbers.contains(error.getErrorCode());
    }

    /** For a state that the connector has found, and that is to be treated as if the server had reported it. */
    public SQLException asError(String message, String sqlState, @Nullable SQLException cause) {
        return new SQLException(message, sqlState, numbers.get(0), cause);
    }
}
