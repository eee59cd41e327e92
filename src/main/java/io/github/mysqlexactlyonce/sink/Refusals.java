package io.github.mysqlexactlyonce.sink;

import io.github.mysqlexactlyonce.apply.protocol.RefusalException;
import java.io.IOException;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** Failures after which Flink should not restart the job, since it would only fail again. */
final class Refusals {
    private Refusals() {}

    static RuntimeException forGood(IOException reason) {
        return new SuppressRestartsException(reason);
    }

    /** Returns the failure, unless it is a refusal. */
    static IOException unlessForGood(IOException failure) {
        if (failure instanceof RefusalException) {
            throw forGood(failure);
        }
        return failure;
    }
}
