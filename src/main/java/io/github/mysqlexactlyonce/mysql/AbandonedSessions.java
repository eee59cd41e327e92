package io.github.mysqlexactlyonce.mysql;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ends a pool's sessions that were cut off without the server noticing, since they still hold their locks. */
final class AbandonedSessions {
    private static final Logger LOG = LoggerFactory.getLogger(AbandonedSessions.class);

    private static final int REMEMBERED = 64;

    private final Queue<String> identities = new ConcurrentLinkedQueue<>();

    /** A session's id recurs after a restart and on other servers; with the server and the client's port it does not. */
    static @Nullable String identity(Statement statement, String id) throws SQLException {
        try (ResultSet result = statement.executeQuery(
                "SELECT CONCAT(@@server_uuid, ' ', id, ' ', host) FROM information_schema.processlist WHERE id = "
                        + id)) {
            return result.next() ? result.getString(1) : null;
        }
    }

    void add(ServerConnection lost) {
        if (lost.identity != null && identities.add(lost.identity) && identities.size() > REMEMBERED) {
            identities.poll();
        }
    }

    /** Ends those that are on this connection's server. */
    void endThrough(ServerConnection connection) {
        for (String lost : List.copyOf(identities)) {
            String[] serverAndId = lost.split(" ", -1);
            if (connection.identity != null && connection.identity.startsWith(serverAndId[0])) {
                try (Statement statement = connection.createStatement()) {
                    boolean isStillThere = lost.equals(identity(statement, serverAndId[1]));
                    if (identities.remove(lost) && isStillThere) {
                        statement.execute("KILL " + serverAndId[1]);
                        LOG.info("Ended abandoned MySQL session {} to free its locks.", serverAndId[1]);
                    }
                } catch (SQLException endedMeanwhile) {
                    LOG.debug("Could not end MySQL session {}.", serverAndId[1], endedMeanwhile);
                }
            }
        }
    }
}
