package io.github.mysqlexactlyonce.journal;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.version1.Version1Journal;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/** Which sink this is, and how far its output has come. It is what a checkpoint holds, and what MySQL is brought up to. */
@Internal
public final class SinkState {
    public static final StoredFormat<SinkState> FORMAT =
            new StoredFormat<>("The sink's state", SinkState.class, Version1Journal::state);

    private static final int MOST_ROOTS = 3;

    private final String sinkId;
    private final String table;
    private final BatchId batch;
    private final long clock;
    private final List<String> journalRoots;
    private final List<Manifest> manifests;

    /** {@code manifests} are those that MySQL may lack and no journal holds. */
    public SinkState(
            String sinkId,
            String table,
            BatchId batch,
            long clock,
            List<String> journalRoots,
            List<Manifest> manifests) {
        this.sinkId = sinkId;
        this.table = table;
        this.batch = batch;
        this.clock = clock;
        this.journalRoots = journalRoots;
        this.manifests = manifests;
    }

    public static SinkState ofNewSink(String sinkId) {
        return new SinkState(sinkId, "", BatchId.ROOT, 0, List.of(), List.of());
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

    /**
     * The milliseconds for which rows have flowed freely, by which waiting rows age. It stands while the job is down or
     * held back, since what they wait for cannot come then.
     */
    public long clock() {
        return clock;
    }

    /** Where the journal is, and where it was before. */
    public List<String> journalRoots() {
        return journalRoots;
    }

    public Optional<Manifest> manifest(BatchId id) {
        return manifests.stream().filter(manifest -> manifest.id().equals(id)).findFirst();
    }

    public SinkState at(BatchId newBatch) {
        return new SinkState(sinkId, table, newBatch, clock, journalRoots, manifests);
    }

    SinkState at(BatchId newBatch, long newClock, List<Manifest> newManifests) {
        return new SinkState(sinkId, table, newBatch, newClock, journalRoots, newManifests);
    }

    List<Manifest> manifests() {
        return manifests;
    }

    /** For a job that goes on from this state, with this table and journal. */
    public SinkState continuedIn(String newTable, List<String> newRoots) {
        List<String> roots = Stream.concat(newRoots.stream(), journalRoots.stream())
                .distinct()
                .limit(MOST_ROOTS)
                .collect(toList());
        return new SinkState(sinkId, newTable, batch, clock, roots, manifests);
    }
}
