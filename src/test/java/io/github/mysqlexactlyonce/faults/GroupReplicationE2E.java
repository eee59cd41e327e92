package io.github.mysqlexactlyonce.faults;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.mysql.Access;
import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.ConnectionPool;
import io.github.mysqlexactlyonce.mysql.error.Retry;
import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.Loopback;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.util.function.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Three members of MySQL 8.4. A job here fails its test if it restarts. */
class GroupReplicationE2E extends FaultCase {
    /** A group takes no table without a key. With this one a repeated row still shows, since the sink only appends. */
    static final String APPENDED = "CREATE TABLE t (n BIGINT AUTO_INCREMENT PRIMARY KEY, id INT, v VARCHAR(1000))";

    private static final List<MySqlServer> MEMBERS = new ArrayList<>();

    @BeforeAll
    static void startGroup() {
        String name = UUID.randomUUID().toString();
        while (MEMBERS.size() < 3) {
            MEMBERS.add(MySqlServer.startLocal(
                    "8.4",
                    "--plugin-load-add=group_replication.so",
                    "--report-host=127.0.0.1",
                    "--group-replication-group-name=" + name,
                    "--group-replication-start-on-boot=OFF",
                    // The other stack would listen on all interfaces.
                    "--group-replication-communication-stack=MYSQL",
                    "--group-replication-recovery-get-public-key=ON"));
        }
        configure(MEMBERS.get(0));
        MEMBERS.get(0)
                .execute(
                        "SET GLOBAL group_replication_bootstrap_group = ON",
                        "START GROUP_REPLICATION USER = 'root'",
                        "SET GLOBAL group_replication_bootstrap_group = OFF");
        MEMBERS.stream().skip(1).forEach(GroupReplicationE2E::join);
    }

    @AfterAll
    static void stopGroup() {
        MEMBERS.forEach(MySqlServer::close);
        MEMBERS.clear();
    }

    @Override
    MySqlServer server() {
        return primary();
    }

    @BeforeEach
    void useAllMembers() {
        job.url(db.url().replaceFirst("//[^/]*", "//" + addresses()));
    }

    @Test
    void thePrimaryIsKilledAndThenSwitchedUnderLoad() throws Exception {
        db.execute(APPENDED);
        job.checkpointingByItself().start();
        try (Load load = new Load(job)) {
            load.awaitRowsIn(db);
            MySqlServer first = primary();
            load.time("A group's primary is killed", first::kill, () -> db.on(primary()));

            first.restart();
            join(first);
            load.awaitRowsIn(db);
            assertThat(primary()).isNotSameAs(first);
            String switchOver = "SELECT group_replication_set_as_primary('" + uuidOf(first) + "')";
            load.time("A group's primary is switched", () -> first.execute(switchOver), () -> db.on(primary()));
            assertThat(primary()).isSameAs(first);
            load.awaitRowsIn(db);
        }
        MEMBERS.forEach(member -> awaitEachOnce(db.on(member)));
        assertThat(job.restarts()).isZero();
    }

