package io.github.mysqlexactlyonce.mysql.topology;

import com.mysql.cj.jdbc.JdbcConnection;
import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.ErrorCode;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import org.apache.flink.annotation.Internal;

/** Where a connection leads, as far as that decides how its transactions must begin and end. */
@Internal
public enum Topology {
    /** A server that is reached directly, or through something that only passes bytes on. */
    DIRECT,

    /**
     * A proxy reads the statements, and may send each to another server. It keeps to one within a transaction, but
     * takes a plain SELECT for the start of none.
     */
    RELAYED("START TRANSACTION"),

    /**
     * Group Replication rolls a transaction back from outside when another member's needs its locks. If the next
     * statement is a SAVEPOINT, MySQL reports nothing, and would commit the second half alone. InnoDB forgets its
     * savepoints in that rollback, so one from the very start shows it. The snapshot makes InnoDB take part by then.
     */
    GROUP_MEMBER("START TRANSACTION WITH CONSISTENT SNAPSHOT", "SAVEPOINT whole_transaction");

    @SuppressWarnings("ImmutableEnumChecker") // List.of makes it so.
    private final List<String> beginning;

    Topology(String... beginning) {
        this.beginning = List.of(beginning);
    }

    /** Refuses a Galera node that is cut off from its cluster, which takes logins and is not read-only. */
    public static Topology of(JdbcConnection connection, Statement statement) throws SQLException {
        if (show(statement, "VARIABLES", "wsrep_on").equals("ON")
                && !show(statement, "STATUS", "wsrep_ready").equals("ON")) {
            throw ErrorCode.GALERA_NODE_NOT_READY.asError(
                    "the node is not part of a working Galera cluster", "08S01", null);
        }
        if (!show(statement, "VARIABLES", "group_replication_group_name").isEmpty()) {
            return GROUP_MEMBER;
        }
        // A proxy that reads statements greets its clients itself, with an id of its own and often another version.
        try (ResultSet server = statement.executeQuery("SELECT CONNECTION_ID(), VERSION()" + Sql.ON_THE_PRIMARY)) {
            server.next();
            boolean greetedItself = server.getLong(1) == connection.getId()
                    && connection.getServerVersion().toString().endsWith(server.getString(2));
            return greetedItself ? DIRECT : RELAYED;
        }
    }

    /** An account with SUPER or CONNECTION_ADMIN would write through {@code read_only}, so ask. */
    public static void requireWritable(Statement statement) throws SQLException {
        try (ResultSet result =
                statement.executeQuery("SELECT @@read_only OR @@innodb_read_only" + Sql.ON_THE_PRIMARY)) {
            if (result.next() && result.getBoolean(1)) {
                throw ErrorCode.READ_ONLY.asError("the server is read-only", "HY000", null);
            }
        }
    }

    /** For a session that is in no transaction. */
    public void begin(Statement statement) throws SQLException {
        for (String sql : beginning) {
            statement.execute(sql);
        }
    }

    /** Fails, in a way that is retried, if the server has silently rolled back a part of the transaction. */
    public void requireWhole(Statement statement) throws SQLException {
        if (this == GROUP_MEMBER) {
            try {
                statement.execute("RELEASE SAVEPOINT whole_transaction");
            } catch (SQLException gone) {
                throw ErrorClass.of(gone) == ErrorClass.RECONNECT
                        ? gone
                        : ErrorCode.GROUP_CONFLICT.asError(
                                "The transaction was rolled back for one of another member of the group.",
                                "40000",
                                gone);
            }
        }
    }

    /** Empty where the server knows no such name. */
    private static String show(Statement statement, String what, String name) throws SQLException {
        try (ResultSet row = statement.executeQuery("SHOW GLOBAL " + what + " LIKE " + Sql.string(name))) {
            return row.next() ? Objects.toString(row.getString(2), "") : "";
        }
    }
}
