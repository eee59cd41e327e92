package io.github.mysqlexactlyonce.mysql;

import com.mysql.cj.conf.HostInfo;
import com.mysql.cj.conf.PropertyDefinitions;
import com.mysql.cj.exceptions.CJException;
import com.mysql.cj.jdbc.ConnectionImpl;
import com.mysql.cj.jdbc.JdbcConnection;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Connects to one host of the URL at a time. The driver's own failover would move an open transaction to another
 * server, forget its first half and let the COMMIT succeed.
 */
final class HostFinder {
    static {
        // That thread would outlive the job and pin its class loader. Every connection here is closed by its pool.
        System.getProperties().putIfAbsent(PropertyDefinitions.SYSP_disableAbandonedConnectionCleanup, "true");
    }

    private static final Logger LOG = LoggerFactory.getLogger(HostFinder.class);

    private final List<HostInfo> hosts;
    private final Access access;
    private final AbandonedSessions abandoned;
    private final int socketTimeoutMillis;
    private final AtomicBoolean hasLostServer = new AtomicBoolean();
    private final AtomicLong reconnects = new AtomicLong();
    private volatile int lastGood;

    HostFinder(ConnectionOptions options, Access access, AbandonedSessions abandoned) {
        this.hosts = options.hosts();
        this.socketTimeoutMillis = options.socketTimeoutMillis();
        this.access = access;
        this.abandoned = abandoned;
    }

    void lostServer() {
        hasLostServer.set(true);
    }

    /** How often a connection was made after one was lost. */
    long reconnects() {
        return reconnects.get();
    }

    JdbcConnection connect() throws SQLException {
        if (access == Access.READ && hosts.size() > 1) {
            try {
                return connect(true);
            } catch (SQLException noPrimary) {
                LOG.info("Reading from any host that answers: {}", noPrimary.getMessage());
            }
        }
        return connect(access != Access.READ);
    }

    private JdbcConnection connect(boolean writable) throws SQLException {
        List<SQLException> failures = new ArrayList<>();
        StringJoiner tried = new StringJoiner("; ");
        int first = lastGood;
        for (int i = 0; i < hosts.size(); i++) {
            int index = (first + i) % hosts.size();
            try {
                JdbcConnection connection = connect(hosts.get(index), writable);
                lastGood = index;
                if (hasLostServer.getAndSet(false)) {
                    reconnects.incrementAndGet();
                }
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

    private JdbcConnection connect(HostInfo host, boolean writable) throws SQLException {
        WatchedConnection connection;
        try {
            connection = new WatchedConnection(impatient(host));
        } catch (CJException badProperty) {
            throw new SQLException(badProperty.getMessage(), badProperty);
        }
        try (Statement statement = connection.createStatement()) {
            requireSupported(connection);
            connection.sqlModes = SessionSettings.apply(statement, access);
            if (writable) {
                requireWritable(statement);
            }
            if (access == Access.WRITE) {
                abandoned.opened(connection, statement);
            }
            connection.setNetworkTimeout(Runnable::run, socketTimeoutMillis);
            return connection;
        } catch (SQLException failure) {
            connection.abortInternal();
            throw failure;
        }
    }

    /** The driver's {@code connectTimeout} ends with TCP's handshake, which a frozen server or a proxy still gives. */
    private static HostInfo impatient(HostInfo host) {
        Map<String, String> properties = new HashMap<>(host.getHostProperties());
        properties.put("socketTimeout", host.getProperty("connectTimeout"));
        return new HostInfo(host, host.getHost(), host.getPort(), host.getUser(), host.getPassword(), properties);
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

    /** HikariCP replaces an idle connection that has died without telling anyone. */
    @SuppressWarnings("serial") // Never serialized.
    final class WatchedConnection extends ConnectionImpl {
        Set<String> sqlModes = Set.of();

        WatchedConnection(HostInfo host) throws SQLException {
            super(host);
        }

        @Override
        public boolean isValid(int seconds) throws SQLException {
            boolean valid = super.isValid(seconds);
            if (!valid) {
                lostServer();
            }
            return valid;
        }
    }
}
