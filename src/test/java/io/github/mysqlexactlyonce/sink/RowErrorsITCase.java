package io.github.mysqlexactlyonce.sink;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** An error that one row causes is a bad row whatever its code, and one that any row would get is not. */
class RowErrorsITCase {
    private static final String DEAD_LETTERS = "sink.dead-letter-table";
    private static final String KEPT_AND_BAD =
            "SELECT (SELECT GROUP_CONCAT(id ORDER BY id) FROM t), GROUP_CONCAT(change_json->>'$.row.id') FROM rejected";
    private static final String PLAIN = "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20))";

    static Stream<SqlCase> cases() {
        return Stream.of(
                secondIsBad("a signal with a deadlock's number", PLAIN, signal("45000", 1213)),
                secondIsBad("a signal with a read-only server's number", PLAIN, signal("45000", 1290)),
                secondIsBad("a signal with a general state", PLAIN, signal("HY000", 1001)),
                secondIsBad(
                        "a generated column's function",
                        "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20), d DATE AS (STR_TO_DATE(v, '[%j%Y]')) STORED)"),
                secondIsBad(
                        "a multi-valued index",
                        "CREATE TABLE t (id INT PRIMARY KEY, v JSON, KEY ((CAST(v AS UNSIGNED ARRAY))))"),
                new SqlCase("without a dead-letter table the error names table and key", PLAIN, signal("45000", 1205))
                        .changes("+I 2|[-1]")
                        .fails(".t", "id=2", "unwanted"),
                new SqlCase(
                                "a trigger that can never run fails the job",
                                PLAIN,
                                "CREATE TRIGGER own BEFORE INSERT ON t FOR EACH ROW DELETE FROM t")
                        .option(DEAD_LETTERS, "rejected")
                        .changes("+I 1|a", "+I 2|b")
                        .fails("already used")
                        .query(KEPT_AND_BAD)
                        .leaves("NULL|NULL"),
                new SqlCase(
                                "a trigger that lacks rights fails the job",
                                PLAIN,
                                "CREATE DEFINER = $USER TRIGGER own BEFORE INSERT ON t FOR EACH ROW SET @n = (SELECT COUNT(*) FROM mysql.func)")
                        .option(DEAD_LETTERS, "rejected")
                        .changes("+I 1|a", "+I 2|b")
                        .fails("denied")
                        .query(KEPT_AND_BAD)
                        .leaves("NULL|NULL"),
                new SqlCase(
                                "a NULL that was refused does not spoil the updates after it",
                                "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20) NOT NULL, n INT)",
                                "INSERT INTO t VALUES (1,'a',0)",
                                signal("45000", 1644),
                                "CREATE TRIGGER other BEFORE UPDATE ON t FOR EACH ROW SET NEW.n = NEW.n + 10")
                        .columns("id INT, v STRING, n INT, PRIMARY KEY (id) NOT ENFORCED")
                        .option("sink.ignore-null-when-update", "true")
                        .changes("+U 1|NULL|1")
                        .leaves("1|a|11"),
                new SqlCase(
                                "rows that hand on the values of two unique keys are none of them bad",
                                "CREATE TABLE t (k INT PRIMARY KEY, a INT UNIQUE, b VARCHAR(9) NOT NULL, ver BIGINT, UNIQUE (b, ver))",
                                "INSERT INTO t VALUES (0,3,'x',1), (1,9,'r',1), (4,NULL,'q',0), (5,8,'s',0), (6,NULL,'x',0), (7,2,'s',2)")
                        .columns("k INT, a INT, b STRING, ver BIGINT, op STRING METADATA, PRIMARY KEY (k) NOT ENFORCED")
                        .option("sink.update-columns", "a")
                        .option(DEAD_LETTERS, "rejected")
                        .setting("execution.checkpointing.interval", FlinkJob.UNSET)
                        .changes(
                                "+I 3|4|t|1|u",
                                "+I 6|5|NULL|0|u",
                                "+I 0|6|NULL|1|u",
                                "+I 0|NULL|p|0|d",
                                "+I 3|NULL|s|1|u",
                                "+I 1|0|NULL|1|u",
                                "+I 1|7|r|2|u",
                                "+I 4|0|t|2|u",
                                "+I 4|NULL|t|1|u",
                                "+I 1|NULL|NULL|0|u",
                                "+I 1|0|x|1|d",
                                "+I 2|NULL|r|0|u",
                                "+I 6|6|x|2|d",
                                "+I 6|5|r|2|u",
                                "+I 6|4|q|0|u",
                                "+I 1|2|NULL|1|d",
                                "+I 6|0|NULL|2|u",
                                "+I 1|3|y|0|u",
                                "+I 5|1|r|1|u",
                                "+I 4|0|NULL|0|d",
                                "+I 6|0|NULL|0|u",
                                "+I 2|4|x|2|d",
                                "+I 1|4|s|2|u",
                                "+I 5|9|z|2|u",
                                "+I 0|8|p|1|u",
                                "+I 3|NULL|y|1|u",
                                "+I 1|6|p|0|d",
                                "+I 2|4|s|1|u")
                        .query("SELECT k, a, b, (SELECT COUNT(*) FROM rejected) FROM t ORDER BY k")
                        .leaves("0|8|p|0", "2|4|s|0", "3|NULL|t|0", "5|9|s|0", "6|0|r|0", "7|2|s|0"));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void isSorted(SqlCase sqlCase) throws Exception {
        sqlCase.run();
    }

    private static SqlCase secondIsBad(String name, String... mysql) {
        return new SqlCase(name, mysql)
                .option(DEAD_LETTERS, "rejected")
                .changes("+I 1|[1002024]", "+I 2|[-1]", "+I 3|[1012024]")
                .query(KEPT_AND_BAD)
                .leaves("1,3|2");
    }

    private static String signal(String state, int number) {
        return String.format(
                "CREATE TRIGGER own BEFORE INSERT ON t FOR EACH ROW IF NEW.v = '[-1]' THEN SIGNAL SQLSTATE '%s' SET MESSAGE_TEXT = 'unwanted', MYSQL_ERRNO = %d; END IF",
                state, number);
    }
}
