package io.github.mysqlexactlyonce.faults;

import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.ServerKind;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** What a DBA sees of, and does to, the sessions of a database's account. */
final class Sessions {
    private static final int UNKNOWN_THREAD = 1094;

    private Sessions() {}

    static List<String> of(TestDatabase db) {
        return db.rows("SELECT id FROM information_schema.processlist WHERE user = '" + db.username() + "'");
    }

    static void killAll(TestDatabase db) throws SQLException {
        try (Connection root = db.connect()) {
            for (String id : of(db)) {
                try {
                    run(root, "KILL " + id);
                } catch (SQLException e) {
                    if (e.getErrorCode() != UNKNOWN_THREAD) {
                        throw e;
                    }
                }
            }
        }
    }

    /** Whether a session waits for a row lock in this database. */
    static boolean waitsForRow(TestDatabase db) {
        if (MySqlServer.chosenKind() != ServerKind.MYSQL_8) {
            return db.rows("SHOW ENGINE INNODB STATUS")
                    .get(0)
                    .matches("(?s).*LIST OF TRANSACTIONS.*TO BE GRANTED:\\s[^\\n]*`" + db.name() + "`.*");
        }
        return db.number("SELECT COUNT(*) FROM performance_schema.data_locks WHERE lock_status = 'WAITING'"
                        + " AND object_schema = DATABASE()")
                > 0;
    }

    static long waitingForTable(TestDatabase db) {
        return db.number("SELECT COUNT(*) FROM information_schema.processlist WHERE db = DATABASE()"
                + " AND state = 'Waiting for table metadata lock'");
    }

    /** Runs a statement in a transaction that holds its locks until the connection is closed. */
    static Connection holding(TestDatabase db, String statement) throws SQLException {
        Connection root = db.connect();
        root.setAutoCommit(false);
        run(root, statement);
        return root;
    }

    static void run(Connection connection, String sql) throws SQLException {
        try (var statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
