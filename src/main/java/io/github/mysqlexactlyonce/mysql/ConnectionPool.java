package io.github.mysqlexactlyonce.mysql;

import com.mysql.cj.jdbc.JdbcConnection;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool.PoolInitializationException;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/**
 * Sessions on one MySQL server, opened when first needed. When one of them breaks, all are dropped: after a failover
 * the others point at the old primary too.
 */
public final class ConnectionPool implements AutoCloseable {

    /** Work on a borrowed session. */
    public interface Work<T> {
        T run(Session session) throws IOException;
    }

    private final ConnectionOptions options;
    private final Access access;
    private final int size;
    private final AbandonedSessions abandoned = new AbandonedSessions();
    private final HostFinder hostFinder;
    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, new ExecutorThreadFactory("mysql-exactly-once-timer"));
    private final Set<Session> borrowed = ConcurrentHashMap.newKeySet();
    private final AtomicReference<HikariDataSource> current = new AtomicReference<>();
    private volatile boolean closed;

    public ConnectionPool(ConnectionOptions options, Access access, int size) {
        this.options = options;
        this.access = access;
        this.size = size;
        this.hostFinder = new HostFinder(options, access, abandoned);
        timer.setRemoveOnCancelPolicy(true);
    }

    /** One try; wrap it in {@link Retry} to ride out failures. What is not committed is rolled back. */
    public <T> T withSession(Work<T> work) throws IOException {
        try (Session session = borrow()) {
            return work.run(session);
        }
    }

    public Session borrow() throws MySqlException {
        HikariDataSource pool = connected();
        try {
            Connection pooled = pool.getConnection();
            Session session = new Session(
                    pooled,
                    pooled.unwrap(JdbcConnection.class),
                    options.socketTimeoutMillis(),
                    timer,
                    done -> giveBack(pool, done));
            borrowed.add(session);
            return session;
        } catch (SQLException failure) {
            if (pool.isClosed()) {
                throw new MySqlException(ErrorClass.RECONNECT, "Another session lost its connection.");
            }
            // Hikari reports a failure to connect as the cause of its own time-out.
            MySqlException sorted = new MySqlException(
                    failure.getCause() instanceof SQLException ? (SQLException) failure.getCause() : failure);
            if (sorted.errorClass() != ErrorClass.RETRY) {
                drop(pool);
            }
            throw sorted;
        }
    }

    /** How often the pool has connected again after it lost a connection. */
    public long reconnects() {
        return hostFinder.reconnects();
    }

    private synchronized HikariDataSource connected() throws MySqlException {
        HikariDataSource pool = current.get();
        if (pool == null && !closed) {
            pool = open();
            current.set(pool);
        }
        if (pool == null || closed) {
            close();
            throw new MySqlException(ErrorClass.FATAL, "The connection pool is closed.");
        }
        return pool;
    }

    private HikariDataSource open() throws MySqlException {
        Lifeline lifeline;
        try {
            lifeline = new Lifeline(hostFinder);
        } catch (SQLException failure) {
            throw new MySqlException(failure);
        }
        try {
            return new HikariDataSource(configuration(lifeline));
        } catch (PoolInitializationException failure) {
            lifeline.cut();
            if (failure.getCause() instanceof SQLException) {
                throw new MySqlException((SQLException) failure.getCause());
            }
            throw failure;
        }
    }

    private HikariConfig configuration(Lifeline lifeline) {
        HikariConfig config = new HikariConfig();
        config.setPoolName("mysql-exactly-once");
        config.setDataSource(lifeline);
        config.setScheduledExecutor(timer);
        config.setAutoCommit(access != Access.WRITE);
        config.setMaximumPoolSize(size);
        config.setMinimumIdle(1);
        // Takes the first connection on this thread. Hikari's own would rest for 30 ms, and hold up the close.
        config.setInitializationFailTimeout(0);
        config.setConnectionTimeout(700);
        config.setValidationTimeout(2_000);
        config.setKeepaliveTime(30_000);
        if (size > 1) {
            // Under a limit on connections, a writer that needs a look at the table waits for one of these.
            config.setIdleTimeout(30_000);
        }
        return config;
    }

    private void giveBack(HikariDataSource pool, Session session) {
        borrowed.remove(session);
        if (session.isBroken()) {
            abandoned.abandon(session.physical());
            drop(pool);
        }
    }

    private void drop(HikariDataSource pool) {
        if (current.compareAndSet(pool, null)) {
            borrowed.forEach(this::abandon);
            lifeline(pool).cut();
            hostFinder.lostServer();
            pool.close();
        }
    }

    private static Lifeline lifeline(HikariDataSource pool) {
        return (Lifeline) pool.getDataSource();
    }

    private void abandon(Session session) {
        abandoned.abandon(session.physical());
        session.abort();
    }

    /** May be called from any thread; statements that are running fail. */
    @Override
    public void close() {
        closed = true;
        borrowed.forEach(Session::abort);
        HikariDataSource pool = current.getAndSet(null);
        if (pool != null) {
            pool.close();
            lifeline(pool).cut();
        }
        timer.shutdownNow();
    }
}
