package io.github.mysqlexactlyonce.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A primary that crashes or is replaced by a real replica. A job here fails its test if it restarts. */
class FailoverITCase extends FaultCase {
    private static MySqlServer primary;

    @BeforeAll
    static void startPrimary() {
        primary = MySqlServer.start();
    }

    @AfterAll
    static void stopPrimary() {
        primary.close();
    }

    @Override
    MySqlServer server() {
        return primary;
    }

    @BeforeEach
    void createTable() {
        db.execute(KEYLESS);
        job.url(proxyUrl());
    }

    @Test
    @Tag("ci")
    void aServerThatCrashesDuringACommitGetsEachRowOnce() throws Exception {
        job.start().writeNumbered(10);
        var struck = new AtomicBoolean();
        proxy.loseRepliesTo(request -> {
            if (request.contains("'v5000'") && !struck.get()) {
                primary.kill();
                struck.set(true);
            }
            return false;
        });
        job.sendNumbered(6_000);
        job.checkpoint();
        job.await(struck::get);
        primary.restart();

        awaitEachOnce(db);
    }

    @Test
    void leavesADemotedPrimaryThatWouldStillTakeItsWrites() throws Exception {
        db.execute("GRANT " + MySqlServer.chosenKind().rightToIgnoreReadOnly() + " ON *.* TO " + db.username());
        try (MySqlServer replica = replica()) {
            String replicaFirst = db.url(replica.port()).replaceFirst("/db", ",127.0.0.1:" + primary.port() + "/db");
            job.url(replicaFirst).checkpointingByItself().start().sendNumbered(10);
            awaitEachOnce(db);

            primary.execute("SET GLOBAL read_only = ON");
            job.sendNumbered(10);
            awaitLog("WARN", "the server is read-only");
            replica.catchUpWith(primary);
            assertEachOnce(db.on(replica), 10);
            promote(replica);

            awaitEachOnce(db.on(replica));
            assertEachOnce(db, 10);
            job.cancel();
        } finally {
            primary.execute("SET GLOBAL read_only = OFF");
        }
    }

    @Test
    @Tag("ci")
    void anIdleSinkReplaysWhatThePromotedReplicaMissed() throws Exception {
        try (MySqlServer replica = replica()) {
            job.start().writeNumbered(10);
            fallBehind(replica);
            job.writeNumbered(10);
            job.writeNumbered(30_000);
            assertEachOnce(db.on(replica), 10);
            promote(replica);
            job.commit();

            awaitEachOnce(db.on(replica));
            assertThat(job.metric("replayedBatches")).isEqualTo(2);
            assertThat(log.has("WARN", "replayed from the journal")).isTrue();
            job.cancel();
        }
    }

    @Test
    void failsIfWhatTheReplicaMissedHasLeftTheJournal() throws Exception {
        try (MySqlServer replica = replica()) {
            job.with(SinkOptions.JOURNAL_RETENTION, Duration.ofMillis(100)).checkpointingByItself();
            job.start().writeNumbered(10);
            fallBehind(replica);
            job.writeNumbered(10);
            job.await(() -> job.files(".manifest").isEmpty());
            promote(replica);

            assertThat(job.failure()).contains("cannot be replayed", "sink.journal.retention");
            assertEachOnce(db.on(replica), 10);
        }
    }

    private static MySqlServer replica() {
        MySqlServer replica = MySqlServer.start("--innodb-flush-log-at-trx-commit=0", "--sync-binlog=0");
        replica.replicateFrom(primary);
        replica.execute("SET GLOBAL read_only = ON");
        replica.catchUpWith(primary);
        return replica;
    }

    private static void fallBehind(MySqlServer replica) {
        replica.catchUpWith(primary);
        replica.stopReplicating();
    }

    private void promote(MySqlServer replica) {
        replica.stopReplicating();
        replica.execute("SET GLOBAL read_only = OFF");
        proxy.switchTo(replica.port());
        proxy.cutConnections();
    }
}
