package io.github.mysqlexactlyonce.mysql;

import static java.util.Objects.requireNonNull;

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

    private final Queue<Session> abandoned = new ConcurrentLinkedQueue<>();

    /** A session's id recurs after a restart and on other servers; with the server and the client's port it does not. */
    static @Nullable String identity(Statement statement, String id) throws SQLException {
        try (ResultSet result = statement.executeQuery(
                "SELECT CONCAT(@@server_uuid, ' ', id, ' ', host) FROM information_schema.processlist WHERE id = "
                        + id)) {
            return result.next() ? result.getString(1) : null;
        }
    }

    void add(Session lost) {
        if (lost.physical().identity != null && abandoned.add(lost) && abandoned.size() > REMEMBERED) {
            abandoned.poll();
        }
    }

    /** Ends those that are on this connection's server. */
    void endThrough(ServerConnection connection) {
        for (Session session : List.copyOf(abandoned)) {
            String lost = requireNonNull(session.physical().identity);
            String[] serverAndId = lost.split(" ", -1);
            if (connection.identity != null && connection.identity.startsWith(serverAndId[0])) {
                try (Statement statement = connection.createStatement()) {
                    boolean isStillThere = lost.equals(identity(statement, serverAndId[1]));
                    if (abandoned.remove(session) && isStillThere) {
                        statement.execute("KILL " + serverAndId[1]);
                        LOG.info(
                                "Ended abandoned MySQL session {} to free its locks on {}.",
                                serverAndId[1],
                                session.table());
                    }
                } catch (SQLException endedMeanwhile) {
                    LOG.debug("Could not end MySQL session {} on {}.", serverAndId[1], session.table(), endedMeanwhile);
                }
            }
        }
    }
}
