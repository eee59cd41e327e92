package io.github.mysqlexactlyonce.journal;

import java.io.IOException;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** Something that the sink stored cannot be written or read back. */
@Internal
public final class JournalException extends IOException {
    private static final long serialVersionUID = 1L;

    private static final String REMEDY =
            " MySQL lacks its rows, so the job stops rather than skip them. Put the file back,"
                    + " or start from an earlier savepoint with 'sink.allow-replay', or without state.";

    public JournalException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    static JournalException damaged(String what, @Nullable Throwable cause) {
        return new JournalException(what + " is damaged." + REMEDY, cause);
    }

    static JournalException missing(String what) {
        return new JournalException(what + " is missing." + REMEDY, null);
    }

    static JournalException cannotWrite(String file, Throwable cause) {
        return new JournalException(
                "Cannot write the journal file " + file + ": " + cause.getMessage() + ". Nothing is lost. Make room or"
                        + " grant access there, shorten 'sink.journal.retention', or move 'sink.journal.dir'.",
                cause);
    }
}
