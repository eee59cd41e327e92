package io.github.mysqlexactlyonce.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.mysql.cj.conf.PropertyKey;
import io.github.mysqlexactlyonce.mysql.dialect.Dialect;
import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.ErrorCode;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.processlist.BlockingSessions;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.mysql.topology.Topology;
import io.github.mysqlexactlyonce.mysql.topology.TransactionSize;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * A borrowed connection. Statements are plain text with literals in MySQL's default syntax, whatever the server's own
 * SQL mode.
 */
@Internal
public final class Session implements AutoCloseable {
    /** Turns the current row of a result into a value. */
    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private interface Call<T> {
        T on(Statement statement) throws SQLException;
    }

    /** Larger statements may fill the socket's buffer, and a blocked write knows no time-out. */
    private static final int LARGE_STATEMENT_CHARS = 8192;

    /** Few statements take this long unless they wait for a lock, and such a wait ends after 10 s. */
    private static final long STALLED_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final Connection pooled;
    private final ServerConnection physical;
    private final String table;
    private final int timeoutMillis;
    private final ScheduledExecutorService timer;
    private final Consumer<Session> onClose;
    /** Held while the connection is in use, so that no ping comes in between. */
    private final ReentrantLock inUse = new ReentrantLock();

    private final Map<String, Long> changedVariables = new HashMap<>();
    /** The statements that leave the session as it was lent, but for {@link #changedVariables}. */
    private final Set<String> undo = new HashSet<>();

    private boolean inTransaction;
    private boolean wasUsedSincePing = true;
    private volatile OptionalLong runningSince = OptionalLong.empty();
    /** What is known of the sessions that the running statement waits for. */
    private volatile String blockers = "";

    private volatile boolean isReturned;
    private volatile boolean broken;
    private volatile boolean hasLostServer;

    Session(
            Connection pooled,
            String table,
            int timeoutMillis,
            ScheduledExecutorService timer,
            Consumer<Session> onClose)
            throws SQLException {
        this.pooled = pooled;
        this.physical = pooled.unwrap(ServerConnection.class);
        this.table = table;
        this.timeoutMillis = timeoutMillis;
        this.timer = timer;
        this.onClose = onClose;
    }

    /** Returns the number of rows that the statement matched. Variables are changed with {@link #set}. */
    public long execute(String sql) throws MySqlException {

        return call(sql.length() > LARGE_STATEMENT_CHARS, statement -> {
            statement.execute(sql);
            return statement.getLargeUpdateCount();
        });
    }

    /** For a statement whose time grows with the table, such as an ALTER. */
    public long executeWithoutTimeout(String sql) throws MySqlException {
        requireWritable();
        return withoutTimeout(statement -> statement.executeLargeUpdate(sql));
    }

    /** For a query that may have to read a whole table. */
    public <T> List<T> queryWithoutTimeout(String sql, RowReader<T> reader) throws MySqlException {
        return withoutTimeout(statement -> rows(statement, sql, reader));
    }

    /** Likewise, for one that always returns one row. */
    public <T> T queryOneWithoutTimeout(String sql, RowReader<T> reader) throws MySqlException {
        return queryWithoutTimeout(sql, reader).get(0);
    }

    private <T> T withoutTimeout(Call<T> call) throws MySqlException {
        return call(false, statement -> {
            runningSince = OptionalLong.empty();
            physical.setNetworkTimeout(Runnable::run, 0);
            try {
                return call.on(statement);
            } finally {
                physical.setNetworkTimeout(Runnable::run, timeoutMillis);
            }
        });
    }

    /** Runs LOAD DATA LOCAL on {@code data}, and returns the rows loaded, or -1 if MySQL warned of anything. */
    public long load(String sql, InputStream data) throws MySqlException {
        long rows = call(true, statement -> physical.load(statement, sql, data));
        return warningCount() == 0 ? rows : -1;
    }

    /** The warnings and notes of the last statement. Unlike SHOW WARNINGS, this holds under max_error_count = 0. */
    public int warningCount() throws MySqlException {
        return queryOne("SELECT @@warning_count", row -> row.getInt(1));
    }

    public <T> List<T> query(String sql, RowReader<T> reader) throws MySqlException {
        return call(sql.length() > LARGE_STATEMENT_CHARS, statement -> rows(statement, sql, reader));
    }

