package io.github.mysqlexactlyonce.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.ServerKind;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tables and declarations that people bring from flink-connector-jdbc and mysql-cdc. */
class FromJdbcITCase extends SinkCase {
    private static final String WITH_CODE = "CREATE TABLE t (id INT PRIMARY KEY, v TEXT, code VARCHAR(9) NOT NULL)";
    private static final String FILL_CODE =
            "CREATE TRIGGER fill BEFORE INSERT ON t FOR EACH ROW SET NEW.`code` = IFNULL(NEW.code, CONCAT('c', NEW.id))";
    private static final String WITH_GENERATED_KEY =
            "CREATE TABLE t (id INT, n INT NOT NULL, tens INT AS (n DIV 10) STORED, UNIQUE (tens, id))";

    /** That is the default of MySQL 5.7, where a session may not set it. */
    private static final String LEGACY_TIMESTAMPS = MySqlServer.chosenKind() == ServerKind.MYSQL_5_7
            ? "$URL"
            : "$URL&sessionVariables=explicit_defaults_for_timestamp=OFF";

    @ParameterizedTest
    @MethodSource("cases")
    void writes(SqlCase sqlCase) throws Exception {
        sqlCase.run();
    }

    static Stream<SqlCase> cases() {
        return Stream.of(
                new SqlCase(
                                "a trigger that the account cannot see fills a column",
                                WITH_CODE,
                                FILL_CODE,
                                "REVOKE TRIGGER ON $DB.* FROM $USER")
                        .option("compatible-mode", "mysql")
                        .changes("+I 1|a")
                        .leaves("1|a|c1"),
                new SqlCase("a trigger replaces a NULL", WITH_CODE, FILL_CODE)
                        .columns("id INT, code STRING, PRIMARY KEY (id) NOT ENFORCED")
                        .changes("+I 1|NULL", "+I 2|own")
                        .leaves("1|NULL|c1", "2|NULL|own"),
                new SqlCase(
                                "a trigger that only reads a column",
                                WITH_CODE,
                                "CREATE TRIGGER copy BEFORE INSERT ON t FOR EACH ROW SET NEW.v = NEW.code")
                        .changes("+I 1|a")
                        .fails("code VARCHAR(9) is NOT NULL without a default"),
                new SqlCase(
                                "NULL is now in a legacy TIMESTAMP, unless it is ignored",
                                "CREATE TABLE t (id INT PRIMARY KEY, at TIMESTAMP NOT NULL DEFAULT '2001-01-01')",
                                "INSERT INTO t (id) VALUES (1)")
                        .option("url", LEGACY_TIMESTAMPS)
                        .option("sink.ignore-null-when-update", "true")
                        .columns("id INT, `at` TIMESTAMP(0), PRIMARY KEY (id) NOT ENFORCED")
                        .changes("+I 1|NULL", "+I 2|NULL")
                        .query("SELECT id, at > NOW() - INTERVAL 1 DAY FROM t ORDER BY id")
                        .leaves("1|0", "2|1"),
                new SqlCase(
                                "numbers that spell dates, and those that only MySQL would take for one",
                                "CREATE TABLE t (day DATE PRIMARY KEY, at DATETIME)",
                                "INSERT INTO t VALUES ('2024-01-01', NULL), ('2001-01-01', NULL)")
                        .option("sink.dead-letter-table", "rejected")
                        .columns("`day` INT, `at` BIGINT, PRIMARY KEY (`day`) NOT ENFORCED")
                        .changes(
                                "+I 20240506|20240506070809",
                                "-D 20240101|0",
                                "-D 10101|0",
                                "+I 10101|20240506",
                                "+I 20240507|1701010101",
                                "+I 20240231|NULL")
                        .query(
                                "SELECT CAST(day AS CHAR), CAST(at AS CHAR), (SELECT COUNT(*) FROM rejected) FROM t ORDER BY day")
                        .leaves("2001-01-01|NULL|3", "2024-05-06|2024-05-06 07:08:09|3"),
                new SqlCase(
                                "a key with a generated column",
                                WITH_GENERATED_KEY,
                                "INSERT INTO t (id, n) VALUES (1, 10), (1, 20), (2, 10)")
                        .option("sink.dead-letter-table", "rejected")
                        .columns("id INT, n INT, tens INT, PRIMARY KEY (tens, id) NOT ENFORCED")
                        .changes("+U 1|11|1", "-D 1|20|2", "+I 3|30|3", "+I 4|40|9", "+U 2|50|1")
                        .query(
                                "SELECT *, (SELECT COUNT(*) FROM rejected WHERE error LIKE '%another key%') FROM t ORDER BY id")
                        .leaves("1|11|1|2", "2|10|1|2", "3|30|3|2"));
    }

    @Test
    void aSetIsAnArrayOfItsMembers() throws Exception {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, tags SET('a', 'b', 'c'))");
        try (var flink = FlinkJob.batch()) {
            flink.declare(
                    "t",
                    "id INT PRIMARY KEY NOT ENFORCED, tags ARRAY<STRING>",
                    db.options("t", "sink.dead-letter-table", "rejected"));
            flink.run(
                    "INSERT INTO t VALUES (1, ARRAY['c', 'a']), (2, ARRAY['a,b']), (3, ARRAY['a', NULL]), (4, ARRAY['d'])");
            db.execute("INSERT INTO t VALUES (5, '')");
            assertThat(flink.select("SELECT * FROM t")).containsExactly("1|[a, c]", "5|[]");
        }
        assertThat(db.rows("SELECT * FROM rejected")).hasSize(3);
    }

    @Test
    void theCatalogDeclaresNoColumnNotNullThatMayBeReadOrWrittenAsNull() throws Exception {
        db.execute(
                WITH_CODE,
                FILL_CODE,
                "ALTER TABLE t ADD day DATE NOT NULL",
                "SET sql_mode = ''",
                "INSERT INTO t (id, day) VALUES (1, 0)");
        try (var flink = FlinkJob.batch()) {
            flink.run(String.format(
                    "CREATE CATALOG c WITH ('type' = 'mysql-exactly-once', 'base-url' = '%s&zeroDateTimeBehavior=convertToNull',"
                            + " 'default-database' = '%s', 'username' = '%s', 'password' = '%s')",
                    db.url().replace("/" + db.name(), ""), db.name(), db.username(), db.password()));
            flink.run("USE CATALOG c");
            flink.run("INSERT INTO t (id, `day`) VALUES (2, DATE '2024-05-06')");
            assertThat(flink.select("SELECT id, code, `day` FROM t")).containsExactly("1|c1|NULL", "2|c2|2024-05-06");
        }
    }
}
