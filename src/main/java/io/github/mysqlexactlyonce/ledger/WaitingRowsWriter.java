package io.github.mysqlexactlyonce.ledger;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.ChangeBuffer;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Sealer;
import io.github.mysqlexactlyonce.journal.Stage;
import java.io.IOException;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** Stores the changes that a stage leaves waiting. They count only once the ledger names them. */
@Internal
public final class WaitingRowsWriter {
    private static final int BUFFER_BYTES = 8 << 20;

    private final Stage stage;
    private final long step;
    private final Sealer sealer;
    private final ChangeBuffer buffer = new ChangeBuffer(() -> BUFFER_BYTES);

    public WaitingRowsWriter(Stage stage, @Nullable JournalFolder folder, long step) {
        this.stage = stage;
        this.step = step;
        this.sealer = Sealer.forWaitingRows(folder, step);
    }

    public void add(Change change) throws IOException {
        buffer.add(change);
        if (buffer.footprint() >= BUFFER_BYTES) {
            seal();
        }
    }

    /** Empty if nothing waits. */
    public Optional<WaitingPart> finish(long clock) throws IOException {
        seal();
        return Optional.of(sealer.handOver())
                .filter(segments -> !segments.isEmpty())
                .map(segments -> new WaitingPart(stage.partOf(segments), step, clock));
    }

    private void seal() throws IOException {
        sealer.seal(buffer, stage.isSorted(), Change.UNCHECKED);
    }
}