    private static <T> List<T> rows(Statement statement, String sql, RowReader<T> reader) throws SQLException {
        try (ResultSet result = statement.executeQuery(sql)) {
            List<T> rows = new ArrayList<>();
            while (result.next()) {
                rows.add(reader.read(result));
            }
            return rows;
        }
    }

    /** For a query that always returns one row. */
    public <T> T queryOne(String sql, RowReader<T> reader) throws MySqlException {
        return query(sql, reader).get(0);
    }

    /** For DDL, which commits by itself and so has no {@link #commit} to refuse a read-only server. */
    public void requireWritable() throws MySqlException {
        call(false, statement -> {
            Topology.requireWritable(statement);
            return true;
        });
    }

    /** Refuses on a server that has become read-only, also for an account that may write there. */
    public void commit() throws MySqlException {
        requireWritable();
        call(false, statement -> {
            physical.topology.requireWhole(statement);
            try {
                pooled.commit();
            } catch (SQLException refused) {
                throw TransactionSize.clarify(refused, statement);
            }
            inTransaction = false;
            return true;
        });
    }

    public void rollback() throws MySqlException {
        send(false, statement -> {
            pooled.rollback();
            inTransaction = false;
            return true;
        });
    }

    /** Sets a session variable that holds a number or a switch, until the session is given back. */
    public void set(String variable, long value) throws MySqlException {
        if (get(variable) != value) {
            try {
                send(false, statement -> statement.execute("SET " + variable + " = " + value));
            } catch (MySqlException valueIsUnknown) {
                abort();
                throw valueIsUnknown;
            }
            changedVariables.put(variable, value);
        }
    }

    /** A session variable that holds a number or a switch. The server is asked once for each connection. */
    public long get(String variable) throws MySqlException {
        if (!physical.initialValues.containsKey(variable)) {
            String query = "SELECT @@" + variable + (physical.topology == Topology.DIRECT ? "" : Sql.ON_THE_PRIMARY);
            physical.initialValues.put(
                    variable,
                    send(false, statement -> rows(statement, query, row -> row.getLong(1)))
                            .get(0));
        }
        return changedVariables.getOrDefault(variable, requireNonNull(physical.initialValues.get(variable)));
    }

    /** MySQL then neither checks foreign keys nor runs their actions. */
    public <E extends Exception> void withoutForeignKeyChecks(ThrowingRunnable<E> statements) throws E, MySqlException {
        long before = get("foreign_key_checks");
        set("foreign_key_checks", 0);
        try {
            statements.run();
        } finally {
            set("foreign_key_checks", before);
        }
    }

    /** Returns the names of user variables that are NULL now, and again once the session is given back. */
    public List<String> userVariables(String purpose, int count) throws MySqlException {
        List<String> names = IntStream.range(0, count)
                .mapToObj(i -> "@mysql_exactly_once_" + purpose + i)
                .collect(toList());
        if (count > 0) {
            String clear = names.stream().map(name -> name + " := NULL").collect(joining(", ", "DO ", ""));
            undo.add(clear);
            execute(clear);
        }
        return names;
    }

    /** Takes a named lock of the server if it is free, until the session is given back. */
    public boolean tryLock(String name) throws MySqlException {
        undo.add("DO RELEASE_LOCK(" + Sql.string(name) + ")");
        return queryOne(Sql.TAG + "SELECT GET_LOCK(" + Sql.string(name) + ", 0)", got -> got.getBoolean(1));
    }

    /** The server's id for another session of ours, if that is on the same server. */
    public OptionalLong idOf(Session other) throws MySqlException {
        return call(false, other.physical.label::find);
    }

    /** Stops the statement that another session of ours is running, and never that of anyone else. */
    public void stopStatementOf(Session other) throws MySqlException {
        call(false, other.physical.label::killQuery);
    }

    /** Statements name their databases, but replication filters and proxies go by the default one. */
    void use(String database) throws MySqlException {
        if (database.equals(physical.chosenDatabase)) {
            return;
        }
        try (Statement statement = physical.createStatement()) {
            // The driver's own call would quote the name by the SQL mode that the session began with.
            statement.setEscapeProcessing(false);
            statement.execute("USE " + Sql.name(database));
            physical.chosenDatabase = database;
        } catch (SQLException e) {
            MySqlException failure = failed(e);
            throw failure.isTransient()
                    ? failure
                    : new MySqlException("Cannot use the database in 'url': " + e.getMessage(), e);
        }
    }

    public Dialect dialect() {
        return physical.version.dialect();
    }

