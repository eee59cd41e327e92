package io.github.mysqlexactlyonce.mysql;

import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ends a pool's sessions that were cut off without the server noticing, since they still hold their locks. */
final class AbandonedSessions {
    private static final Logger LOG = LoggerFactory.getLogger(AbandonedSessions.class);

    private static final int REMEMBERED = 64;

    private final Queue<Session> abandoned = new ConcurrentLinkedQueue<>();

    void add(Session lost) {
        if (abandoned.add(lost) && abandoned.size() > REMEMBERED) {
            abandoned.poll();
        }
    }

    /** Those on another server than this connection's are left to its wait_timeout. */
    void endThrough(ServerConnection connection) {
        for (Session lost = abandoned.poll(); lost != null; lost = abandoned.poll()) {
            String table = lost.table();
            try (Statement statement = connection.createStatement()) {
                lost.physical()
                        .label
                        .kill(statement)
                        .ifPresent(
                                id -> LOG.info("Ended abandoned MySQL session {} to free its locks on {}.", id, table));
            } catch (SQLException failure) {
                LOG.debug("Could not end an abandoned MySQL session on {}.", table, failure);
                if (ErrorClass.of(failure) == ErrorClass.RECONNECT) {
                    add(lost);
                    return;
                }
            }
        }
    }
}
