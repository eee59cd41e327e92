package io.github.mysqlexactlyonce.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.error.Retry;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TcpProxy;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectionPoolITCase {
    private final TestDatabase db = MySqlServer.shared().newDatabase();

    @AfterEach
    void dropDatabase() {
        db.close();
    }

    @Test
    void aHostThatAcceptsButNeverAnswersCostsOnlyTheConnectTimeout() throws Exception {
        try (var frozen = new TcpProxy(MySqlServer.shared().port())) {
            frozen.partition();
            String url = db.url().replace("//", "//127.0.0.1:" + frozen.port() + ",")
                    + "&connectTimeout=500&socketTimeout=0";
            try (var pool = pool(url, db.username(), db.password(), 1)) {
                long slept = assertTimeoutPreemptively(Duration.ofMinutes(2), () -> number(pool, "SELECT SLEEP(1)"));

                assertThat(slept).isZero();
            }
        }
    }

    @Test
    void closingThePoolEndsTheWaitForAConnection() throws Exception {
        try (var frozen = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            var pool = pool(db.url(frozen.getLocalPort()) + "&connectTimeout=600000", db.username(), db.password(), 1);
            var borrower = new FutureTask<>(pool::borrow);
            new Thread(borrower).start();
            Socket connecting = frozen.accept();
            try (connecting) {
                pool.close();
                assertThatThrownBy(() -> borrower.get(30, TimeUnit.SECONDS)).hasCauseInstanceOf(MySqlException.class);
            }
        }
    }

    @Test
    void recoversWhenAllIdleConnectionsHaveGoneSilent() throws Exception {
        try (var proxy = new TcpProxy(MySqlServer.shared().port());
                var pool = pool(db.url(proxy.port()) + "&socketTimeout=2000", db.username(), db.password(), 3)) {
            long before = retrying(() -> pool.withTwoSessions(
                    (first, second) -> second.queryOne("SELECT CONNECTION_ID()", row -> row.getLong(1))));
            proxy.partition();
            proxy.heal();

            assertThat(number(pool, "SELECT CONNECTION_ID()")).isGreaterThan(before);
            assertThat(pool.reconnects()).isPositive();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "PASSWORD EXPIRE, password has expired",
        "ACCOUNT LOCK, Account is locked",
        "IDENTIFIED BY 'other', Access denied"
    })
    void aLoginThatNoRetryCanFixFailsAtOnce(String change, String reason) {
        db.execute("ALTER USER " + db.username() + " " + change);
        try (var pool = pool(db.url(), db.username(), db.password(), 1)) {
            assertThatThrownBy(() -> number(pool, "SELECT 1"))
                    .isInstanceOfSatisfying(
                            MySqlException.class,
                            e -> assertThat(e.isTransient()).isFalse())
                    .hasMessageContaining(reason);
        }
    }

    /** In a JVM of its own, since one reads {@code jdk.net.hosts.file} only at its start. */
    @Test
    void asksForTheHostsAddressEachTimeItConnects(@TempDir Path folder) throws Exception {
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Djdk.net.hosts.file=" + folder.resolve("hosts"),
                        "-Dsun.net.inetaddr.ttl=0",
                        "-Dlog.file=" + folder.resolve("log"),
                        "-cp",
                        System.getProperty("java.class.path"),
                        MovingName.class.getName(),
                        String.valueOf(MySqlServer.shared().port()),
                        db.username(),
                        db.password())
                .redirectErrorStream(true)
                .start();

        assertThat(new String(child.getInputStream().readAllBytes(), UTF_8).lines())
                .containsSubsequence("127.0.0.2: RECONNECT", "127.0.0.1: connected");
    }

    /** Points a name at an address where nothing listens, and then at the server. */
    static final class MovingName {
        private MovingName() {}

        public static void main(String[] arguments) throws Exception {
            Path hosts = Path.of(System.getProperty("jdk.net.hosts.file"));
            Files.writeString(hosts, "127.0.0.2 primary.test");
            try (var proxy = new TcpProxy(Integer.parseInt(arguments[0]));
                    var pool = pool("jdbc:mysql://primary.test:" + proxy.port() + "/", arguments[1], arguments[2], 1)) {
                try {
                    pool.borrow().close();
                } catch (MySqlException e) {
                    System.out.println("127.0.0.2: " + e.errorClass());
                }
                Files.writeString(hosts, "127.0.0.1 primary.test");
                number(pool, "SELECT 1");
                System.out.println("127.0.0.1: connected");
            }
        }
    }

    private static ConnectionPool pool(String url, String username, String password, int size) {
        return new ConnectionPool(
                new ConnectionOptions(url, username, password, Map.of(), Duration.ZERO), Access.WRITE, size);
    }

    private static long number(ConnectionPool pool, String query) throws IOException {
        return retrying(() -> pool.withSession(session -> session.queryOne(query, row -> row.getLong(1))));
    }

    private static long retrying(Retry.Attempt<Long> attempt) throws IOException {
        return new Retry(Duration.ofMinutes(1)).call("ask", attempt);
    }
}