    /** The largest statement that the server takes from this session. */
    public int maxPacketBytes() {
        return physical.getPropertySet()
                .getIntegerProperty(PropertyKey.maxAllowedPacket)
                .getValue();
    }

    /** For streaming a result. Pass each of its errors to {@link #failed}. */
    public Connection connection() {
        return pooled;
    }

    /** Sorts an error, and remembers if the session cannot be used again. */
    public MySqlException failed(SQLException error) {
        if (broken) {
            return new MySqlException(ErrorClass.RECONNECT, "The connection was given up: " + error.getMessage());
        }
        if (ErrorClass.isTransactionTooLarge(error)) {
            return new MySqlException(TransactionSize.explain(error, table), error);
        }
        MySqlException sorted = ErrorCode.LOCK_TIMEOUT.matches(error) && !blockers.isEmpty()
                ? new MySqlException(error.getMessage() + ". " + blockers, error)
                : new MySqlException(error);
        if (sorted.errorClass() == ErrorClass.RECONNECT) {
            giveUp();
        }
        return sorted;
    }

    /** Cuts the connection, from any thread, without waiting for the server. */
    public synchronized void abort() {
        // The connection may be another's by now.
        if (!isReturned) {
            broken = true;
            physical.cut();
        }
    }

    private void giveUp() {
        hasLostServer = true;
        abort();
    }

    /**
     * Pings if nothing has been sent since the last call. The short wait_timeout is meant for a client that has been
     * cut off, not for one that is reading a slow journal in the middle of its transaction.
     */
    void keepAlive() {
        if (!inUse.tryLock()) {
            return;
        }
        try {
            if (!wasUsedSincePing && !isReturned && !broken) {
                physical.ping();
            }
            wasUsedSincePing = false;
        } catch (SQLException lost) {
            giveUp();
        } finally {
            inUse.unlock();
        }
    }

    /** Whether a statement that should have been quick is still running. */
    boolean isStalled() {
        return runningSince.stream().anyMatch(start -> System.nanoTime() - start > STALLED_NANOS);
    }

    /** Asks another connection, for the error in which the wait may end. */
    void noteBlockers(Statement observer) throws SQLException {
        blockers = BlockingSessions.of(physical.label, observer)
                .orElse(blockers.isEmpty() ? BlockingSessions.UNKNOWN : blockers);
    }

    /** Whether the connection broke by itself, unlike one that its user cut. */
    boolean hasLostServer() {
        return hasLostServer;
    }

    boolean isBroken() {
        return broken;
    }

    /** For the log. */
    String table() {
        return table;
    }

    ServerConnection physical() {
        return physical;
    }

    private <T> T call(boolean large, Call<T> call) throws MySqlException {
        return send(large, statement -> {
            physical.beginIfNeeded(statement);
            return call.on(statement);
        });
    }

    /** For what must not begin a transaction. */
    private <T> T send(boolean large, Call<T> call) throws MySqlException {
        Future<?> watchdog =
                large && timeoutMillis > 0 ? timer.schedule(this::giveUp, timeoutMillis, TimeUnit.MILLISECONDS) : null;
        inUse.lock();
        blockers = "";
        runningSince = OptionalLong.of(System.nanoTime());
        try (Statement statement = pooled.createStatement()) {
            inTransaction = !pooled.getAutoCommit();
            statement.setEscapeProcessing(false);
            return call.on(statement);
        } catch (SQLException e) {
            throw failed(e);
        } finally {
            runningSince = OptionalLong.empty();
            wasUsedSincePing = true;
            inUse.unlock();
            if (watchdog != null) {
                watchdog.cancel(false);
            }
        }
    }

    /** Leaves the next borrower no transaction, lock or variable. */
    @Override
    public void close() {
        inUse.lock();
        try {
            if (!isReturned && !broken) {
                reset();
            }
        } catch (MySqlException cannotBeReset) {
            abort();
        } finally {
            boolean wasReturned = markReturned();
            inUse.unlock();
            if (!wasReturned) {
                onClose.accept(this);
            }
        }
    }

    private synchronized boolean markReturned() {
        boolean before = isReturned;
        isReturned = true;
        return before;
    }

    private void reset() throws MySqlException {

        for (String variable : List.copyOf(changedVariables.keySet())) {
            set(variable, requireNonNull(physical.initialValues.get(variable)));
        }
        for (String statement : undo) {
            execute(statement);
        }
        if (inTransaction) {
            // Else HikariCP would, and would keep the connection even if that failed.
            rollback();
        }
    }
}
