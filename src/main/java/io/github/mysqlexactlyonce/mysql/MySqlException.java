package io.github.mysqlexactlyonce.mysql;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Objects;

/** A failure on the way to or inside MySQL, sorted into its {@link ErrorClass}. */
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

    /** Whether a unique or foreign key rejected a row. */
    public boolean isConflict() {
        return ErrorClass.isConflict(code);
    }

    /** Whether a foreign key rejected a row. */
    public boolean isForeignKeyConflict() {
        return ErrorClass.isForeignKeyConflict(code);
    }

    /** Whether a statement exceeds max_allowed_packet. */
    public boolean isTooLarge() {
        return code == PACKET_TOO_LARGE;
    }

    /** Whether the account lacks a right on a database, table or column. */
    public boolean isDenied() {
        return code == 1044 || code == 1142 || code == 1143;
    }

    /** Whether the same work may succeed later without a change to the job. */
    public boolean isTransient() {
        return errorClass != ErrorClass.BAD_ROW && errorClass != ErrorClass.FATAL;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
