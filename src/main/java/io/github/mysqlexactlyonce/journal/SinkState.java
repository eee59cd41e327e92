package io.github.mysqlexactlyonce.journal;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.version1.Version1Journal;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Which sink this is, and how far its output has come. It is what a checkpoint holds, and what MySQL is brought up to. */
public final class SinkState {
    public static final StoredFormat<SinkState> FORMAT =
            new StoredFormat<>("The sink's state", SinkState.class, Version1Journal::state);

    private static final int MOST_ROOTS = 3;

    private final String sinkId;
    private final String table;
    private final BatchId batch;
    private final List<String> journalRoots;
    private final List<Manifest> manifests;

    /** {@code manifests} are those that a reader could not load, or need not load, from the journal. */
    public SinkState(String sinkId, String table, BatchId batch, List<String> journalRoots, List<Manifest> manifests) {
        this.sinkId = sinkId;
        this.table = table;
        this.batch = batch;
        this.journalRoots = journalRoots;
        this.manifests = manifests;
    }

    /** Names the sink in the ledger, across restarts and savepoints. */
    public String sinkId() {
        return sinkId;
    }

    /** As {@code database.table}. Empty in state of version 1, which did not say. */
    public String table() {
        return table;
    }

    public BatchId batch() {
        return batch;
    }

    /** Where the journal is, and where it was before. */
    public List<String> journalRoots() {
        return journalRoots;
    }

    public Optional<Manifest> manifest(BatchId id) {
        return manifests.stream().filter(manifest -> manifest.id().equals(id)).findFirst();
    }

    public SinkState at(BatchId newBatch, List<Manifest> newManifests) {
        return new SinkState(sinkId, table, newBatch, journalRoots, newManifests);
    }

    /** For a job that goes on from this state, with this table and journal. */
    public SinkState continuedIn(TableName newTable, List<String> newRoots) {
        List<String> roots = Stream.concat(newRoots.stream(), journalRoots.stream())
                .distinct()
                .limit(MOST_ROOTS)
                .collect(toList());
        return new SinkState(sinkId, newTable.toString(), batch, roots, manifests);
    }
}
