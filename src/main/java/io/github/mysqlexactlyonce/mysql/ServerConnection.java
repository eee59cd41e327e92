package io.github.mysqlexactlyonce.mysql;

import com.mysql.cj.conf.HostInfo;
import com.mysql.cj.jdbc.ConnectionImpl;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The driver's connection to one host, which can be ended without waiting for a server that may have gone silent. */
@SuppressWarnings("serial") // Never serialized.
final class ServerConnection extends ConnectionImpl {

    private final Runnable onFoundDead;

    /** What the variables that borrowers have asked about were at first. */
    final Map<String, Long> initialValues = new HashMap<>();

    /** The default database that a borrower has last chosen. */
    String chosenDatabase = "";

    /** See {@link AbandonedSessions}. */
    @Nullable
    String identity;

    ServerConnection(HostInfo host, Runnable onFoundDead) throws SQLException {
        super(host);
        this.onFoundDead = onFoundDead;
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
