package io.github.mysqlexactlyonce.journal;

import io.github.mysqlexactlyonce.change.RowLayout;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gives a sink's batches their identity, and chains each to the one before. */
public final class BatchMaker {
    private final String branch;
    private final @Nullable JournalFolder folder;
    private final RowLayout layout;

    private Committable position;

    /** Goes on from a restored position, or from a new sink's root. */
    public BatchMaker(String run, Committable start, @Nullable JournalFolder folder, RowLayout layout)
            throws IOException {
        this.branch = BatchId.newBranch(run);
        this.position = start;
        this.folder = folder;
        this.layout = layout;

        if (folder != null) {
            folder.label(start.sinkId());
        }
    }

    /** The state to keep in a checkpoint. */
    public Committable position() {
        return position;
    }

    /** When this returns, the batch is in the journal. */
    public Committable next(List<Segment> segments, int lanes, Set<Manifest.Flag> flags) throws IOException {
        // The last batch counts even if it is empty: only it tells later jobs that this one's folder may go.
        if (segments.isEmpty() && !flags.contains(Manifest.Flag.LAST) && !flags.contains(Manifest.Flag.OVERWRITE)) {
            return position;
        }
        BatchId id = new BatchId(position.batch().sequence() + 1, branch, folder == null ? "" : folder.path());
        Manifest manifest = new Manifest(id, position.batch(), layout, lanes, flags, segments);

        if (folder != null) {
            folder.store(manifest);
        }
        position = new Committable(position.sinkId(), id);
        return new Committable(position.sinkId(), manifest);
    }
}
