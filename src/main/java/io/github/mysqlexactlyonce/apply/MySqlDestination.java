package io.github.mysqlexactlyonce.apply;

import io.github.mysqlexactlyonce.apply.protocol.Destination;
import io.github.mysqlexactlyonce.apply.rows.BulkLoader;
import io.github.mysqlexactlyonce.apply.rows.TableWriter;
import io.github.mysqlexactlyonce.apply.rows.TimeZonePin;
import io.github.mysqlexactlyonce.connection.Access;
import io.github.mysqlexactlyonce.connection.ConnectionPool;
import io.github.mysqlexactlyonce.connection.ErrorClass;
import io.github.mysqlexactlyonce.connection.MySqlException;
import io.github.mysqlexactlyonce.connection.Retry;
import io.github.mysqlexactlyonce.connection.Session;
import java.io.IOException;
import java.time.Duration;

/** Runs transactions on MySQL's primary, and again after each failure that may pass. */
public final class MySqlDestination implements Destination, AutoCloseable {
    private static final Duration LONGEST_WAIT_FOR_OTHER_ROWS = Duration.ofSeconds(10);

    private final Target target;
    private final ApplyStats stats;
    private final ConnectionPool pool;
    private final Retry retry;
    private final TableWatcher watcher;
    private final BulkLoader bulkLoader;
    private final TimeZonePin timeZonePin = new TimeZonePin();

    public MySqlDestination(Target target, int connections, ColumnHistory.Store history, ApplyStats stats) {
        this.target = target;
        this.stats = stats;
        this.pool = new ConnectionPool(target.connection(), Access.WRITE, connections);
        this.retry = new Retry(target.connection().retryTimeout());
        this.watcher = new TableWatcher(target, history, stats);
        this.bulkLoader = new BulkLoader(target.connection().allowsLocalInfile());
    }

    /** For a sink that keeps its column history in the ledger. */
    public static MySqlDestination withLedger(Target target, String sinkId, int connections, ApplyStats stats) {
        return new MySqlDestination(
                target, connections, new LedgerHistory(target.ledger().orElseThrow(), sinkId), stats);
    }

    @Override
    public <T> T transact(Work<T> work) throws IOException {
        long start = System.nanoTime();
        long patience = Math.min(
                LONGEST_WAIT_FOR_OTHER_ROWS.toNanos(),
                target.connection().retryTimeout().toNanos() / 2);
        return retry.call("write to " + target.table(), () -> {
            long waited = System.nanoTime() - start;
            try {
                T result = pool.withSession(session -> attempt(session, work, waited < patience));
                stats.stalledNanos.add(waited);
                return result;
            } finally {
                stats.reconnects = pool.reconnects();
            }
        });
    }

    /** Of the binding that the last rows were written with. */
    public long fingerprint() {
        return watcher.fingerprint();
    }

    /** Lets transactions go on, but makes the next failure final. */
    public void stopRetrying() {
        retry.stop();
    }

    private <T> T attempt(Session session, Work<T> work, boolean patient) throws IOException {
        watcher.refresh(session);
        MySqlTransaction transaction = new MySqlTransaction(
                session,
                target,
                watcher,
                binding -> {
                    timeZonePin.prepare(session, binding.layout());
                    return new TableWriter(session, binding, bulkLoader);
                },
                patient);
        T result;
        try {
            result = work.run(transaction);
        } catch (IOException failure) {
            if (mayStemFromOldDefinition(failure)) {
                session.rollback();
                transaction.verifyDefinition();
            }
            throw failure;
        }
        transaction.verifyDefinition();
        session.commit();
        stats.add(transaction.counts());
        return result;
    }

    private static boolean mayStemFromOldDefinition(IOException failure) {
        return !(failure instanceof MySqlException) || ((MySqlException) failure).errorClass() != ErrorClass.RECONNECT;
    }

    /** May be called from any thread; running transactions fail. */
    @Override
    public void close() {
        retry.stop();
        pool.close();
    }
}
