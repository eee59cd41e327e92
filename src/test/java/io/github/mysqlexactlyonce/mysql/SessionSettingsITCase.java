package io.github.mysqlexactlyonce.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SessionSettingsITCase {
    private final TestDatabase db = MySqlServer.shared().newDatabase();

    @AfterEach
    void dropDatabase() {
        db.close();
    }

    @Test
    void keepsTheModesThatDecideWhatIsStored() throws Exception {
        db.execute(
                "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, at DATETIME, v TEXT, n INT DEFAULT 0, q INT AS (1 DIV n) STORED)");
        try (var pool = pool(
                        "sql_mode='ANSI,NO_BACKSLASH_ESCAPES,NO_AUTO_VALUE_ON_ZERO,TIME_TRUNCATE_FRACTIONAL'",
                        Access.WRITE);
                Session session = pool.borrow()) {
            session.execute(
                    "INSERT INTO t (id, at, v) VALUES (0, '2024-12-31 23:59:59.999', " + Sql.string("a\\'b") + ")");
            session.commit();

            assertThat(text(session, "SELECT @@sql_mode"))
                    .contains("STRICT_ALL_TABLES")
                    .doesNotContain("ANSI");
            assertThat(text(session, "SELECT CONCAT_WS('|', id, at, v, q) FROM t"))
                    .isEqualTo("0|2024-12-31 23:59:59|a\\'b");
            String definition = session.queryOne("SHOW CREATE TABLE t", row -> row.getString(2));
            assertThat(definition).contains("`id` int NOT NULL AUTO_INCREMENT");
        }
    }

    @Test
    void usesItsDatabaseWhereTheServerQuotesNamesDifferently() throws Exception {
        try (MySqlServer server = MySqlServer.start("--sql-mode=ANSI")) {
            TestDatabase own = server.newDatabase();
            var options = new ConnectionOptions(own.url(), own.username(), own.password(), Map.of(), Duration.ZERO);
            try (var pool = new ConnectionPool(options, Access.WRITE, 1);
                    Session session = pool.borrow()) {
                assertThat(text(session, "SELECT DATABASE()")).isEqualTo(own.name());
            }
        }
    }

    @Test
    void eachReadSeesWhatIsCommittedWhereAutocommitIsOff() throws Exception {
        db.execute("CREATE TABLE t (v INT)", "INSERT INTO t VALUES (1)");
        try (var pool = pool("autocommit=0", Access.READ);
                Session session = pool.borrow()) {
            assertThat(text(session, "SELECT v FROM t")).isEqualTo("1");
            db.execute("UPDATE t SET v = 2");
            assertThat(text(session, "SELECT v FROM t")).isEqualTo("2");
        }
    }

    @Test
    void countsWarningsThatTheServerDoesNotKeep() throws Exception {
        db.execute("GRANT SESSION_VARIABLES_ADMIN ON *.* TO " + db.username());
        try (var pool = pool("max_error_count=0,sql_notes=0", Access.WRITE);
                Session session = pool.borrow()) {
            session.execute("DROP TABLE IF EXISTS missing");
            assertThat(session.warningCount()).isOne();
        }
    }

    private ConnectionPool pool(String variables, Access access) {
        String url = db.url() + "&sessionVariables=" + variables;
        return new ConnectionPool(
                new ConnectionOptions(url, db.username(), db.password(), Map.of(), Duration.ZERO), access, 1);
    }

    private static String text(Session session, String query) throws MySqlException {
        return session.queryOne(query, row -> row.getString(1));
    }
}
