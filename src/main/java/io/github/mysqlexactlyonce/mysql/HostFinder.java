package io.github.mysqlexactlyonce.mysql;

import com.mysql.cj.conf.HostInfo;
import com.mysql.cj.exceptions.CJException;
import com.mysql.cj.jdbc.MysqlDataSource;
import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.ErrorCode;
import io.github.mysqlexactlyonce.mysql.topology.Topology;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Connects to one host of the URL at a time. The driver's own failover would move an open transaction to another
 * server, forget its first half and let the COMMIT succeed.
 */
@SuppressWarnings("serial") // Never serialized; the driver's class only supplies the rest of DataSource.
final class HostFinder extends MysqlDataSource {
    private static final Logger LOG = LoggerFactory.getLogger(HostFinder.class);

    private final List<HostInfo> hosts;
    private final Optional<PasswordFile> passwordFile;
    private final String table;
    private final Access access;
    private final Runnable onFoundDead;
    private final int socketTimeoutMillis;
    private volatile int lastGood;
    private volatile boolean hasLoggedIn;
    private volatile @Nullable SQLException lastFailure;
    private volatile boolean closed;

    HostFinder(ConnectionOptions options, Access access, Runnable onFoundDead) {
        this.hosts = options.hosts();
        this.passwordFile = options.passwordFile();
        this.socketTimeoutMillis = options.socketTimeoutMillis();
        this.table = options.table();
        this.access = access;
        this.onFoundDead = onFoundDead;
    }

    @Override
    public Connection getConnection() throws SQLException {
        try {
            ServerConnection connection = connect();
            lastFailure = null;
            return connection;
        } catch (SQLException failure) {
            lastFailure = failure;
            throw failure;
        }
    }

    /** The seconds for which a pool that closes waits for a connection that is being made. */
    @Override
    public int getLoginTimeout() {
        return 1;
    }

    /** Empty if the last try to connect succeeded. */
    Optional<SQLException> lastFailure() {
        return Optional.ofNullable(lastFailure);
    }

    void requireOpen() throws SQLException {
        if (closed) {
            throw new SQLException("the connection is no longer needed", "08003");
        }
    }

    /** Refuses any connection that is still being made. */
    void close() {
        closed = true;
    }

    /** A connection beside the pool, whose failure the pool does not hear of. */
    ServerConnection connect() throws SQLException {
        String password = null;
        if (passwordFile.isPresent()) {
            try {
                password = passwordFile.get().read();
            } catch (SQLException unreadable) {
                throw passingDuringRotation(unreadable);
            }
        }
        if (access == Access.READ && hosts.size() > 1) {
            try {
                return connect(password, true);
            } catch (SQLException noPrimary) {
                LOG.info("Reading {} from any host that answers: {}", table, noPrimary.getMessage());
            }
        }
        return connect(password, access != Access.READ);
    }

    /** The file and the account never change at the same instant, so a login that has worked is waited for. */
    private SQLException passingDuringRotation(SQLException refusal) {
        return hasLoggedIn && passwordFile.isPresent()
                ? new SQLException(refusal.getMessage() + " (The password may be in the middle of a change.)", "08004")
                : refusal;
    }

    private ServerConnection connect(@Nullable String password, boolean writable) throws SQLException {
        List<SQLException> failures = new ArrayList<>();
        StringJoiner tried = new StringJoiner("; ");
        int first = lastGood;
        for (int i = 0; i < hosts.size(); i++) {
            int index = (first + i) % hosts.size();
            try {
                ServerConnection connection = connect(forLogin(hosts.get(index), password), writable);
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
        String remedy = ErrorClass.of(decisive) == ErrorClass.FATAL
                ? ". Check 'url', 'username' and '" + (password == null ? "password" : "password-file") + "'."
                : "";
        SQLException failure = ErrorCode.reworded(decisive, "Cannot connect to MySQL at " + tried + remedy, decisive);
        throw failures.stream().anyMatch(ErrorCode.WRONG_PASSWORD::matches) ? passingDuringRotation(failure) : failure;
    }

    private ServerConnection connect(HostInfo host, boolean writable) throws SQLException {
        ServerConnection connection;
        try {
            connection = new ServerConnection(host, onFoundDead);
            hasLoggedIn = true;
        } catch (CJException badProperty) {
            throw new SQLException(badProperty.getMessage(), badProperty);
        }
        try (Statement statement = connection.createStatement()) {

            SessionSettings.apply(
                    statement,
                    connection.version.dialect(),
                    access,
                    host.getProperty(ConnectionOptions.ADDED_SQL_MODE));
            if (writable) {
                Topology.requireWritable(statement);
            }
            if (access == Access.WRITE) {
                connection.topology = Topology.of(connection, statement);
                connection.label.putOn(statement);
            }
            requireOpen();
            connection.setNetworkTimeout(Runnable::run, socketTimeoutMillis);
            return connection;
        } catch (SQLException failure) {
            connection.close();
            if (connection.version.otherProduct().isPresent() && ErrorClass.of(failure) == ErrorClass.FATAL) {
                throw ErrorCode.reworded(
                        failure,
                        "the server is " + connection.version + ", which refuses the connector's session: "
                                + failure.getMessage(),
                        null);
            }
            throw failure;
        }
    }

    /** The driver's {@code connectTimeout} ends with TCP's handshake, which a frozen server or a proxy still gives. */
    private static HostInfo forLogin(HostInfo host, @Nullable String fromFile) {
        Map<String, String> properties = new HashMap<>(host.getHostProperties());
        properties.put("socketTimeout", host.getProperty("connectTimeout"));
        return new HostInfo(
                host,
                host.getHost(),
                host.getPort(),
                host.getUser(),
                fromFile == null ? host.getPassword() : fromFile,
                properties);
    }

    /** The driver wraps what went wrong with a socket in several lines of boilerplate. */
    private static String reason(SQLException failure) {
        Throwable root = failure;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        if (root instanceof DateTimeException) {
            return root.getMessage() + " (in a URL, the + of a time zone is written %2B)";
        }
        return root instanceof IOException ? root.toString() : String.valueOf(root.getMessage());
    }
}
