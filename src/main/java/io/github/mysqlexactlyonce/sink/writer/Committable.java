package io.github.mysqlexactlyonce.sink.writer;

import io.github.mysqlexactlyonce.journal.Part;
import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.journal.StoredFormat;
import io.github.mysqlexactlyonce.version1.Version1Journal;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** What a writer hands to the sequencer at a checkpoint. */
@Internal
public final class Committable {
    public static final StoredFormat<Committable> FORMAT =
            new StoredFormat<>("A committable", Committable.class, Version1Journal::committable);

    private final List<Part> parts;
    private final boolean wasPaced;
    private final @Nullable SinkState version1;

    public Committable(List<Part> parts, boolean wasPaced, @Nullable SinkState version1) {
        this.parts = parts;
        this.wasPaced = wasPaced;
        this.version1 = version1;
    }

    public List<Part> parts() {
        return parts;
    }

    /** Whether the writer has held its input back since the last checkpoint. */
    public boolean wasPaced() {
        return wasPaced;
    }

    /** In a savepoint of version 1, Flink's committer holds the state that MySQL must be brought up to. */
    public Optional<SinkState> version1() {
        return Optional.ofNullable(version1);
    }
}
