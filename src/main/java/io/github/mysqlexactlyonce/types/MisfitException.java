package io.github.mysqlexactlyonce.types;

import org.apache.flink.annotation.Internal;

/** A value that its Flink type cannot hold. Whoever catches it adds the table and the column. */
@Internal
public final class MisfitException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    MisfitException(Misfit misfit) {
        this(misfit.reason());
    }

    /** For what can only go wrong in reading. */
    MisfitException(String reason) {
        super(reason);
    }

    MisfitException(String reason, Exception cause) {
        super(reason, cause);
    }
}
