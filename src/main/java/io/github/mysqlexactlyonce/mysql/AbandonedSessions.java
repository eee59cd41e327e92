package io.github.mysqlexactlyonce.mysql;

import static java.util.stream.Collectors.toList;

import com.mysql.cj.jdbc.JdbcConnection;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ends this pool's sessions that were cut off without the server noticing, since they still hold their locks. */
final class AbandonedSessions {
    private static final Logger LOG = LoggerFactory.getLogger(AbandonedSessions.class);

    /** A session's id recurs after a restart and on other servers; with the server and the client's port it does not. */
    private static final String IDENTITY =
            "SELECT CONCAT(@@server_uuid, ' ', id, ' ', host) FROM information_schema.processlist WHERE id = ";

    private static final int REMEMBERED = 64;

    private final Map<Connection, String> open = new WeakHashMap<>();
    private final Deque<String> abandoned = new ArrayDeque<>();

    /** Notes who a new session is, and uses it to end the abandoned ones on its server. */
    void opened(JdbcConnection connection, Statement statement) throws SQLException {
        String own = identity(statement, "CONNECTION_ID()");
        if (own == null) {
            return;
        }
        for (String lost : register(connection, own)) {
            String id = lost.split(" ", -1)[1];
            try {
                if (lost.equals(identity(statement, id))) {
                    statement.execute("KILL " + id);
                    LOG.info("Ended abandoned MySQL session {} to free its locks.", id);
                }
            } catch (SQLException endedMeanwhile) {
                LOG.debug("Could not end MySQL session {}.", id, endedMeanwhile);
            }
        }
    }

    synchronized void abandon(Connection connection) {
        String identity = open.remove(connection);
        if (identity != null) {
            abandoned.addLast(identity);
            if (abandoned.size() > REMEMBERED) {
                abandoned.removeFirst();
            }
        }
    }

    private synchronized List<String> register(Connection connection, String identity) {
        open.put(connection, identity);
        String server = identity.substring(0, identity.indexOf(' '));
        List<String> onThisServer =
                abandoned.stream().filter(lost -> lost.startsWith(server)).collect(toList());
        abandoned.removeAll(onThisServer);
        return onThisServer;
    }

    private static @Nullable String identity(Statement statement, String id) throws SQLException {
        try (ResultSet result = statement.executeQuery(IDENTITY + id)) {
            return result.next() ? result.getString(1) : null;
        }
    }
}
