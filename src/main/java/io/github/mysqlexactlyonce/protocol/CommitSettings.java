package io.github.mysqlexactlyonce.protocol;

import java.time.Duration;

/** What the user and the job decide about committing. */
public final class CommitSettings {
    /** Long enough to spread a commit's fsync thin, short enough that an ALTER hardly waits. */
    public static final int TRANSACTION_CHANGES = 20_000;

    static final long TRANSACTION_BYTES = 3 << 20;

    final boolean allowReplay;
    final boolean checkpointed;
    final Duration retention;
    final int transactionChanges;

    /** A job that is not {@code checkpointed} starts its input over when it restarts. */
    public CommitSettings(boolean allowReplay, boolean checkpointed, Duration retention, int transactionChanges) {
        this.allowReplay = allowReplay;
        this.checkpointed = checkpointed;
        this.retention = retention;
        this.transactionChanges = transactionChanges;
    }
}
