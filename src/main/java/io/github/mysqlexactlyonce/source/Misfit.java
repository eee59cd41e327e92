package io.github.mysqlexactlyonce.source;

/** A value that its Flink type cannot hold. {@link Field} adds the table and the column. */
final class Misfit extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Misfit(String reason) {
        super(reason);
    }
}
