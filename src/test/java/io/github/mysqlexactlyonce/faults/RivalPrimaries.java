package io.github.mysqlexactlyonce.faults;

import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TcpProxy;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.sql.Connection;
import java.util.List;

/** Moves a running sink from one writable member to the next, each time to one that lacks its last commits. */
final class RivalPrimaries {
    private RivalPrimaries() {}

    /** The job writes through the proxy, and is not started yet. */
    static void alternateUnderLoad(SinkJob job, TestDatabase db, TcpProxy proxy, List<MySqlServer> members)
            throws Exception {
        proxy.switchTo(members.get(0).port());
        job.checkpointingByItself().start();
        try (Load load = new Load(job)) {
            load.awaitRowsIn(db);
            alternate(job, db, proxy, members);
        }
        for (MySqlServer member : members) {
            job.await(() -> db.on(member).number("SELECT COUNT(DISTINCT id) FROM t")
                    >= job.feed().size());
            FaultCase.assertEachOnce(db.on(member), job.feed().size());
        }
    }

    private static void alternate(SinkJob job, TestDatabase db, TcpProxy proxy, List<MySqlServer> members)
            throws Exception {
        for (int round = 1; round <= 2 * members.size(); round++) {
            MySqlServer next = members.get(round % members.size());
            TestDatabase current = db.on(members.get((round - 1) % members.size()));
            // The member's applier waits for this lock, and so falls behind.
            Connection lock = Sessions.holding(db.on(next), "FLUSH TABLES WITH READ LOCK");
            try (lock) {
                long before = current.number("SELECT COUNT(*) FROM t");
                job.await(() -> current.number("SELECT COUNT(*) FROM t") > before);
                proxy.switchTo(next.port());
                int lost = proxy.lostReplies();
                proxy.loseNextReplyTo("COMMIT");
                job.await(() -> proxy.lostReplies() > lost);
                proxy.cutConnections();
                job.await(() -> !Sessions.of(db.on(next)).isEmpty());
            }
            long sent = job.feed().size();
            job.await(() -> db.on(next).number("SELECT COUNT(*) FROM t") > sent);
        }
    }
}
