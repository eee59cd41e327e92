package io.github.mysqlexactlyonce.mysql;

import com.mysql.cj.conf.HostInfo;
import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.conf.RuntimeProperty;
import com.mysql.cj.jdbc.ConnectionImpl;
import io.github.mysqlexactlyonce.mysql.dialect.ServerVersion;
import io.github.mysqlexactlyonce.mysql.processlist.SessionLabel;
import io.github.mysqlexactlyonce.mysql.topology.Topology;
import java.io.InputStream;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;

/** The driver's connection to one host, which can be ended without waiting for a server that may have gone silent. */
@SuppressWarnings("serial") // Never serialized.
final class ServerConnection extends ConnectionImpl {
    private final Runnable onFoundDead;

    /** What the variables that borrowers have asked about were at first. */
    final Map<String, Long> initialValues = new HashMap<>();

    /** The default database that a borrower has last chosen. */
    String chosenDatabase = "";

    /** Only a session for writing wears it. */
    final SessionLabel label = new SessionLabel();

    /** Only a session for writing finds it out. */
    Topology topology = Topology.DIRECT;

    final ServerVersion version;

    ServerConnection(HostInfo host, Runnable onFoundDead) throws SQLException {
        super(readingNoFiles(host));
        this.onFoundDead = onFoundDead;
        try (Statement statement = createStatement()) {
            this.version = ServerVersion.ask(statement);
        } catch (SQLException failure) {
            close();
            throw failure;
        }
    }

    /**
     * A server may answer any statement, even those of the login, by asking for a file. With an empty folder for such
     * files the driver offers LOAD DATA LOCAL, but finds nothing to send, whatever the user's properties say.
     */
    private static HostInfo readingNoFiles(HostInfo host) {
        Map<String, String> properties = new HashMap<>(host.getHostProperties());
        properties.put(PropertyKey.allowLoadLocalInfile.getKeyName(), "false");
        properties.put(PropertyKey.allowLoadLocalInfileInPath.getKeyName(), "");
        return new HostInfo(host, host.getHost(), host.getPort(), host.getUser(), host.getPassword(), properties);
    }

    /** Answers each request for a file with this stream while the statement runs, whichever file is named. */
    long load(Statement statement, String sql, InputStream data) throws SQLException {
        RuntimeProperty<Boolean> isAllowed = getPropertySet().getBooleanProperty(PropertyKey.allowLoadLocalInfile);
        getSession().setLocalInfileInputStream(data);
        isAllowed.setValue(true);
        try {
            return statement.executeLargeUpdate(sql);
        } finally {
            isAllowed.setValue(false);
            getSession().setLocalInfileInputStream(null);
        }
    }

    void beginIfNeeded(Statement statement) throws SQLException {
        if (!getSession().getServerSession().inTransactionOnServer()) {
            topology.begin(statement);
        }
    }

    @Override
    public boolean isValid(int seconds) throws SQLException {
        boolean valid = super.isValid(seconds);
        if (!valid) {
            onFoundDead.run();
        }
        return valid;
    }

    /** HikariCP puts the time-out back after it has found a connection dead, and would warn of the failure. */
    @Override
    public void setNetworkTimeout(Executor executor, int millis) throws SQLException {
        if (!isClosed()) {
            super.setNetworkTimeout(executor, millis);
        }
    }

    /** The driver would first wait for a ROLLBACK, which MySQL does by itself. */
    @Override
    public void close() {
        getSession().quit();
        cut();
    }

    /** May be called from any thread. */
    void cut() {
        getSession().forceClose();
    }
}
