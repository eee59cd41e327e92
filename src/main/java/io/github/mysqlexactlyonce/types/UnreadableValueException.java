package io.github.mysqlexactlyonce.types;

import io.github.mysqlexactlyonce.source.decode.Field;

/** A value that its Flink type cannot hold. {@link Field} adds the table and the column. */
public final class UnreadableValueException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    UnreadableValueException(String reason) {
        super(reason);
    }
}
