package io.github.mysqlexactlyonce.benchmark;

import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.util.Map;

/** One connector with one set of options. */
final class Entrant {
    static final String PEER_BATCH_SIZE = "sink.buffer-flush.max-rows";

    /** For ours, the name of its line in the results. For the peer, its settings. */
    final String label;

    final boolean isPeer;

    /** The speed that ours aims for, as a multiple of the best peer's. */
    final double goal;

    /** Whether the server has {@code local_infile}, which MySQL's default is not to have. */
    final boolean hasLocalInfile;

    private final Map<String, String> options;

    private Entrant(String label, boolean isPeer, double goal, Map<String, String> options, boolean hasLocalInfile) {
        this.label = label;
        this.isPeer = isPeer;
        this.goal = goal;
        this.options = options;
        this.hasLocalInfile = hasLocalInfile;
    }

    static Entrant ours(String label, double goal, Map<String, String> options) {
        return new Entrant(label, false, goal, options, false);
    }

    static Entrant oursWithLoadData(String label, double goal) {
        return new Entrant(label, false, goal, Map.of(), true);
    }

    static Entrant peer(String label, Map<String, String> options) {
        return new Entrant(label, true, 0, options, false);
    }

    static Entrant peerWithBatchesOf(int rows) {
        return peer("batch " + rows, Map.of(PEER_BATCH_SIZE, String.valueOf(rows)));
    }

    /** The options of table {@code t}, reached through the given port. */
    Map<String, String> options(TestDatabase db, int port) {
        Map<String, String> all = db.options("t");
        if (isPeer) {
            all.put("connector", "jdbc");
            all.put("driver", "com.mysql.cj.jdbc.Driver");
        }
        all.put("url", db.url(port) + (isPeer ? "&rewriteBatchedStatements=true&useLocalSessionState=true" : ""));
        all.putAll(options);
        return all;
    }

    @Override
    public String toString() {
        return (isPeer ? "jdbc, " : "ours, ") + label;
    }
}
