package io.github.mysqlexactlyonce.journal;

import io.github.mysqlexactlyonce.change.MergeRules;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import java.util.List;
import java.util.Set;

/** Batches for tests that need no real table. */
public final class Batches {
    public static final TableName TABLE = new TableName("shop", "t");
    public static final RowLayout LAYOUT = new RowLayout(
            List.of("key", "offset"),
            List.of(RowLayout.FieldType.OTHER, RowLayout.FieldType.OTHER),
            List.of(0),
            new MergeRules(Set.of(), false, MergeRules.NO_VERSION));

    private Batches() {}

    public static Manifest of(List<Segment> segments, int lanes) {
        return of(Set.of(), new Part(TABLE, LAYOUT, "", lanes, segments));
    }

    public static Manifest of(Set<Manifest.Flag> flags, Part... parts) {
        return new Manifest(BatchId.ROOT, BatchId.ROOT, 0, 0, flags, List.of(parts));
    }

    /** The state of a new sink. */
    public static SinkState start(String sinkId, String... journalRoots) {
        return SinkState.ofNewSink(sinkId).continuedIn(TABLE.toString(), List.of(journalRoots));
    }
}
