package io.github.mysqlexactlyonce.mysql;

import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.MysqlDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Supplies one HikariCP pool with connections, and can cut them all: a polite close would wait for a silent server. */
@SuppressWarnings("serial") // Never serialized; the driver's class only supplies the rest of DataSource.
final class Lifeline extends MysqlDataSource {
    private static final Logger LOG = LoggerFactory.getLogger(Lifeline.class);

    private final HostFinder hostFinder;
    private final Set<JdbcConnection> opened = Collections.newSetFromMap(new WeakHashMap<>());
    private final AtomicReference<Connection> first = new AtomicReference<>();
    private volatile boolean isCut;

    /** Connects on the caller's thread, so that it learns of a failure at once. */
    Lifeline(HostFinder hostFinder) throws SQLException {
        this.hostFinder = hostFinder;
        first.set(connect());
    }

    @Override
    public Connection getConnection() throws SQLException {
        Connection ready = first.getAndSet(null);
        return ready != null ? ready : connect();
    }

    /** The seconds that HikariCP waits for its connecting thread when it closes, before it warns. */
    @Override
    public int getLoginTimeout() {
        return isCut ? 0 : 1;
    }

    /** Also ends any connection that is still being made. */
    void cut() {
        List<JdbcConnection> all;
        synchronized (opened) {
            isCut = true;
            all = List.copyOf(opened);
        }
        all.forEach(Lifeline::abort);
    }

    static void abort(JdbcConnection connection) {
        try {
            connection.abortInternal();
        } catch (SQLException e) {
            LOG.debug("Could not cut a connection.", e);
        }
    }

    private Connection connect() throws SQLException {
        JdbcConnection connection = hostFinder.connect();
        synchronized (opened) {
            if (!isCut) {
                opened.add(connection);
                return connection;
            }
        }
        abort(connection);
        throw new SQLException("The connection is no longer needed.", "08003");
    }
}
