package io.github.mysqlexactlyonce.target;

import io.github.mysqlexactlyonce.change.TableChange;
import io.github.mysqlexactlyonce.mysql.Access;
import io.github.mysqlexactlyonce.mysql.ConnectionPool;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.error.Retry;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.protocol.Destination;
import io.github.mysqlexactlyonce.target.evolve.Ddl;
import io.github.mysqlexactlyonce.target.evolve.TableChanger;
import io.github.mysqlexactlyonce.target.write.BulkLoader;
import io.github.mysqlexactlyonce.target.write.TableWriter;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;

/** Runs transactions on MySQL's primary, and again after each failure that may pass. */
@Internal
public final class MySqlDestination implements Destination, AutoCloseable {
    private static final Duration LONGEST_WAIT_FOR_OTHER_ROWS = Duration.ofSeconds(10);

    private final Target target;
    private final ApplyMetrics metrics;
    private final ConnectionPool pool;
    private final Retry retry;
    private final TableWatchers watchers;
    private final BulkLoader bulkLoader;
    private final AtomicLong countedReconnects = new AtomicLong();
    private final Map<Thread, String> obstacles = new ConcurrentHashMap<>();

    public MySqlDestination(
            Target target, int connections, Function<TableName, ColumnHistory.Store> histories, ApplyMetrics metrics) {
        this.target = target;
        this.metrics = metrics;
        this.pool = new ConnectionPool(target.connection(), Access.WRITE, connections);
        this.retry = new Retry(target.connection().retryTimeout());
        this.watchers = new TableWatchers(target, histories, metrics);
        this.bulkLoader = new BulkLoader(target.connection().allowsLocalInfile());
    }

    /** For a sink that keeps its column history in the ledger. */
    public static MySqlDestination withLedger(Target target, String sinkId, int connections, ApplyMetrics metrics) {
        LedgerHistory history = new LedgerHistory(target.ledger().orElseThrow(), sinkId);
        return new MySqlDestination(
                target, connections, table -> table.equals(target.table()) ? history : history.of(table), metrics);
    }

    @Override
    public <T> T transact(Work<T> work) throws IOException {
        long start = System.nanoTime();
        long patience = Math.min(
                LONGEST_WAIT_FOR_OTHER_ROWS.toNanos(),
                target.connection().retryTimeout().toNanos() / 2);
        return retrying("write to " + target.table(), () -> {
            boolean patient = System.nanoTime() - start < patience;
            try {
                return pool.withSession(session -> attempt(session, work, patient));
            } finally {
                long reconnects = pool.reconnects();
                metrics.reconnects.inc(reconnects - countedReconnects.getAndSet(reconnects));
            }
        });
    }

    @Override
    public void change(TableName table, TableChange change, Work<Boolean> isDue, Work<?> record) throws IOException {
        retrying(
                "change " + table,
                () -> Ddl.inTurn(pool, table, (session, watcher) -> {
                    if (attempt(session, isDue, false)) {
                        if (change.kind() == TableChange.Kind.TRUNCATE_TABLE
                                || change.kind() == TableChange.Kind.DROP_TABLE) {
                            target.forTable(target.tableFor(table)).supersedeLetters(session);
                            session.commit();
                        }
                        // Also if the reply is lost. The next try would find the table there, and take it for
                        // unchanged.
                        boolean mayHaveChanged = true;
                        try {
                            mayHaveChanged = new TableChanger(session, watcher, table, target.mapping()).make(change);
                        } finally {
                            if (mayHaveChanged) {
                                watchers.changed(table);
                            }
                        }
                        attempt(session, record, false);
                    }
                    return true;
                }));
    }

    /** The last failure of a transaction that is being tried again. */
    public Optional<String> obstacle() {
        return obstacles.values().stream().findFirst();
    }

    private <T> T retrying(String what, Retry.Attempt<T> attempt) throws IOException {
        try {
            return retry.call(what, () -> {
                try {
                    return attempt.run();
                } catch (MySqlException failure) {
                    obstacles.put(Thread.currentThread(), failure.getMessage());
                    throw failure;
                }
            });
        } finally {
            obstacles.remove(Thread.currentThread());
        }
    }

    /** Changes when writers should look at their tables again. */
    public long fingerprint() {
        return watchers.fingerprint();
    }

    /** Lets transactions go on, but makes the next failure final. */
    public void stopRetrying() {
        retry.stop();
    }

    private <T> T attempt(Session session, Work<T> work, boolean patient) throws IOException {
        List<TableWatcher> needed = watchers.standing();
        while (true) {
            for (TableWatcher watcher : needed) {
                watcher.refresh(session);
            }
            try {
                return attemptAsKnown(session, work, patient);
            } catch (TableWatchers.StaleDefinitions stale) {
                session.rollback();
                needed = stale.watchers;
            }
        }
    }

    private <T> T attemptAsKnown(Session session, Work<T> work, boolean patient) throws IOException {
        MySqlTransaction transaction = new MySqlTransaction(
                session, target, watchers, binding -> new TableWriter(session, binding, bulkLoader), patient);
        T result;
        try {
            result = work.run(transaction);
        } catch (IOException failure) {
            if (mayStemFromOldDefinition(failure)) {
                session.rollback();
                transaction.verifyDefinitions();
            }
            throw failure;
        }
        transaction.verifyDefinitions();
        session.commit();
        metrics.add(transaction.counts());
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
