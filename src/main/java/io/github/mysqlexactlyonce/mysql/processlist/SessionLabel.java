package io.github.mysqlexactlyonce.mysql.processlist;

import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.OptionalLong;
import java.util.UUID;
import org.apache.flink.annotation.Internal;

/**
 * Proves which of a server's sessions is ours, by a named lock that the session holds and nobody else ever asks for.
 *
 * <p>An id proves nothing. It recurs on other servers and after a restart, a proxy lends the session behind it to other
 * clients, and ProxySQL takes the number in a KILL for one of its own clients. The lock ends when the session stops
 * being ours, and the server itself turns it into an id.
 */
@Internal
public final class SessionLabel {
    private final String name = Sql.string("mysql-exactly-once " + UUID.randomUUID());

    /** Where the server or a proxy refuses named locks, the label stays on no session, so none is ever killed. */
    public void putOn(Statement statement) throws SQLException {
        try {
            statement.execute("DO GET_LOCK(" + name + ", 0)");
        } catch (SQLException refused) {
            if (ErrorClass.of(refused) == ErrorClass.RECONNECT) {
                throw refused;
            }
        }
    }

    /** The id of the session, if it is on this statement's server. */
    public OptionalLong find(Statement statement) throws SQLException {
        try (ResultSet row = statement.executeQuery("SELECT IS_USED_LOCK(" + name + ")" + Sql.ON_THE_PRIMARY)) {
            return row.next() && row.getObject(1) != null ? OptionalLong.of(row.getLong(1)) : OptionalLong.empty();
        }
    }

    /** Ends the session if it is on this statement's server, and returns its id. */
    public OptionalLong kill(Statement statement) throws SQLException {
        return kill(statement, "CONNECTION");
    }

    /** Like {@link #kill}, but ends only the statement that the session is running. */
    public OptionalLong killQuery(Statement statement) throws SQLException {
        return kill(statement, "QUERY");
    }

    private OptionalLong kill(Statement statement, String what) throws SQLException {
        OptionalLong id = find(statement);
        if (id.isPresent()) {
            statement.execute("KILL " + what + " IS_USED_LOCK(" + name + ")");
        }
        return id;
    }
}
