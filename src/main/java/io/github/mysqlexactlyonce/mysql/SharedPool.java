package io.github.mysqlexactlyonce.mysql;

import static java.util.stream.Collectors.toList;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.SQLExceptionOverride;
import com.zaxxer.hikari.pool.HikariPool;
import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The connections behind one or more {@link ConnectionPool}s. They are opened as needed, and closed with the last user. */
final class SharedPool {
    private static final Logger LOG = LoggerFactory.getLogger(SharedPool.class);

    private static final long NANOS_BETWEEN_LOOKS_FOR_BLOCKERS = TimeUnit.SECONDS.toNanos(3);
    private static final int MILLIS_TO_FIND_BLOCKERS = 2_000;

    /** The pools for writing, by {@link ConnectionOptions#poolKey()}. Its lock also guards joining and leaving them. */
    private static final Map<Object, SharedPool> FOR_WRITING = new HashMap<>();

    private final Access access;
    private final int socketTimeoutMillis;
    private final HostFinder hostFinder;
    /** Not a HikariDataSource, which logs four lines for each pool, however short its life. */
    private final HikariPool hikari;

    private final HikariConfig config = new HikariConfig();
    private final AbandonedSessions abandoned = new AbandonedSessions();
    private final Turns turns = new Turns();
    /** Each user, with the number of connections that it may want at once. */
    private final Map<ConnectionPool, Integer> users = new HashMap<>();
    /** Two threads, so that a ping to a silent server cannot hold up a statement's time-out. */
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(2, threads());

    private final Set<Session> borrowed = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean hasLostServer = new AtomicBoolean();
    private final AtomicLong reconnects = new AtomicLong();
    private long nextLookForBlockers = System.nanoTime();

    private SharedPool(ConnectionOptions options, Access access) {
        this.access = access;
        socketTimeoutMillis = options.socketTimeoutMillis();
        hostFinder = new HostFinder(options, access, this::lostServer);
        timer.setRemoveOnCancelPolicy(true);
        config.setPoolName("mysql-exactly-once");
        config.setDataSource(hostFinder);
        config.setScheduledExecutor(timer);
        config.setAutoCommit(access != Access.WRITE);
        config.setThreadFactory(threads());
        config.setMinimumIdle(0);
        config.setInitializationFailTimeout(-1);
        config.setConnectionTimeout(1_000);
        config.setValidationTimeout(2_000);
        // HikariCP looks every 30 s, so an idle connection goes before a writing session's wait_timeout.
        config.setIdleTimeout(20_000);
        config.setExceptionOverride(new EvictNothing());
        config.validate();
        hikari = new HikariPool(config);
        if (access == Access.WRITE) {
            @SuppressWarnings("unused") // It ends with the timer.
            Future<?> looks = timer.scheduleWithFixedDelay(this::lookAfterSessions, 1, 1, TimeUnit.SECONDS);
        }
    }

    /** Only writing is shared: a scan keeps its connection for as long as its consumer takes. */
    static SharedPool join(ConnectionPool user, ConnectionOptions options, Access access, int connections) {
        synchronized (FOR_WRITING) {
            SharedPool pool = access == Access.WRITE
                    ? FOR_WRITING.computeIfAbsent(
                            options.poolKey(), absent -> new SharedPool(options.withoutDatabase(), access))
                    : new SharedPool(options, access);
            pool.users.put(user, connections);
            pool.resize();
            return pool;
        }
    }

    void leave(ConnectionPool user) {
        synchronized (FOR_WRITING) {
            if (users.remove(user) == null) {
                return;
            }
            resize();
            if (!users.isEmpty()) {
                return;
            }
            FOR_WRITING.values().remove(this);
        }
        hostFinder.close();
        try {
            hikari.shutdown();
        } catch (InterruptedException cancelled) {
            Thread.currentThread().interrupt();
        }
        timer.shutdownNow();
    }

    private void resize() {
        int size = users.values().stream().reduce(1, Math::max);
        config.setMaximumPoolSize(size);
        turns.resize(size);
    }

    Turns turns() {
        return turns;
    }

    /** For a caller who has a turn. */
    Session open(String table, Consumer<Session> onClose) throws MySqlException {
        Session session = null;
        try {
            session = new Session(connection(), table, socketTimeoutMillis, timer, onClose.andThen(this::giveBack));
        } catch (SQLException failure) {
            throw new MySqlException(failure);
        } finally {
            if (session == null) {
                turns.release();
            }
        }
        borrowed.add(session);
        abandoned.endThrough(session.physical());
        if (hasLostServer.getAndSet(false)) {
            reconnects.incrementAndGet();
        }
        return session;
    }

    long reconnects() {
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
            hostFinder.requireOpen();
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

    private void lookAfterSessions() {
        borrowed.forEach(Session::keepAlive);
        List<Session> stalled = borrowed.stream().filter(Session::isStalled).collect(toList());
        if (stalled.isEmpty() || System.nanoTime() - nextLookForBlockers < 0) {
            return;
        }
        nextLookForBlockers = System.nanoTime() + NANOS_BETWEEN_LOOKS_FOR_BLOCKERS;
        // Not one of the pool's, which may all be waiting.
        try (Connection observer = hostFinder.connect();
                Statement statement = observer.createStatement()) {
            observer.setNetworkTimeout(Runnable::run, MILLIS_TO_FIND_BLOCKERS);
            for (Session session : stalled) {
                session.noteBlockers(statement);
            }
        } catch (SQLException failure) {
            LOG.debug(
                    "Could not find out what a session on {} waits for.",
                    stalled.get(0).table(),
                    failure);
        }
    }

    private void giveBack(Session session) {
        borrowed.remove(session);
        if (session.isBroken()) {
            if (access == Access.WRITE) {
                abandoned.add(session);
            }
            hikari.evictConnection(session.connection());
        } else {
            // It has been rolled back, so nothing is sent.
            IOUtils.closeQuietly(session.connection());
        }
        if (session.hasLostServer()) {
            lostServer();
        }
        turns.release();
    }

    /** After a failover the other connections point at the old primary too. Those in use go when they come back. */
    private void lostServer() {
        hasLostServer.set(true);
        hikari.softEvictConnections();
    }

    /** The job that starts a thread may end before the pool, and Flink then closes that job's class loader. */
    private static ThreadFactory threads() {
        ThreadFactory named = new ExecutorThreadFactory("mysql-exactly-once-pool");
        return work -> {
            Thread thread = named.newThread(work);
            thread.setContextClassLoader(SharedPool.class.getClassLoader());
            return thread;
        };
    }

    /** {@link ErrorClass} decides which errors break a connection. */
    private static final class EvictNothing implements SQLExceptionOverride {
        @java.lang.Override
        public SQLExceptionOverride.Override adjudicate(SQLException error) {
            return SQLExceptionOverride.Override.DO_NOT_EVICT;
        }
    }
}
