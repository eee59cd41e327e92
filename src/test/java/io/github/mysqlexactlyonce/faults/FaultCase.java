package io.github.mysqlexactlyonce.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TcpProxy;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a database, a job that is not started yet, and a view of the log. */
abstract class FaultCase {
    static final String KEYLESS = "CREATE TABLE t (id INT, v VARCHAR(1000))";
    static final String KEYED = "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20))";

    /** Nothing listens here. */
    static final int CLOSED_PORT = 0;

    TestDatabase db;
    SinkJob job;
    LogWatch log;
    TcpProxy proxy;

    MySqlServer server() {
        return MySqlServer.shared();
    }

    @BeforeEach
    void open() throws IOException {
        log = new LogWatch();
        db = server().newDatabase();
        proxy = new TcpProxy(server().port());
        job = new SinkJob(db);
    }

    @AfterEach
    void close() {
        proxy.close();
        job.close();
        db.close();
        log.close();
    }

    String proxyUrl() {
        return db.url(proxy.port());
    }

    void beginOutage() {
        proxy.switchTo(CLOSED_PORT);
        proxy.cutConnections();
    }

    void endOutage() {
        proxy.switchTo(server().port());
    }

    void awaitLog(String... parts) {
        job.await(() -> log.has(parts));
    }

    /** Completes a checkpoint, and runs {@code meanwhile} before any of its rows can reach the table. */
    String checkpointAnd(Runnable meanwhile) throws Exception {
        job.awaitAllRead();
        Connection lock = Sessions.holding(db, "LOCK TABLES t READ");
        try (lock) {
            String checkpoint = job.checkpoint();
            job.await(() -> Sessions.waitingForTable(db) > 0);
            meanwhile.run();
            return checkpoint;
        }
    }

    /** Waits for the rows from {@link SinkJob#sendNumbered}, and checks that there is each once and no other. */
    void awaitEachOnce(TestDatabase in) {
        job.await(() -> in.number("SELECT COUNT(*) FROM t") >= job.feed().size());
        assertEachOnce(in, job.feed().size());
    }

    static void assertEachOnce(TestDatabase in, long rows) {
        assertThat(in.rows("SELECT COUNT(*), COUNT(DISTINCT id), MAX(id) + 1, SUM(v = CONCAT('v', id)) FROM t"))
                .as("rows, distinct ids, their end, right values")
                .containsExactly(rows + "|" + rows + "|" + rows + "|" + rows);
    }
}
