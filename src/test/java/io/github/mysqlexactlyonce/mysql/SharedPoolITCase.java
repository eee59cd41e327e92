package io.github.mysqlexactlyonce.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TcpProxy;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sinks that write as one account share its connections, and nothing else. */
class SharedPoolITCase {
    private final TestDatabase db = MySqlServer.shared().newDatabase();
    private final List<ConnectionPool> leases = new ArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();

    @AfterEach
    void end() {
        leases.forEach(ConnectionPool::close);
        threads.shutdownNow();
        db.close();
    }

    @ParameterizedTest
    @CsvSource({"2, 10", "13, 13"})
    void manyLeasesStayWithinOneBudgetAndLeaveNothing(int largest, int budget) throws Exception {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        lease(db.url(), largest);
        assertThat(connections()).isZero();
        Set<String> ids = ConcurrentHashMap.newKeySet();
        var allInUse = new CountDownLatch(budget);
        List<Callable<Boolean>> users = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            String database = i % 2 == 0 ? db.name() : "information_schema";
            ConnectionPool lease = lease(db.url().replace(db.name(), database), 2);
            users.add(() -> lease.withSession(session -> {
                ids.add(text(session, "CONNECTION_ID()"));
                allInUse.countDown();
                FlinkJob.await(() -> allInUse.getCount() == 0);
                return text(session, "DATABASE()").equals(database);
            }));
        }

        for (Future<Boolean> user : threads.invokeAll(users)) {
            assertThat(user.get()).isTrue();
        }
        assertThat(ids).hasSize(budget);
        leases.forEach(ConnectionPool::close);
        FlinkJob.await(() -> connections() == 0);
        FlinkJob.await(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(
                        thread -> !before.contains(thread) && thread.getName().startsWith("mysql-exactly-once")));
    }

    @Test
    void callersGetTheirTurnsInOrderAndAClosedLeaseStopsWaiting() throws Exception {
        ConnectionPool holder = lease(db.url(), 1);
        List<Session> held = new ArrayList<>();
        while (held.size() < 10) {
            held.add(holder.borrow());
        }
        Queue<String> served = new ConcurrentLinkedQueue<>();
        ConnectionPool quitter = lease(db.url(), 1);
        Future<?> quits = waiting(quitter::borrow);
        Future<?> pair = waiting(() -> holder.withTwoSessions((first, second) -> served.add("pair")));
        Future<?> single = waiting(() -> holder.withSession(session -> served.add("single")));

        quitter.close();
        assertThatThrownBy(quits::get).hasMessageContaining("closed");
        held.get(0).close();
        held.get(1).close();
        pair.get();
        single.get();
        assertThat(served).containsExactly("pair", "single");
    }

    @Test
    void usersOfTwoSessionsDoNotDeadlock() throws Exception {
        ConnectionPool lease = lease(db.url(), 2);
        Callable<Boolean> user = () -> lease.withTwoSessions(
                (first, second) -> text(first, "SLEEP(0.02)").equals(text(second, "0")));

        for (Future<Boolean> done : threads.invokeAll(Collections.nCopies(40, user), 2, TimeUnit.MINUTES)) {
            assertThat(done.get()).isTrue();
        }
    }

    @Test
    void neitherATimeOutNorAClosedLeaseEndsAnothersTransaction() throws Exception {
        db.execute("CREATE TABLE t (n INT)");
        String url = db.url() + "&socketTimeout=2000";
        ConnectionPool other = lease(url, 1);
        try (Session own = lease(url, 1).borrow();
                Session others = other.borrow()) {
            own.execute("INSERT INTO t VALUES (1)");
            others.execute("INSERT INTO t VALUES (2)");
            assertThatThrownBy(() -> other.withSession(session -> text(session, "SLEEP(30)")))
                    .isInstanceOf(MySqlException.class);
            other.close();

            assertThatThrownBy(others::commit).isInstanceOf(MySqlException.class);
            own.commit();
        }
        assertThat(db.rows("SELECT n FROM t")).containsExactly("1");
    }

    @Test
    void theNextBorrowerFindsNoTransactionLockOrVariable() throws Exception {
        db.execute("CREATE TABLE t (n INT)");
        String state =
                "CONCAT_WS(' ', CONNECTION_ID(), @@foreign_key_checks, @@lock_wait_timeout, IS_FREE_LOCK(DATABASE()), (SELECT COUNT(*) FROM t), @mysql_exactly_once_row0)";
        String before = lease(db.url(), 1).withSession(session -> {
            String clean = text(session, state);
            session.execute("INSERT INTO t VALUES (1)");
            session.set("foreign_key_checks", 0);
            session.set("lock_wait_timeout", 1);
            session.execute("SELECT 1 INTO " + session.userVariables("row", 1).get(0));
            assertThat(session.tryLock(db.name())).isTrue();
            assertThat(text(session, state)).endsWith(" 0 1 0 1 1");
            return clean;
        });

        try (Session next = lease(db.url(), 1).borrow()) {
            assertThat(text(next, state)).isEqualTo(before);
        }
    }

    @Test
    void onlyAClientThatIsCutOffLosesItsIdleTransaction() throws Exception {
        db.execute("CREATE TABLE t (n INT)");
        try (var proxy = new TcpProxy(MySqlServer.shared().port());
                Session slow = lease(db.url(), 1).borrow();
                Session cutOff = lease(db.url(proxy.port()), 1).borrow()) {
            slow.set("wait_timeout", 5);
            slow.execute("INSERT INTO t VALUES (1)");
            slow.execute("DO 1 + '1x'");
            cutOff.set("wait_timeout", 6);
            cutOff.execute("INSERT INTO t VALUES (2)");
            proxy.partition();

            FlinkJob.await(() -> connections() == 1);
            cutOff.abort();
            assertThat(slow.warningCount()).isOne();
            slow.commit();
        }
        assertThat(db.rows("SELECT n FROM t FOR UPDATE NOWAIT")).containsExactly("1");
    }

    private Future<?> waiting(Callable<?> caller) {
        var task = new FutureTask<>(caller);
        var thread = new Thread(task);
        thread.start();
        FlinkJob.await(() -> thread.getState() == Thread.State.WAITING);
        return task;
    }

    private ConnectionPool lease(String url, int connections) {
        var options = new ConnectionOptions(url, db.username(), db.password(), Map.of(), Duration.ZERO);
        leases.add(new ConnectionPool(options, Access.WRITE, connections));
        return leases.get(leases.size() - 1);
    }

    private long connections() {
        return db.number("SELECT COUNT(*) FROM performance_schema.processlist WHERE user = '" + db.username() + "'");
    }

    private static String text(Session session, String expression) throws MySqlException {
        return session.queryOne("SELECT " + expression, row -> row.getString(1));
    }
}
