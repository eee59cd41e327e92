package io.github.mysqlexactlyonce.ledger;

import java.io.IOException;
import org.apache.flink.annotation.Internal;

/** Going on would lose or repeat rows, and restarting the job would not change that. */
@Internal
public final class RefusalException extends IOException {
    private static final long serialVersionUID = 1L;

    public RefusalException(String message) {
        super(message);
    }
}
