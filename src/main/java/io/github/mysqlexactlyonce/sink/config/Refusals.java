package io.github.mysqlexactlyonce.sink.config;

import io.github.mysqlexactlyonce.ledger.RefusalException;
import java.io.IOException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** Failures after which Flink should not restart the job, since it would only fail again. */
@Internal
public final class Refusals {
    private Refusals() {}

    public static RuntimeException nonRecoverable(IOException reason) {
        return new SuppressRestartsException(reason);
    }

    public static RuntimeException nonRecoverable(String reason) {
        return nonRecoverable(new RefusalException(reason));
    }

    /** Returns the failure, unless it is a refusal. */
    public static IOException unlessNonRecoverable(IOException failure) {
        if (failure instanceof RefusalException) {
            throw nonRecoverable(failure);
        }
        return failure;
    }
}
