package io.github.mysqlexactlyonce.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.testing.CatalogSession;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CatalogDdlITCase {
    private final TestDatabase db = MySqlServer.shared().newDatabase();
    private final CatalogSession sql = new CatalogSession(db);
    private final FlinkJob job = sql.job();

    @BeforeEach
    void useCatalog() throws Exception {
        job.run("USE CATALOG mysql");
    }

    @AfterEach
    void close() {
        sql.close();
        db.close();
    }

    @Test
    void aTableKeepsItsDeclaredLengthsKeyAndComments() throws Exception {
        job.run(
                "CREATE TABLE `t;--` (sku VARCHAR(40), n INT, name VARCHAR(255) NOT NULL COMMENT 'it''s \\', land CHAR(2), raw_ VARBINARY(16),"
                        + " price DECIMAL(8, 2), note STRING, PRIMARY KEY (n, sku) NOT ENFORCED) COMMENT 'all of them'");

        assertThat(columns("t;--"))
                .containsExactly(
                        "sku|varchar(40)|NO|",
                        "n|int|NO|",
                        "name|varchar(255)|NO|it's \\",
                        "land|char(2)|YES|",
                        "raw_|varbinary(16)|YES|",
                        "price|decimal(8,2)|YES|",
                        "note|longtext|YES|");
        assertThat(ddl("`t;--`")).contains("PRIMARY KEY (`n`,`sku`)", "COMMENT='all of them'");
        assertThatThrownBy(() -> job.run("INSERT INTO `t;--` (sku, n, name, land) VALUES ('a', 1, 'b', 'too long')"))
                .hasStackTraceContaining("Cannot store 'too long'");
        assertThatThrownBy(() -> job.run("CREATE TABLE `t;--` (n INT)")).hasStackTraceContaining("already exists");
        job.run("CREATE TABLE IF NOT EXISTS `t;--` (n INT)");

        job.run("DROP TABLE `t;--`");
        job.run("DROP TABLE IF EXISTS `t;--`");
        assertThat(db.rows("SHOW TABLES")).doesNotContain("t;--");
    }

    @Test
    void likeKeepsWhatFlinksTypesLeaveOut() throws Exception {
        db.execute(
                "CREATE TABLE s (id INT UNSIGNED PRIMARY KEY, name VARCHAR(255) COLLATE latin1_bin NOT NULL COMMENT 'who', size ENUM('s', 'it''s l'),"
                        + " doc JSON, body TEXT, seen TIMESTAMP(3) NULL, UNIQUE KEY by_name (name), KEY by_body (size, body(9))) DEFAULT CHARSET=utf8mb4 COMMENT 'people'",
                "INSERT INTO s VALUES (1, 'Ann', 's', '[1]', 'x', '2024-01-01')");

        job.run("CREATE TABLE t LIKE s");
        job.run("INSERT INTO t SELECT * FROM s");
        job.run("CREATE TABLE u (extra VARCHAR(7), PRIMARY KEY (name) NOT ENFORCED) LIKE s (EXCLUDING CONSTRAINTS)");

        assertThat(sql.rows(String.format("compare('%1$s.s', '%1$s.t')", db.name())))
                .isEmpty();
        assertThat(columns("t")).isEqualTo(columns("s"));
        assertThat(ddl("t")).contains("COMMENT='people'");
        assertThat(ddl("u"))
                .contains("`name` varchar(255)", "`extra` varchar(7)", "PRIMARY KEY (`name`)")
                .doesNotContain("by_name");
    }

    @Test
    void asSelectCreatesAndFills() throws Exception {
        db.execute("CREATE TABLE s (id INT PRIMARY KEY, name VARCHAR(9))", "INSERT INTO s VALUES (1, 'Ann')");

        job.run("CREATE TABLE t AS SELECT id, CAST(name AS VARCHAR(255)) AS name, '' AS blank, id > 0 AS known FROM s");

        assertThat(columns("t")).startsWith("id|int|NO|", "name|varchar(255)|YES|", "blank|varchar(1)|NO|");
        assertThat(db.rows("SELECT * FROM t")).containsExactly("1|Ann||1");
    }

    @Test
    void aDatabaseIsDroppedWithItsTablesOnlyIfAskedTo() throws Exception {
        String name = db.name() + "x";
        db.execute("GRANT ALL ON " + name + ".* TO " + db.username());
        job.run("CREATE DATABASE " + name);
        job.run("CREATE DATABASE IF NOT EXISTS " + name);
        job.run("CREATE TABLE " + name + ".t (n INT)");

        assertThatThrownBy(() -> job.run("CREATE DATABASE " + name)).hasStackTraceContaining("already exists");
        assertThatThrownBy(() -> job.run("DROP DATABASE " + name)).hasStackTraceContaining("not empty");
        job.run("DROP DATABASE " + name + " CASCADE");
        job.run("DROP DATABASE IF EXISTS " + name);

        assertThat(db.rows("SHOW DATABASES")).doesNotContain(name);
    }

    @Test
    void whatMySqlCouldNotKeepIsRefused() {
        db.execute("CREATE TABLE s (id INT)", "CREATE VIEW v AS SELECT * FROM s");
        Map.of(
                        "CREATE TABLE t (n INT) WITH ('connector' = 'datagen')", "keeps no options",
                        "CREATE TABLE t WITH ('sink.ignore-delete' = 'true') LIKE s", "keeps no options",
                        "CREATE TABLE t (n INT, m AS n + 1)", "no computed column",
                        "CREATE TABLE t (n INT, m INT) PARTITIONED BY (n)", "PARTITIONED BY",
                        "CREATE TABLE t AS SELECT ARRAY[1] AS a", "Make it STRING",
                        "CREATE TABLE t (n INT, N INT)", "Duplicate column name",
                        "CREATE VIEW t AS SELECT 1", "add TEMPORARY",
                        "DROP TABLE v", "Run other DDL in MySQL",
                        "CREATE DATABASE other", "Access denied",
                        "DROP DATABASE information_schema CASCADE", "MySQL's own")
                .forEach((statement, reason) ->
                        assertThatThrownBy(() -> job.run(statement), statement).hasStackTraceContaining(reason));
        assertThat(db.rows("SHOW TABLES")).containsExactly("s", "v");
    }

    private List<String> columns(String table) {
        return db.rows(
                "SELECT column_name, REPLACE(column_type, 'int(11)', 'int'), is_nullable, column_comment FROM information_schema.columns"
                        + " WHERE table_schema = DATABASE() AND table_name = '" + table
                        + "' ORDER BY ordinal_position");
    }

    private String ddl(String table) {
        return db.rows("SHOW CREATE TABLE " + table).get(0);
    }
}
