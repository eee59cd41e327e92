package io.github.mysqlexactlyonce.target.evolve;

import io.github.mysqlexactlyonce.mysql.Server;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.OptionalLong;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/**
 * An ALTER that gives way. While one waits for the table's metadata lock, every new query waits behind it, and
 * {@code lock_wait_timeout} cannot go below a second. So a second session watches it, and stops it if it waits.
 */
final class YieldingAlter {
    private static final long MILLIS_BETWEEN_LOOKS = 5;

    /** Enough for short transactions to end, so that a busy table can still be altered. */
    private static final long LONGEST_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

    /** Leaves the table to its readers for most of the time, however many writers want to alter it. */
    private static final long MILLIS_AFTER_YIELDING = 200;

    private final Session session;
    private final Session watcher;
    private final OptionalLong sessionId;

    YieldingAlter(Session session, Session watcher) throws MySqlException {
        this.session = session;
        this.watcher = watcher;
        this.sessionId = watcher.idOf(session);
        // In case the watcher is cut off, or cannot see the session.
        session.set("lock_wait_timeout", 1);
    }

    /** Fails, in a way that is retried, if the table is in use. */
    void run(String statement) throws IOException {
        FutureTask<Long> alter = new FutureTask<>(() -> session.executeWithoutTimeout(Sql.TAG + statement));
        new ExecutorThreadFactory("mysql-exactly-once-alter").newThread(alter).start();
        try {
            boolean yielded = stopIfItWaits(alter);
            if (yielded) {
                Thread.sleep(MILLIS_AFTER_YIELDING);
            }
            awaitOutcome(alter, yielded, statement);
        } catch (InterruptedException cancelled) {
            watcher.stopStatementOf(session);
            Thread.currentThread().interrupt();
            throw (InterruptedIOException) new InterruptedIOException("Cancelled: " + statement).initCause(cancelled);
        } finally {
            if (!alter.isDone()) {
                session.abort();
            }
        }
    }

    private boolean stopIfItWaits(FutureTask<Long> alter) throws MySqlException, InterruptedException {
        long lastRunning = System.nanoTime();
        while (!alter.isDone()) {
            if (sessionId.isEmpty() || !Server.waitsForMetadataLock(watcher, sessionId.getAsLong())) {
                lastRunning = System.nanoTime();
            } else if (System.nanoTime() - lastRunning >= LONGEST_WAIT_NANOS) {
                watcher.stopStatementOf(session);
                return true;
            }
            Thread.sleep(MILLIS_BETWEEN_LOOKS);
        }
        return false;
    }

    private static void awaitOutcome(FutureTask<Long> alter, boolean yielded, String statement)
            throws IOException, InterruptedException {
        try {
            alter.get();
        } catch (ExecutionException failure) {
            if (!yielded) {
                ExceptionUtils.tryRethrowIOException(failure.getCause());
                throw new IOException(failure);
            }
            throw new MySqlException(
                    ErrorClass.RETRY,
                    "Other sessions' transactions keep the table in use. End them, or run this yourself: " + statement);
        }
    }
}
