package io.github.mysqlexactlyonce.mysql;

import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.error.Retry;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.annotation.Internal;

/**
 * One user's lease on connections to MySQL. All who write to one server as one account share a budget of them, and
 * wait their turn. So never borrow a session while holding another; use {@link #withTwoSessions}.
 */
@Internal
public final class ConnectionPool implements AutoCloseable {
    private static final int WRITING_BUDGET = 10;

    /** Work on a borrowed session. */
    public interface Work<T> {
        T run(Session session) throws IOException;
    }

    /** Work on two borrowed sessions. */
    public interface PairWork<T> {
        T run(Session first, Session second) throws IOException;
    }

    private final Optional<String> database;
    private final String table;
    private final Set<Session> borrowed = ConcurrentHashMap.newKeySet();
    private final SharedPool shared;
    private final long earlierReconnects;
    private volatile boolean closed;

    /** {@code connections} is the most that this user wants at once. It raises the budget if it is above it. */
    public ConnectionPool(ConnectionOptions options, Access access, int connections) {
        this.database = options.database();
        this.table = options.table();
        this.shared = SharedPool.join(
                this, options, access, Math.max(connections, access == Access.WRITE ? WRITING_BUDGET : 1));
        this.earlierReconnects = shared.reconnects();
    }

    /** One try; wrap it in {@link Retry} to ride out failures. What is not committed is rolled back. */
    public <T> T withSession(Work<T> work) throws IOException {
        try (Session session = borrow()) {
            return work.run(session);
        }
    }

    public <T> T withTwoSessions(PairWork<T> work) throws IOException {
        awaitTurn(2);
        boolean secondTurnIsUnused = true;
        try (Session first = open()) {
            secondTurnIsUnused = false;
            try (Session second = open()) {
                return work.run(first, second);
            }
        } finally {
            if (secondTurnIsUnused) {
                shared.turns().release();
            }
        }
    }

    public Session borrow() throws MySqlException {
        awaitTurn(1);
        return open();
    }

    /** How often, during this lease, a connection was made after one was lost. */
    public long reconnects() {
        return shared.reconnects() - earlierReconnects;
    }

    private void awaitTurn(int sessions) throws MySqlException {
        try {
            if (!shared.turns().take(sessions, () -> closed)) {
                throw isClosed();
            }
        } catch (InterruptedException cancelled) {
            Thread.currentThread().interrupt();
            throw (MySqlException) new MySqlException(ErrorClass.FATAL, "Interrupted while waiting for a connection.")
                    .initCause(cancelled);
        }
    }

    /** Uses up one turn, which ends with the session or with the failure to get one. */
    private Session open() throws MySqlException {
        Session session = shared.open(table, borrowed::remove);
        borrowed.add(session);
        try {
            if (closed) {
                throw isClosed();
            }
            if (database.isPresent()) {
                session.use(database.get());
            }
            return session;
        } catch (MySqlException failure) {
            session.close();
            throw failure;
        }
    }

    private static MySqlException isClosed() {
        return new MySqlException(ErrorClass.FATAL, "The connection pool is closed.");
    }

    /** May be called from any thread. This user's running statements and waits fail; those of others go on. */
    @Override
    public void close() {
        closed = true;
        borrowed.forEach(Session::abort);
        shared.leave(this);
    }
}
