package io.github.mysqlexactlyonce.catalog;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.util.List;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.util.CollectionUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CatalogITCase {
    private final TestDatabase db = MySqlServer.shared().newDatabase();
    private final FlinkJob job = FlinkJob.streaming();
    private final String baseUrl = db.url().replace("/" + db.name(), "");
    private final String table = "shop." + db.name() + ".t";

    @AfterEach
    void close() {
        job.close();
        job.tables().executeSql("USE CATALOG default_catalog");
        job.tables().executeSql("DROP CATALOG IF EXISTS shop");
        db.close();
    }

    @Test
    void listsWhatTheAccountSees() throws Exception {
        db.execute(
                "CREATE TABLE `a.b` (id INT)", "INSERT INTO `a.b` VALUES (7)", "CREATE VIEW v AS SELECT * FROM `a.b`");
        open(baseUrl);
        job.run("USE CATALOG shop");

        assertThat(show("SHOW DATABASES")).isEqualTo(db.name());
        assertThat(show("SHOW TABLES")).isEqualTo("a.b, v");
        assertThat(show("SHOW VIEWS")).isEqualTo("v");
        assertThat(job.select("SELECT * FROM `a.b` UNION ALL SELECT * FROM v")).containsExactly("7", "7");
        assertThatThrownBy(() -> job.select("SELECT * FROM absent")).hasMessageContaining("'absent' not found");
        assertThatThrownBy(() -> job.run("ALTER TABLE `a.b` ADD n INT"))
                .hasStackTraceContaining("Run other DDL in MySQL");
    }

    @Test
    void mapsEveryTypeToOneThatHoldsItsExtremes() throws Exception {
        List<String[]> types = List.of(
                row("TINYINT(1)", "1", "BOOLEAN", "true"),
                row("TINYINT", "-128", "TINYINT", "-128"),
                row("TINYINT UNSIGNED", "255", "SMALLINT", "255"),
                row("SMALLINT UNSIGNED", "65535", "INT", "65535"),
                row("MEDIUMINT UNSIGNED", "16777215", "INT", "16777215"),
                row("INT UNSIGNED", "4294967295", "BIGINT", "4294967295"),
                row("BIGINT UNSIGNED", "18446744073709551615", "DECIMAL(20, 0)", "18446744073709551615"),
                row("DECIMAL(5, 2)", "-999.99", "DECIMAL(5, 2)", "-999.99"),
                row("DECIMAL(65, 0)", "1e40", "STRING", "1" + "0".repeat(40)),
                row("FLOAT", "16777215", "FLOAT", "1.6777215E7"),
                row("DOUBLE", "1e308", "DOUBLE", "1.0E308"),
                row("BIT(1)", "0", "BOOLEAN", "false"),
                row("BIT(12)", "258", "BYTES", "0102"),
                row("YEAR", "2155", "INT", "2155"),
                row("CHAR(0)", "''", "STRING", ""),
                row("LONGTEXT CHARSET utf8mb4", "'😀'", "STRING", "😀"),
                row("ENUM('s', 'l')", "'l'", "STRING", "l"),
                row("SET('a', 'b')", "'b,a'", "STRING", "a,b"),
                row("JSON", "'[1]'", "STRING", "[1]"),
                row("BINARY(2)", "X'FF'", "BYTES", "ff00"),
                row("GEOMETRY", "POINT(0, 0)", "BYTES", "000000000101" + "0".repeat(38)),
                row("DATE", "'9999-12-31'", "DATE", "9999-12-31"),
                row("TIME", "'23:59:59'", "TIME(0)", "23:59:59"),
                row("TIME(6)", "'23:59:59.999999'", "STRING", "23:59:59.999999"),
                row("DATETIME(6)", "'1000-01-01 00:00:00.000001'", "TIMESTAMP(6)", "1000-01-01T00:00:00.000001"),
                row("TIMESTAMP(3)", "'2038-01-19 05:14:07+02:00'", "TIMESTAMP_LTZ(3)", "2038-01-19T03:14:07Z"));
        db.execute(
                "CREATE TABLE t ("
                        + types.stream()
                                .map(t -> "c" + types.indexOf(t) + " " + t[0])
                                .collect(joining(", ")) + ")",
                "INSERT INTO t VALUES (" + types.stream().map(t -> t[1]).collect(joining(", ")) + ")");
        open(baseUrl);

        assertThat(schema().getColumnDataTypes().stream().map(String::valueOf))
                .containsExactly(types.stream().map(t -> t[2]).toArray(String[]::new));
        assertThat(job.select("SELECT * FROM " + table))
                .containsExactly(types.stream().map(t -> t[3]).collect(joining("|")));
    }

    @Test
    void copiesWideBitsButDoesNotGuessTheByteOrderOfAChangelog() throws Exception {
        db.execute(
                "CREATE TABLE s (id INT PRIMARY KEY, b BIT(12))",
                "INSERT INTO s VALUES (1, 258)",
                "CREATE TABLE t LIKE s");
        open(baseUrl);
        job.run("USE CATALOG shop");

        job.run("INSERT INTO t SELECT * FROM s");
        assertThatThrownBy(
                        () -> job.run(
                                "INSERT INTO t SELECT id, b FROM (SELECT id, b, COUNT(*) AS n FROM s GROUP BY id, b) WHERE n = 1"))
                .hasStackTraceContaining("sink.bit-byte-order");
        assertThat(db.rows("SELECT b + 0 FROM t")).containsExactly("258");
    }

    @Test
    void theUrlCanKeepTinyInt1ANumber() throws Exception {
        db.execute("CREATE TABLE t (b TINYINT(1))", "INSERT INTO t VALUES (7)");
        open(baseUrl + "&tinyInt1isBit=false");
        assertThat(job.select("SELECT * FROM " + table)).containsExactly("7");
    }

    @Test
    void carriesKeysAndComments() throws Exception {
        db.execute("CREATE TABLE t (a INT, b INT COMMENT 'it''s b', c INT NOT NULL, d INT NOT NULL DEFAULT 1,"
                + " e INT INVISIBLE, PRIMARY KEY (b, a)) COMMENT 'stock'");
        open(baseUrl);
        assertThat(show("SHOW CREATE TABLE " + table))
                .containsSubsequence(
                        "`b` INT NOT NULL COMMENT 'it''s b'",
                        "`c` INT NOT NULL,",
                        "`d` INT,",
                        "PRIMARY KEY (`b`, `a`)",
                        "COMMENT 'stock'")
                .doesNotContain("`e`");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCopyLogsInThoughNothingShowsThePassword(boolean passwordInUrl) throws Exception {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, sku INT NOT NULL UNIQUE)", "INSERT INTO t VALUES (1, 5), (2, 9)");
        open(passwordInUrl ? baseUrl + "&password=" + db.password() : baseUrl);
        job.run("CREATE TABLE copy (PRIMARY KEY (sku) NOT ENFORCED) LIKE " + table + " (EXCLUDING CONSTRAINTS)");
        job.run("CREATE TABLE nowhere (id INT, sku INT) WITH ('connector' = 'blackhole')");

        assertThat(job.select("SELECT id FROM copy /*+ OPTIONS('scan.partition.column' = 'sku',"
                        + " 'scan.partition.lower-bound' = '6') */"))
                .containsExactly("2");
        assertThat(List.of(
                        show("SHOW CREATE TABLE " + table),
                        show("SHOW CREATE TABLE copy"),
                        job.tables().explainSql("SELECT * FROM copy"),
                        job.tables()
                                .compilePlanSql("INSERT INTO nowhere SELECT * FROM " + table)
                                .asJsonString()))
                .noneMatch(text -> text.contains(db.password()));
        assertThatThrownBy(() -> job.tables()
                        .explainSql("SELECT * FROM copy /*+ OPTIONS('url' = 'jdbc:mysql://127.0.0.1:1/x') */"))
                .hasStackTraceContaining("its catalog's password is for");

        job.run("DROP CATALOG shop");
        assertThatThrownBy(() -> job.select("SELECT * FROM copy")).hasStackTraceContaining("no longer open");
    }

    @Test
    void anInsertMayLeaveOutWhatMySqlCanFill() throws Exception {
        db.execute("CREATE TABLE t (sku INT PRIMARY KEY, n INT AUTO_INCREMENT UNIQUE, stock INT NOT NULL DEFAULT 5,"
                + " twice INT AS (stock * 2) NOT NULL)");
        open(baseUrl);
        job.run("INSERT INTO " + table + " (sku) VALUES (7)");
        job.run("INSERT INTO " + table + " SELECT sku + 1, n + 1, stock + 1, twice FROM " + table);
        assertThat(db.rows("SELECT * FROM t")).containsExactly("7|1|5|10", "8|2|6|12");
    }

    @Test
    void aCopyWritesByABusinessKey() throws Exception {
        db.execute(
                "CREATE TABLE t (id BIGINT AUTO_INCREMENT PRIMARY KEY, channel VARCHAR(9) NOT NULL DEFAULT 'web',"
                        + " sku INT NOT NULL, stock INT, UNIQUE (channel, sku))",
                "INSERT INTO t VALUES (4, 'web', 10, 0)");
        open(baseUrl);
        job.run("CREATE TABLE by_sku (PRIMARY KEY (channel, sku) NOT ENFORCED) LIKE " + table
                + " (EXCLUDING CONSTRAINTS)");
        job.run("INSERT INTO by_sku VALUES (0, 'web', 10, 5), (0, 'app', 10, 6)");
        assertThat(db.rows("SELECT * FROM t ORDER BY id")).containsExactly("4|web|10|5", "5|app|10|6");
    }

    @Test
    void aCompiledPlanRunsWithACatalogThatWasOpenedLater() throws Exception {
        db.execute("CREATE TABLE t (id INT)");
        open(baseUrl);
        job.run("CREATE TABLE nowhere (id INT) WITH ('connector' = 'blackhole')");
        String plan = job.tables()
                .compilePlanSql("INSERT INTO nowhere SELECT * FROM " + table + " WHERE id > 1")
                .asJsonString();
        job.run("DROP CATALOG shop");
        open(baseUrl);
        assertThat(job.tables().loadPlan(PlanReference.fromJsonString(plan)).explain())
                .contains("filter=[>(id, 1)]");
    }

    @Test
    void mistakesAreExplained() {
        assertThatThrownBy(() -> open("postgres://x")).hasStackTraceContaining("'base-url' is not a MySQL JDBC URL");
        assertThatThrownBy(() -> open(baseUrl, "absent", db.password()))
                .hasStackTraceContaining("it sees [" + db.name() + "]");
        assertThatThrownBy(() -> open(baseUrl, db.name(), "wrong"))
                .hasStackTraceContaining("Check 'base-url', 'username' and 'password'");
    }

    private void open(String url) throws Exception {
        open(url, db.name(), db.password());
    }

    private void open(String url, String database, String password) throws Exception {
        job.run(String.format(
                "CREATE CATALOG shop WITH ('type' = 'mysql-exactly-once', 'base-url' = '%s', 'default-database' = '%s',"
                        + " 'username' = '%s', 'password' = '%s')",
                url, database, db.username(), password));
    }

    private ResolvedSchema schema() {
        return job.tables().from(table).getResolvedSchema();
    }

    private String show(String statement) {
        return CollectionUtil.iteratorToList(job.tables().executeSql(statement).collect()).stream()
                .map(row -> String.valueOf(row.getField(0)))
                .collect(joining(", "));
    }

    private static String[] row(String mysqlType, String stored, String flinkType, String read) {
        return new String[] {mysqlType, stored, flinkType, read};
    }
}
