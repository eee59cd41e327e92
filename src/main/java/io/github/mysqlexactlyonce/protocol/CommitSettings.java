package io.github.mysqlexactlyonce.protocol;

import java.time.Duration;
import org.apache.flink.annotation.Internal;

/** What the user and the job decide about committing. */
@Internal
public final class CommitSettings {
    final boolean allowReplay;
    final boolean checkpointed;
    final Duration retention;

    /** A job that is not {@code checkpointed} starts its input over when it restarts. */
    public CommitSettings(boolean allowReplay, boolean checkpointed, Duration retention) {
        this.allowReplay = allowReplay;
        this.checkpointed = checkpointed;
        this.retention = retention;
    }
}
