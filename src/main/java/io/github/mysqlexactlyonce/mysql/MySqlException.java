package io.github.mysqlexactlyonce.mysql;

import io.github.mysqlexactlyonce.mysql.topology.TransactionSize;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.function.SupplierWithException;

/** A failure on the way to or inside MySQL, sorted into its {@link ErrorClass}. */
@Internal
public final class MySqlException extends IOException {
    private static final long serialVersionUID = 1L;

    private static final int PACKET_TOO_LARGE = 1153;

    private final ErrorClass errorClass;
    private final int code;

    public MySqlException(SQLException cause) {
        this(Objects.toString(cause.getMessage(), cause.toString()), cause);
    }

    public MySqlException(String message, SQLException cause) {
        super(message, cause);
        this.errorClass = ErrorClass.of(cause);
        this.code = cause.getErrorCode();
    }

    /** For what the connector finds out by itself. */
    public MySqlException(ErrorClass errorClass, String message) {
        this(errorClass, 0, message);
    }

    private MySqlException(ErrorClass errorClass, int code, String message) {
        super(message);
        this.errorClass = errorClass;
        this.code = code;
    }

    /** For a row that fits into no statement. MySQL would close the connection instead of saying so. */
    public static MySqlException rowTooLarge(int statementBytes, int maxPacketBytes) {
        return new MySqlException(
                ErrorClass.BAD_ROW,
                PACKET_TOO_LARGE,
                String.format(
                        "its statement takes %d bytes, but max_allowed_packet is %d", statementBytes, maxPacketBytes));
    }

    public ErrorClass errorClass() {
        return errorClass;
    }

    /** MySQL's error number, or 0. */
    public int code() {
        return code;
    }

    /** Whether a statement that writes rows may succeed without one of them. */
    public boolean mayBeCausedByARow() {
        return errorClass == ErrorClass.BAD_ROW || causeIs(ErrorClass::mayBeCausedByARow);
    }

    /** Whether a unique or foreign key rejected a row. */
    public boolean isConflict() {
        return causeIs(ErrorClass::isConflict);
    }

    /** Whether a foreign key rejected a row. */
    public boolean isForeignKeyConflict() {
        return causeIs(ErrorClass::isForeignKeyConflict);
    }

    /** Whether a statement exceeds max_allowed_packet. */
    public boolean isTooLarge() {
        return code == PACKET_TOO_LARGE;
    }

    /** Whether the server limits the size of transactions, and a smaller one may pass. */
    public boolean isTransactionTooLarge() {
        return causeIs(TransactionSize::isExceeded);
    }

    /** Whether a table would have rows or columns wider than MySQL allows. */
    public boolean isTooWide() {
        return code == 1074 || code == 1118;
    }

    /** Whether a column that takes no NULL was given one. */
    public boolean isNullRefused() {
        return code == 1048;
    }

    /** Whether a column cannot have the default or the ON UPDATE clause that it was given. */
    public boolean isUnfitDefault() {
        return code == 1067 || code == 1101 || code == 1294;
    }

    /** Whether a table, or its database, does not exist. */
    public boolean isMissingTable() {
        return code == 1146 || code == 1049;
    }

    /** Whether a table cannot be truncated because a foreign key refers to it. */
    public boolean isReferencedTable() {
        return code == 1701;
    }

    /** Whether the server or a proxy does not allow LOAD DATA LOCAL. */
    public boolean isLoadDataRefused() {
        return code == 1047 || code == 1148 || code == 3948 || code == 4166;
    }

    /** Whether the account lacks a right on a database, table or column. */
    public boolean isDenied() {
        return code == 1044 || code == 1142 || code == 1143;
    }

    /** A lacking right as a final failure that gives the remedy. Any other failure stays as it is. */
    public MySqlException ifDenied(String situation, SupplierWithException<String, MySqlException> remedy)
            throws MySqlException {
        return isDenied()
                ? new MySqlException(ErrorClass.FATAL, situation + ": " + getMessage() + ". " + remedy.get())
                : this;
    }

    /** Whether the same work may succeed later without a change to the job. */
    public boolean isTransient() {
        return errorClass != ErrorClass.BAD_ROW && errorClass != ErrorClass.FATAL;
    }

    private boolean causeIs(Predicate<SQLException> test) {
        return getCause() instanceof SQLException && test.test((SQLException) getCause());
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
