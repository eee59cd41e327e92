package io.github.mysqlexactlyonce.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A server that limits the size of a transaction. The tests of groups meet their own limits. */
class TransactionSizeITCase extends FaultCase {
    private final MySqlServer limited = MySqlServer.start("--max-binlog-cache-size=1M", "--sync-binlog=0");

    @Override
    MySqlServer server() {
        return limited;
    }

    @AfterEach
    void stopServer() {
        job.cancel();
        limited.close();
    }

    @Test
    void slicesShrinkAndWhatCannotBeDividedFailsWithoutDeadLetters() throws Exception {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20), wide VARCHAR(10000) DEFAULT '"
                + "x".repeat(10_000) + "')");
        job.keyed().with(SinkOptions.CONNECTIONS, 1).with(SinkOptions.DEAD_LETTER_TABLE, "dead");
        job.start().writeNumbered(600);
        awaitEachOnce(db);
        assertThat(log.has("was larger than the server of " + db.name() + ".t allows"))
                .isTrue();

        String savepoint = job.stop();
        job.with(SinkOptions.ATOMIC_CHECKPOINTS, true).restore(savepoint).sendNumbered(200);
        job.checkpoint();

        assertThat(job.failure()).contains("max_binlog_cache_size", "Raise that limit");
        assertEachOnce(db, 600);
        assertThat(db.rows("SELECT * FROM dead")).isEmpty();
    }
}
