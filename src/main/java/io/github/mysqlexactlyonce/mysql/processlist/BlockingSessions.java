package io.github.mysqlexactlyonce.mysql.processlist;

import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.flink.annotation.Internal;

/** Names the sessions that another waits for, as far as the account may see them. Their statements may hold secrets. */
@Internal
public final class BlockingSessions {
    public static final String UNKNOWN =
            "The log would name the blocking session if the account had PROCESS, or SELECT on performance_schema.";

    private static final String THREAD =
            "SELECT DISTINCT b.processlist_id, b.processlist_user, b.processlist_host, b.processlist_command, b.processlist_time";

    private enum Source {
        ROW_LOCKS(
                "It waited for a row lock of ",
                THREAD
                        + " FROM performance_schema.data_lock_waits l"
                        + " JOIN performance_schema.threads w ON w.thread_id = l.requesting_thread_id"
                        + " JOIN performance_schema.threads b ON b.thread_id = l.blocking_thread_id"
                        + " WHERE w.processlist_id = %d"),
        METADATA_LOCKS(
                "It waited for a metadata lock, held by ",
                THREAD
                        + " FROM performance_schema.metadata_locks wanted"
                        + " JOIN performance_schema.metadata_locks held ON held.object_type = wanted.object_type"
                        + " AND held.object_schema <=> wanted.object_schema AND held.object_name <=> wanted.object_name"
                        + " JOIN performance_schema.threads w ON w.thread_id = wanted.owner_thread_id"
                        + " JOIN performance_schema.threads b ON b.thread_id = held.owner_thread_id"
                        + " WHERE wanted.lock_status = 'PENDING' AND held.lock_status = 'GRANTED'"
                        + " AND b.thread_id <> w.thread_id AND w.processlist_id = %d"),
        /** Needs only PROCESS, and exists on every server, but does not tell who holds which lock. */
        TRANSACTIONS(
                "These have had row locks since before it began to wait: ",
                "SELECT p.id, p.user, p.host, p.command, p.time FROM information_schema.innodb_trx w"
                        + " JOIN information_schema.innodb_trx b ON b.trx_started <= w.trx_wait_started"
                        + " JOIN information_schema.processlist p ON p.id = b.trx_mysql_thread_id"
                        + " WHERE b.trx_state <> 'LOCK WAIT' AND b.trx_lock_structs > 0 AND w.trx_mysql_thread_id = %d");

        private final String introduction;
        private final String query;

        Source(String introduction, String query) {
            this.introduction = introduction;
            this.query = query;
        }
    }

    private BlockingSessions() {}

    /** A sentence for an error. It must be asked for during the wait, of which the server keeps no record. */
    public static Optional<String> of(SessionLabel waiter, Statement statement) throws SQLException {
        OptionalLong id = waiter.find(statement);
        if (id.isPresent()) {
            for (Source source : Source.values()) {
                List<String> sessions = ask(statement, source.query.replace("%d", String.valueOf(id.getAsLong())));
                if (!sessions.isEmpty()) {
                    return Optional.of(source.introduction + String.join(", ", sessions) + ".");
                }
            }
        }
        return Optional.empty();
    }

    private static List<String> ask(Statement statement, String query) throws SQLException {
        List<String> sessions = new ArrayList<>();
        try (ResultSet row = statement.executeQuery(Sql.TAG + query + " ORDER BY 5 DESC LIMIT 5")) {
            while (row.next()) {
                sessions.add(String.format(
                        "session %s (%s@%s, %s for %s s)",
                        row.getString(1), row.getString(2), row.getString(3), row.getString(4), row.getString(5)));
            }
        } catch (SQLException deniedOrAbsent) {
            if (ErrorClass.of(deniedOrAbsent) == ErrorClass.RECONNECT) {
                throw deniedOrAbsent;
            }
        }
        return sessions;
    }
}
