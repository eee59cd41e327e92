package io.github.mysqlexactlyonce.journal;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** Gives a sink's batches their identity, and chains each to the one before. */
@Internal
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

    /** Makes a checkpoint's batch, unless it has nothing to say. When this returns, the batch is in the journal. */
    public Optional<Manifest> next(long checkpoint, long elapsedMillis, List<Part> parts, Set<Manifest.Flag> flags)
            throws IOException {
        long clock = state.clock() + elapsedMillis;
        // The last batch counts even if it is empty: only it tells later jobs that this one's folder may go.
        if (parts.isEmpty() && !flags.contains(Manifest.Flag.LAST)) {
            state = state.at(state.batch(), clock, state.manifests());
            return Optional.empty();
        }
        BatchId id = new BatchId(state.batch().sequence() + 1, branch, folder == null ? "" : folder.path());
        Manifest manifest = new Manifest(id, state.batch(), checkpoint, clock, flags, parts);
        List<Manifest> carried = new ArrayList<>(state.manifests());
        if (folder == null) {
            carried.add(manifest);
        } else {
            folder.journal().write(id.manifestFile(), true, Manifest.FORMAT.serialize(manifest));
        }
        state = state.at(id, clock, carried);
        return Optional.of(manifest);
    }

    /** Lets the state drop the manifests that MySQL has. */
    public void applied(BatchId batch) {
        List<Manifest> carried = new ArrayList<>(state.manifests());
        carried.removeIf(manifest -> manifest.id().sequence() <= batch.sequence()
                && state.manifest(batch).isPresent());
        state = state.at(state.batch(), state.clock(), carried);
    }
}
