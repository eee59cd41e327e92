package io.github.mysqlexactlyonce.journal;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gives a sink's batches their identity, and chains each to the one before. */
public final class BatchMaker {
    private final String branch;
    private final @Nullable JournalFolder folder;
    private SinkState state;

    /** Goes on from a restored state, or from a new sink's root. */
    public BatchMaker(String run, SinkState start, @Nullable JournalFolder folder) throws IOException {
        this.branch = BatchId.newBranch(run);
        this.state = start;
        this.folder = folder;
        if (folder != null) {
            folder.label(start.sinkId());
        }
    }

    public SinkState state() {
        return state;
    }

    /** When this returns, the batch is in the journal. The result carries its manifest, if there was anything to say. */
    public SinkState next(List<Part> parts, Set<Manifest.Flag> flags) throws IOException {
        // The last batch counts even if it is empty: only it tells later jobs that this one's folder may go.
        if (parts.isEmpty() && !flags.contains(Manifest.Flag.LAST)) {
            return state;
        }
        BatchId id = new BatchId(state.batch().sequence() + 1, branch, folder == null ? "" : folder.path());
        Manifest manifest = new Manifest(id, state.batch(), flags, parts);
        if (folder != null) {
            folder.journal().write(id.manifestFile(), true, Manifest.FORMAT.serialize(manifest));
        }
        state = state.at(id, List.of());
        return state.at(id, List.of(manifest));
    }
}
