package io.github.mysqlexactlyonce.mysql;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.SQLExceptionOverride;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/** Sessions on one MySQL server, opened when they are needed. */
@SuppressWarnings("SameNameButDifferent") // HikariCP has an Override of its own.
public final class ConnectionPool implements AutoCloseable {

    /** Work on a borrowed session. */
    public interface Work<T> {
        T run(Session session) throws IOException;
    }

    private final int socketTimeoutMillis;
    private final HostFinder hostFinder;
    private final HikariDataSource hikari;
    private final AbandonedSessions abandoned = new AbandonedSessions();
    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, new ExecutorThreadFactory("mysql-exactly-once-timer"));

    private final Set<Session> borrowed = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean hasLostServer = new AtomicBoolean();
    private final AtomicLong reconnects = new AtomicLong();

    public ConnectionPool(ConnectionOptions options, Access access, int size) {
        socketTimeoutMillis = options.socketTimeoutMillis();
        hostFinder = new HostFinder(options, access, this::lostServer);
        timer.setRemoveOnCancelPolicy(true);
        HikariConfig config = new HikariConfig();
        config.setPoolName("mysql-exactly-once");
        config.setDataSource(hostFinder);
        config.setScheduledExecutor(timer);
        config.setAutoCommit(access != Access.WRITE);
        config.setMaximumPoolSize(size);
        config.setMinimumIdle(0);
        config.setInitializationFailTimeout(-1);
        config.setConnectionTimeout(1_000);
        config.setValidationTimeout(2_000);
        // HikariCP looks every 30 s, so an idle connection goes before a writing session's wait_timeout.
        config.setIdleTimeout(20_000);
        config.setExceptionOverride(new EvictNothing());
        hikari = new HikariDataSource(config);
    }

    /** One try; wrap it in {@link Retry} to ride out failures. What is not committed is rolled back. */
    public <T> T withSession(Work<T> work) throws IOException {
        try (Session session = borrow()) {
            return work.run(session);
        }
    }

    public Session borrow() throws MySqlException {
        Session session;
        try {
            session = new Session(connection(), socketTimeoutMillis, timer, this::giveBack);
        } catch (SQLException failure) {
            throw new MySqlException(failure);
        }
        borrowed.add(session);
        abandoned.endThrough(session.physical());
        if (hasLostServer.getAndSet(false)) {
            reconnects.incrementAndGet();
        }
        return session;
    }

    /** How often the pool has connected again after it lost a connection. */
    public long reconnects() {
        return reconnects.get();
    }

    private Connection connection() throws SQLException {
        if (hostFinder
                .lastFailure()
                .filter(failure -> ErrorClass.of(failure) != ErrorClass.RETRY)
                .isPresent()) {
            // In an outage the callers' own retries set the pace. Waiting in the pool would back off for up to 5 s.
            hostFinder.getConnection().close();
        }
        while (true) {
            try {
                return hikari.getConnection();
            } catch (SQLTransientConnectionException timedOut) {
                // Without a cause, a connection is still being made, and the URL's connectTimeout limits that.
                if (timedOut.getCause() != null) {
                    throw hostFinder.lastFailure().orElse(new SQLTransientConnectionException(timedOut.getMessage()));
                }
            }
        }
    }

    private void giveBack(Session session) {
        borrowed.remove(session);
        if (session.isBroken()) {
            abandoned.add(session.physical());
            hikari.evictConnection(session.connection());
            lostServer();
        }
    }

    /** After a failover the other connections point at the old primary too. Those in use go when they come back. */
    private void lostServer() {
        hasLostServer.set(true);
        hikari.getHikariPoolMXBean().softEvictConnections();
    }

    /** May be called from any thread; statements that are running fail. */
    @Override
    public void close() {
        hostFinder.close();
        borrowed.forEach(Session::abort);
        hikari.close();
        timer.shutdownNow();
    }

    /** {@link ErrorClass} decides which errors break a connection. */
    private static final class EvictNothing implements SQLExceptionOverride {
        @java.lang.Override
        public SQLExceptionOverride.Override adjudicate(SQLException error) {
            return SQLExceptionOverride.Override.DO_NOT_EVICT;
        }
    }
}
