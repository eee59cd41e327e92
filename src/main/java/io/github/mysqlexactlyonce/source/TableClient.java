package io.github.mysqlexactlyonce.source;

import io.github.mysqlexactlyonce.mysql.ConnectionPool;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.error.Retry;
import java.io.IOException;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** One connection to a table, for one thread. After a failure it reads the table's definition again. */
@Internal
public final class TableClient implements AutoCloseable {
    public interface Work<T> {
        T run(Session session, BoundTable table) throws IOException;
    }

    private final TableRead read;
    private final ConnectionPool pool;
    private final Retry retry;
    private @Nullable BoundTable table;
    private volatile boolean closed;

    public TableClient(TableRead read) {
        this(read, new Retry(read.connection().retryTimeout()));
    }

    public TableClient(TableRead read, Retry retry) {
        this.read = read;
        this.pool = new ConnectionPool(read.connection(), read.access(), 1);
        this.retry = retry;
    }

    /** Repeats the work until it succeeds or the retries are used up. */
    public <T> T call(Work<T> work) throws IOException {
        return retrying(() -> pool.withSession(session -> work.run(session, table(session))));
    }

    /** For work that keeps a session from one call to the next. */
    public <T> T retrying(Retry.Attempt<T> attempt) throws IOException {
        return retry.call("read " + read.table(), () -> {
            try {
                return attempt.run();
            } catch (MySqlException failure) {
                table = null;
                throw failure;
            }
        });
    }

    public Session borrow() throws MySqlException {
        return pool.borrow();
    }

    public BoundTable table(Session session) throws IOException {
        if (table == null) {
            table = new BoundTable(session, read);
            table.warnOfCutFractions();
        }
        return table;
    }

    public boolean isClosed() {
        return closed;
    }

    /** May be called from any thread; work that is under way fails. */
    @Override
    public void close() {
        closed = true;
        retry.stop();
        pool.close();
    }
}
