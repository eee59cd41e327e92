package io.github.mysqlexactlyonce.faults;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.testing.Downloads;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.Loopback;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Three nodes of MariaDB 10.11, all writable. A job here fails its test if it restarts. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class GaleraE2E extends FaultCase {
    private static final List<MySqlServer> NODES = new ArrayList<>();

    @BeforeAll
    static void startCluster() throws IOException {
        Path provider = Downloads.debian("galera-4", "galera-4").resolve("usr/lib/galera/libgalera_smm.so");
        StringJoiner others = new StringJoiner(",", "gcomm://", "");
        while (NODES.size() < 3) {
            String address = "127.0.0.1:" + Loopback.freePort();
            MySqlServer node = MySqlServer.startLocal(
                    "mariadb",
                    "--wsrep-on=ON",
                    "--wsrep-provider=" + provider,
                    "--binlog-format=ROW",
                    "--innodb-autoinc-lock-mode=2",
                    "--wsrep-cluster-address=" + others,
                    "--wsrep-node-address=" + address,
                    // The one method that needs no further program or port.
                    "--wsrep-sst-method=mysqldump",
                    "--wsrep-sst-auth=root:",
                    "--wsrep-provider-options=gcache.size=32M;gmcast.listen_addr=tcp://" + address
                            + ";ist.recv_addr=127.0.0.1:" + Loopback.freePort());
            NODES.add(node);
            others.add(address);
            awaitSynced(node);
        }
    }

    @AfterAll
    static void stopCluster() {
        NODES.forEach(MySqlServer::close);
        NODES.clear();
    }

    @Override
    MySqlServer server() {
        return NODES.get(0);
    }

    @Test
    void eachRowArrivesOnceWhicheverNodeTheSinkIsSentTo() throws Exception {
        db.execute(GroupReplicationE2E.APPENDED);
        RivalPrimaries.alternateUnderLoad(job.url(proxyUrl()), db, proxy, NODES);
    }

    @Test
    void conflictsWithAnotherNodesWriterAreRetried() throws Exception {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20), touched INT DEFAULT 0)");
        job.keyed().with(SinkOptions.CONNECTIONS, 1).url(proxyUrl()).start().writeNumbered(5_000);
        TestDatabase rival = db.on(NODES.get(1));
        var conflicts = new AtomicInteger();
        var holdsRows = new AtomicBoolean();
        proxy.loseRepliesTo(request -> {
            // Each of these gets to be the first statement after the transaction has lost.
            String next =
                    List.of("COMMIT", "SHOW CREATE", "flink_sink_ledger` SET").get(conflicts.get() % 3);
            if (conflicts.get() < 3 && request.contains(next) && holdsRows.getAndSet(false)) {
                int touched = conflicts.incrementAndGet();
                rival.execute("UPDATE t SET touched = " + touched);
                FlinkJob.await(() -> db.number("SELECT MIN(touched) FROM t") == touched);
            }
            if (request.contains("'new'") || request.contains("COMMIT")) {
                holdsRows.set(request.contains("'new'"));
            }
            return false;
        });

        job.feed().add(5_000, id -> Row.of(id, "new"));
        job.commit();

        assertThat(conflicts).hasValue(3);
        assertThat(db.rows("SELECT COUNT(*), MIN(v), MAX(v), MIN(touched) FROM t"))
                .containsExactly("5000|new|new|3");
    }

    @Test
    void aSliceOverTheSizeLimitIsMadeSmallerInATableThatTheSinkEvolves() throws Exception {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, wide VARCHAR(2000) DEFAULT (REPEAT('x', 2000)))");
        server().execute("SET GLOBAL wsrep_max_ws_size = 2000000");
        try {
            job.keyed().with(SinkOptions.SCHEMA_CHANGE, "evolve").start().writeNumbered(12_000);
            awaitEachOnce(db);
            assertThat(log.has("was larger than the server")).isTrue();
        } finally {
            server().execute("SET GLOBAL wsrep_max_ws_size = DEFAULT");
        }
    }

    /** The last, since the node that it kills does not come back. */
    @Test
    @Order(Integer.MAX_VALUE)
    void theSinksNodeIsCutOffAndTheNextIsKilledUnderLoad() throws Exception {
        db.execute(GroupReplicationE2E.APPENDED);
        String hosts = Stream.of(1, 2, 0)
                .map(node -> "127.0.0.1:" + NODES.get(node).port())
                .collect(joining(","));
        job.url(db.url().replaceFirst("//[^/]*", "//" + hosts))
                .checkpointingByItself()
                .start();
        try (Load load = new Load(job)) {
            load.awaitRowsIn(db);
            load.time("A Galera node is cut off", () -> isolate(NODES.get(1), true), () -> onceThereAre(2));
            isolate(NODES.get(1), false);
            onceThereAre(3);
            awaitSynced(NODES.get(1));
            load.time("A Galera node is killed", NODES.get(2)::kill, () -> onceThereAre(2));
        }
        awaitEachOnce(db);
        awaitEachOnce(db.on(NODES.get(1)));
    }

    private static void isolate(MySqlServer node, boolean isIsolated) {
        node.execute("SET GLOBAL wsrep_provider_options = 'gmcast.isolate=" + (isIsolated ? 1 : 0) + "'");
    }

    private TestDatabase onceThereAre(int nodes) {
        awaitStatus(server(), "wsrep_cluster_size", String.valueOf(nodes));
        return db;
    }

    private static void awaitSynced(MySqlServer node) {
        awaitStatus(node, "wsrep_local_state_comment", "Synced");
    }

    private static void awaitStatus(MySqlServer node, String name, String value) {
        FlinkJob.await(() -> node.rows("SHOW GLOBAL STATUS LIKE '" + name + "'").contains(name + "|" + value));
    }
}