    @Test
    void aSliceOverTheSizeLimitIsMadeSmallerAndAnAtomicCheckpointFailsOnce() throws Exception {
        // Few bytes in a statement, and many in the binary log.
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20), wide VARCHAR(2000) DEFAULT (REPEAT('x', 2000)))");
        primary().execute("SET GLOBAL group_replication_transaction_size_limit = 2000000");
        try {
            job.keyed().start().writeNumbered(100);
            // The first is few enough for the transaction that holds the ledger.
            job.writeNumbered(1_200);
            job.writeNumbered(12_000);
            awaitEachOnce(db);
            assertThat(log.has("was larger than the server")).isTrue();

            var sent = new AtomicInteger();
            proxy.loseRepliesTo(request -> request.contains("'v13301'") && sent.incrementAndGet() < 0);
            job.with(SinkOptions.ATOMIC_CHECKPOINTS, true)
                    .url(proxyUrl())
                    .restore(job.stop())
                    .sendNumbered(1_200);
            job.checkpoint();
            assertThat(job.failure())
                    .contains("group_replication_transaction_size_limit is 2000000", "'sink.atomic-checkpoints'");
            assertThat(sent).hasValue(1);
            assertEachOnce(db, 13_300);
        } finally {
            primary().execute("SET GLOBAL group_replication_transaction_size_limit = DEFAULT");
        }
    }

    @Test
    void severalPrimariesGetEachRowOnce() throws Exception {
        db.execute(APPENDED);
        withSeveralPrimaries(() -> RivalPrimaries.alternateUnderLoad(job.url(proxyUrl()), db, proxy, MEMBERS));
    }

    @ParameterizedTest
    @ValueSource(strings = {"SAVEPOINT second", "SAVEPOINT first", "ROLLBACK TO first", "DO 0"})
    void aTransactionThatLosesToAnotherMemberIsRetriedWhole(String nextStatement) throws Exception {
        db.execute(KEYED, "INSERT INTO t VALUES (0, 'old')");
        var options = new ConnectionOptions(db.url(), db.username(), db.password(), Map.of(), Duration.ZERO);
        TestDatabase rival = db.on(MEMBERS.get((MEMBERS.indexOf(primary()) + 1) % MEMBERS.size()));
        var tries = new AtomicInteger();
        withSeveralPrimaries(() -> {
            try (var pool = new ConnectionPool(options, Access.WRITE, 1)) {
                new Retry(Duration.ofMinutes(1))
                        .call(
                                "write",
                                () -> pool.withSession(session -> {
                                    session.execute("SAVEPOINT first");
                                    session.execute("REPLACE INTO t VALUES (0, 'v0'), (1, 'v1')");
                                    if (tries.incrementAndGet() == 1) {
                                        rival.execute("REPLACE INTO t VALUES (0, 'rival')");
                                        FlinkJob.await(
                                                () -> db.rows("SELECT v FROM t").contains("rival"));
                                        session.execute(nextStatement);
                                    }
                                    session.execute("INSERT INTO t VALUES (2, 'v2')");
                                    session.commit();
                                    return true;
                                }));
            }
            assertEachOnce(db, 3);
        });
        assertThat(tries).hasValue(2);
    }

    private void withSeveralPrimaries(ThrowingRunnable<Exception> test) throws Exception {
        MySqlServer first = primary();
        first.execute("SELECT group_replication_switch_to_multi_primary_mode()");
        try {
            test.run();
        } finally {
            job.cancel();
            first.execute("SELECT group_replication_switch_to_single_primary_mode('" + uuidOf(first) + "')");
        }
    }

    private static String uuidOf(MySqlServer member) {
        return member.rows("SELECT @@server_uuid").get(0);
    }

    private static MySqlServer primary() {
        AtomicReference<MySqlServer> found = new AtomicReference<>();
        FlinkJob.await(() -> {
            MEMBERS.stream()
                    .filter(member -> Loopback.isListening(member.port()) && member.number("SELECT @@read_only") == 0)
                    .findFirst()
                    .ifPresent(found::set);
            return found.get() != null;
        });
        return found.get();
    }

    private static void join(MySqlServer member) {
        configure(member);
        member.execute("START GROUP_REPLICATION USER = 'root'");
        FlinkJob.await(() -> member.number(
                        "SELECT COUNT(*) FROM performance_schema.replication_group_members WHERE member_id = @@server_uuid AND member_state = 'ONLINE'")
                == 1);
    }

    /** A member that restarts must be read-only until it has joined. */
    private static void configure(MySqlServer member) {
        member.execute(
                "SET GLOBAL group_replication_local_address = '127.0.0.1:" + member.port() + "'",
                "SET GLOBAL group_replication_group_seeds = '" + addresses() + "'",
                "SET PERSIST super_read_only = ON");
    }

    private static String addresses() {
        return MEMBERS.stream().map(member -> "127.0.0.1:" + member.port()).collect(joining(","));
    }
}
