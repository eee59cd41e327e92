package io.github.mysqlexactlyonce.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.mysql.cj.jdbc.JdbcConnection;
import io.github.mysqlexactlyonce.sink.SinkOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One server, whose connections break, hang or run out. A job here fails its test if it restarts. */
class ConnectionLossITCase extends FaultCase {
    private static final int ENOUGH_FOR_LANES = 12_000;

    @BeforeEach
    void createTable() {
        db.execute(KEYLESS);
        job.url(proxyUrl());
    }

    @Test
    @Tag("ci")
    void lostRepliesRepeatNoRow() throws Exception {
        job.start().writeNumbered(1);
        for (int rows : List.of(10, ENOUGH_FOR_LANES)) {
            for (String request : List.of("COMMIT", "`t`")) {
                int lost = proxy.lostReplies();
                loseReplyOnceRowsAreSent(request);
                job.writeNumbered(rows);

                assertThat(proxy.lostReplies()).isGreaterThan(lost);
                awaitEachOnce(db);
            }
        }
    }

    @Test
    void aPasswordFileIsRotatedUnderARunningJob(@TempDir Path secrets) throws Exception {
        Path file = Files.writeString(secrets.resolve("password"), db.password() + "\n");
        job.with(sink -> sink.setPassword("").setPasswordFile(file.toString()));
        job.start().writeNumbered(10);

        db.execute("ALTER USER " + db.username() + " IDENTIFIED BY 'the-second-one'");
        Sessions.killAll(db);
        job.sendNumbered(10);
        job.checkpoint();
        awaitLog("WARN", "Access denied", "in the middle of a change");
        Files.writeString(file, "the-second-one\n");
        awaitEachOnce(db);

        Files.delete(file);
        Sessions.killAll(db);
        job.sendNumbered(10);
        job.checkpoint();
        awaitLog("there is no such file");
        Files.writeString(file, "the-second-one");
        awaitEachOnce(db);
        assertThat(log.has("the-second-one")).isFalse();
    }

    @Test
    void connectionsKilledWhileIdleAreReplaced() throws Exception {
        job.start().writeNumbered(ENOUGH_FOR_LANES);
        Sessions.killAll(db);
        job.writeNumbered(10);

        awaitEachOnce(db);
        assertThat(job.metric("reconnects")).isPositive();
    }

    @Test
    void aShortWaitTimeoutDoesNotMatter() throws Exception {
        String url = proxyUrl() + "&sessionVariables=wait_timeout=1";
        job.url(url).start().writeNumbered(10);
        try (Connection idle = DriverManager.getConnection(url, db.username(), db.password())) {
            String id = String.valueOf(idle.unwrap(JdbcConnection.class).getId());
            job.await(() -> !Sessions.of(db).contains(id));
        }
        job.writeNumbered(10);

        awaitEachOnce(db);
    }

    @Test
    void theSessionThatAPartitionCutOffIsKilledForItsLocks() throws Exception {
        job.url(proxyUrl() + "&socketTimeout=2000").start().writeNumbered(10);
        var struck = new AtomicBoolean();
        proxy.loseRepliesTo(request -> {
            if (isRowInsert(request) && !struck.get()) {
                proxy.partition();
                struck.set(true);
            }
            return false;
        });
        job.sendNumbered(10);
        job.checkpoint();
        job.await(struck::get);
        proxy.heal();

        awaitEachOnce(db);
        assertThat(log.has("Ended abandoned MySQL session")).isTrue();
    }

    @Test
    void anAccountMayHaveFewerConnectionsThanLanes() throws Exception {
        db.execute("ALTER USER " + db.username() + " WITH MAX_USER_CONNECTIONS 1");
        job.with(SinkOptions.CONNECTIONS, 4).start().writeNumbered(2 * ENOUGH_FOR_LANES);

        awaitEachOnce(db);
    }

    @Test
    void waitsWhileAllConnectionsAreTaken() throws Exception {
        db.execute("ALTER USER " + db.username() + " WITH MAX_USER_CONNECTIONS 1");
        Connection hog = DriverManager.getConnection(db.url(), db.username(), db.password());
        try (hog) {
            job.start();
            awaitLog("max_user_connections");
        }
        job.writeNumbered(10);

        awaitEachOnce(db);
    }

    @Test
    void aDeadlockIsTriedAgain() throws Exception {
        db.execute("CREATE TABLE weight (n INT)");
        job.start().writeNumbered(100);
        // MySQL rolls back the transaction that has changed fewer rows.
        try (Connection rival = Sessions.holding(db, "INSERT INTO weight SELECT id FROM t FOR UPDATE")) {
            job.sendNumbered(1);
            job.checkpoint();
            job.await(() -> Sessions.waitsForRow(db));
            Sessions.run(rival, "SELECT * FROM flink_sink_ledger FOR UPDATE");
            awaitLog("Deadlock");
        }
        awaitEachOnce(db);
    }

    @Test
    void aLockWaitThatTimesOutIsTriedAgain() throws Exception {
        job.start().writeNumbered(10);
        job.sendNumbered(10);
        checkpointAnd(() -> awaitLog("Lock wait timeout"));

        awaitEachOnce(db);
    }

    @Test
    void givesUpAtTheRetryTimeoutAndLosesNothing() throws Exception {
        job.with(sink -> sink.setMaxRetryTimeout(Duration.ofSeconds(2))).start().writeNumbered(10);
        job.sendNumbered(10);
        String checkpoint = checkpointAnd(this::beginOutage);

        assertThat(job.failure())
                .contains("Could not write to " + db.name() + ".t", "connection.max-retry-timeout", "Nothing is lost")
                .contains("127.0.0.1:" + proxy.port());
        job.url(db.url()).restore(checkpoint).writeNumbered(10);
        awaitEachOnce(db);
    }

    private void loseReplyOnceRowsAreSent(String text) {
        var sent = new AtomicBoolean();
        var armed = new AtomicBoolean(true);
        proxy.loseRepliesTo(request -> {
            sent.compareAndSet(false, isRowInsert(request));
            return sent.get() && request.contains(text) && armed.getAndSet(false);
        });
    }

    private static boolean isRowInsert(String request) {
        return request.contains("INSERT") && request.contains("`t`");
    }
}
