package io.github.mysqlexactlyonce.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A fault that the fixture only pretends to cause would let every test that relies on it pass. */
class FixtureITCase {
    @Test
    void aKilledServerComesBackWithItsCommitsAndFeedsAReplica() {
        try (var source = MySqlServer.start();
                var replica = MySqlServer.start()) {
            TestDatabase db = source.newDatabase();
            db.execute("CREATE TABLE t (id INT PRIMARY KEY, v TEXT)", "INSERT INTO t VALUES (1, NULL)");
            source.kill();
            assertThatThrownBy(db::connect).isInstanceOf(SQLException.class);

            source.restart();
            replica.replicateFrom(source);
            replica.catchUpWith(source);
            assertThat(db.on(replica).rows("SELECT * FROM t")).containsExactly("1|NULL");
        }
    }

    @Test
    void aRequestWhoseReplyIsLostStillRuns() throws Exception {
        try (var db = MySqlServer.shared().newDatabase();
                var proxy = new TcpProxy(MySqlServer.shared().port());
                var client = connect(db, proxy)) {
            proxy.loseNextReplyTo("CREATE TABLE");
            assertThatThrownBy(() -> client.createStatement().execute("CREATE TABLE t (id INT)"))
                    .hasMessageContaining("Communications link failure");
            assertThat(db.rows("SHOW TABLES")).containsExactly("t");
            assertThat(proxy.lostReplies()).isOne();
        }
    }

    @Test
    void aPartitionHidesTheClientsDepartureFromTheServer() throws Exception {
        try (var db = MySqlServer.shared().newDatabase();
                var proxy = new TcpProxy(MySqlServer.shared().port());
                var client = connect(db, proxy)) {
            client.createStatement().execute("DO GET_LOCK(DATABASE(), 0)");
            client.setNetworkTimeout(Runnable::run, 200);
            proxy.partition();
            assertThatThrownBy(() -> client.createStatement().execute("DO 1"))
                    .hasRootCauseInstanceOf(SocketTimeoutException.class);

            proxy.heal();
            connect(db, proxy).close();
            assertThat(db.number("SELECT IS_FREE_LOCK(DATABASE())")).isZero();
        }
    }

    @Test
    void aDelayIsAddedToEachRoundTrip() throws Exception {
        try (var db = MySqlServer.shared().newDatabase();
                var proxy = new TcpProxy(MySqlServer.shared().port());
                var client = connect(db, proxy)) {
            proxy.delay(Duration.ofMillis(100));
            long start = System.nanoTime();
            client.createStatement().execute("DO 1");
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(100));
        }
    }

    @Test
    void changesReachATableAsWritten() throws Exception {
        var printed = new ByteArrayOutputStream();
        var console = System.out;
        System.setOut(new PrintStream(printed, true, UTF_8));
        try (var job = FlinkJob.streaming()) {
            job.declare("t", "id INT PRIMARY KEY NOT ENFORCED, v STRING", Map.of("connector", "print"));
            job.write("t", "+I 1|a", "-U 1|a", "+U 1|NULL", "-D 2|b");
        } finally {
            System.setOut(console);
        }
        assertThat(printed.toString(UTF_8).lines()).containsExactly("+I[1, a]", "-U[1, a]", "+U[1, null]", "-D[2, b]");
    }

    @Test
    void aQueryGivesItsFinalRowsInBothModes() throws Exception {
        for (FlinkJob job : List.of(FlinkJob.streaming(), FlinkJob.batch())) {
            try (job) {
                job.declareNumbers("numbers", 10, 0);
                assertThat(job.select("SELECT MOD(n, 2), SUM(n) FROM numbers GROUP BY MOD(n, 2)"))
                        .containsExactly("0|20", "1|25");
            }
        }
    }

    @Test
    void aJobStopsWithASavepoint() throws Exception {
        try (var job = FlinkJob.streaming()) {
            job.declareNumbers("numbers", Long.MAX_VALUE, 100);
            job.declare("t", "n BIGINT", Map.of("connector", "blackhole"));
            job.start("INSERT INTO t SELECT n FROM numbers");
            assertThat(Path.of(URI.create(job.stopWithSavepoint())).resolve("_metadata"))
                    .exists();
        }
    }

    private static Connection connect(TestDatabase db, TcpProxy proxy) throws SQLException {
        return DriverManager.getConnection(db.url(proxy.port()), db.username(), db.password());
    }
}
