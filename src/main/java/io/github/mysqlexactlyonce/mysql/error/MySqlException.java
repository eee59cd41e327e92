package io.github.mysqlexactlyonce.mysql.error;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.function.SupplierWithException;

/** A failure on the way to or inside MySQL, sorted into its {@link ErrorClass}. */
@Internal
public final class MySqlException extends IOException {
    private static final long serialVersionUID = 1L;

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
                ErrorCode.PACKET_TOO_LARGE.numbers.get(0),
                String.format(
                        "its statement takes %d bytes, but max_allowed_packet is %d", statementBytes, maxPacketBytes));
    }

    public ErrorClass errorClass() {
        return errorClass;
    }

    /** Whether it is any of these errors. */
    public boolean is(ErrorCode... errors) {
        return Stream.of(errors).anyMatch(error -> error.numbers.contains(code));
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

    /** Whether the server limits the size of transactions, and a smaller one may pass. */
    public boolean isTransactionTooLarge() {
        return causeIs(ErrorClass::isTransactionTooLarge);
    }

    /** A lacking right as a final failure that gives the remedy. Any other failure stays as it is. */
    public MySqlException ifDenied(String situation, SupplierWithException<String, MySqlException> remedy)
            throws MySqlException {
        return is(ErrorCode.DENIED)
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
