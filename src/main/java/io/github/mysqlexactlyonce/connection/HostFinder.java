package io.github.mysqlexactlyonce.connection;

import com.mysql.cj.conf.HostInfo;
import com.mysql.cj.conf.PropertyDefinitions;
import com.mysql.cj.jdbc.ConnectionImpl;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.MysqlDataSource;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Connects to one host of the URL at a time. The driver's own failover would move an open transaction to another
 * server, forget its first half and let the COMMIT succeed.
 */
@SuppressWarnings("serial") // Never serialized; the driver's class only supplies the rest of DataSource.
final class HostFinder extends MysqlDataSource {
    static {
        // That thread would outlive the job and pin its class loader. Every connection here is closed by its pool.
        System.getProperties().putIfAbsent(PropertyDefinitions.SYSP_disableAbandonedConnectionCleanup, "true");
    }

    private static final String SETTINGS =
            "SET sql_mode = CONCAT_WS(',', 'STRICT_ALL_TABLES,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION',"
                    + " IF(FIND_IN_SET('NO_ZERO_DATE', @@sql_mode), 'NO_ZERO_DATE', NULL),"
                    + " IF(FIND_IN_SET('NO_ZERO_IN_DATE', @@sql_mode), 'NO_ZERO_IN_DATE', NULL)),"
                    + " sql_safe_updates = OFF, sql_select_limit = 18446744073709551615, sql_quote_show_create = ON";

    /** Lock waits end before the socket's time-out; a session that was cut off silently soon loses its locks. */
    private static final String WRITE_SETTINGS =
            ", innodb_lock_wait_timeout = 10, lock_wait_timeout = 10, wait_timeout = 60,"
                    + " completion_type = 'NO_CHAIN',"
                    + " transaction_isolation = IF(@@binlog_format = 'STATEMENT', 'REPEATABLE-READ', 'READ-COMMITTED')";

    private final List<HostInfo> hosts;
    private final Access access;
    private final AbandonedSessions abandoned;
    private final AtomicReference<Connection> probed = new AtomicReference<>();
    private volatile int lastGood;

    HostFinder(ConnectionOptions options, Access access, AbandonedSessions abandoned) {
        this.hosts = options.hosts();
        this.access = access;
        this.abandoned = abandoned;
    }

    /** Connects on the caller's thread, so that it learns of a failure at once, and keeps the result for the pool. */
    void probe() throws SQLException {
        probed.set(getConnection());
    }

    void dropProbe() throws SQLException {
        Connection unused = probed.getAndSet(null);
        if (unused != null) {
            unused.close();
        }
    }

    @Override
    public Connection getConnection() throws SQLException {
        Connection ready = probed.getAndSet(null);
        if (ready != null) {
            return ready;
        }
        List<SQLException> failures = new ArrayList<>();
        StringJoiner tried = new StringJoiner("; ");
        int first = lastGood;
        for (int i = 0; i < hosts.size(); i++) {
            int index = (first + i) % hosts.size();
            try {
                Connection connection = connect(hosts.get(index));
                lastGood = index;
                return connection;
            } catch (SQLException failure) {
                failures.add(failure);
                tried.add(hosts.get(index).getHostPortPair() + ": " + reason(failure));
            }
        }
        // While any host may yet come back, the failure is a passing one.
        SQLException decisive = failures.stream()
                .filter(failure -> ErrorClass.of(failure) != ErrorClass.FATAL)
                .findFirst()
                .orElse(failures.get(0));
        String remedy = ErrorClass.of(decisive) == ErrorClass.FATAL ? ". Check 'url', 'username' and 'password'." : "";
        throw new SQLException(
                "Cannot connect to MySQL at " + tried + remedy,
                decisive.getSQLState(),
                decisive.getErrorCode(),
                decisive);
    }

    /** The seconds that a closing pool waits for its connecting thread. At the driver's 0 it warns of a time-out. */
    @Override
    public int getLoginTimeout() {
        return 1;
    }

    private Connection connect(HostInfo host) throws SQLException {
        JdbcConnection connection;
        try {
            connection = ConnectionImpl.getInstance(host);
        } catch (com.mysql.cj.exceptions.CJException badProperty) {
            throw new SQLException(badProperty.getMessage(), badProperty);
        }
        try (Statement statement = connection.createStatement()) {
            requireSupported(connection);
            statement.execute(access == Access.WRITE ? SETTINGS + WRITE_SETTINGS : SETTINGS);
            if (access == Access.WRITE) {
                requireWritable(statement);
                abandoned.opened(connection, statement);
            }
            return connection;
        } catch (SQLException failure) {
            connection.abortInternal();
            throw failure;
        }
    }

    /** An account with SUPER or CONNECTION_ADMIN would write through {@code read_only}, so ask. */
    static void requireWritable(Statement statement) throws SQLException {
        try (ResultSet result = statement.executeQuery("SELECT @@read_only OR @@innodb_read_only")) {
            if (result.next() && result.getBoolean(1)) {
                throw new SQLException("the server is read-only", "HY000", 1290);
            }
        }
    }

    private static void requireSupported(JdbcConnection connection) throws SQLException {
        String version = connection.getServerVersion().toString();
        if (version.contains("MariaDB") || !connection.getSession().versionMeetsMinimum(8, 0, 19)) {
            throw new SQLException("the server is version " + version + ", but this connector needs MySQL 8.0.19 or"
                    + " later and does not support MariaDB");
        }
    }

    /** The driver wraps what went wrong with a socket in several lines of boilerplate. */
    private static String reason(SQLException failure) {
        Throwable root = failure;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        return root instanceof IOException ? root.toString() : String.valueOf(root.getMessage());
    }
}
