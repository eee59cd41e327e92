package io.github.mysqlexactlyonce.sink;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What would go wrong later is refused before the first row, with the fix, and without restarting the job. */
class RefusalITCase {
    private static final String TABLE = "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(5))";
    private static final String REVOKE = "REVOKE ALL ON $DB.* FROM $USER";

    @ParameterizedTest
    @MethodSource({"tables", "accounts", "checkpoints"})
    void refuses(SqlCase sqlCase) throws Exception {
        sqlCase.setting("restart-strategy.type", "exponential-delay")
                .changes("+I 1|a", "-D 2|b")
                .run();
    }

    @Test
    void refusesAnEndlessJobWithoutCheckpoints() throws Exception {
        new SqlCase("", TABLE)
                .setting("execution.checkpointing.interval", FlinkJob.UNSET)
                .sql(
                        "CREATE TABLE s (id INT) WITH ('connector'='datagen', 'rows-per-second'='10')",
                        "INSERT INTO t SELECT id, 'a' FROM s")
                .fails("execution.checkpointing.interval")
                .leaves()
                .run();
    }

    @Test
    void namesTableColumnKeyAndRemedyOfABadValue() throws Exception {
        new SqlCase("", "CREATE TABLE t (id INT PRIMARY KEY, amount DECIMAL(10,0))")
                .columns("id INT, amount DECIMAL(10,2), PRIMARY KEY (id) NOT ENFORCED")
                .changes("+I 6|1.00", "+I 7|12.49")
                .fails(
                        "Cannot store 12.49 in db",
                        ".t.amount DECIMAL(10,0) for key (id=7): digits would be lost.",
                        "round in the query",
                        "'sink.dead-letter-table'")
                .query("SELECT * FROM t WHERE id = 7")
                .leaves()
                .run();
    }

    static Stream<SqlCase> tables() {
        return Stream.of(
                new SqlCase("no table").fails(".t does not exist", "table-name"),
                new SqlCase("a table in other letters", TABLE)
                        .option("table-name", "T")
                        .fails("did you mean", ".t?")
                        .leaves(),
                new SqlCase("a dot in the table's name", "CREATE TABLE `shop.t` (id INT PRIMARY KEY, v TEXT)")
                        .option("table-name", "shop.t")
                        .fails("in backticks: `shop.t`"),
                new SqlCase("no column", "CREATE TABLE t (id INT PRIMARY KEY, vv TEXT)")
                        .fails("no column `v`", "id, vv")
                        .leaves(),
                new SqlCase("a key that is not unique", "CREATE TABLE t (id INT, v CHAR(1), PRIMARY KEY (id, v))")
                        .fails("(id)", "PRIMARY (id, v)", "ADD UNIQUE (`id`)")
                        .leaves(),
                new SqlCase("a required column", "CREATE TABLE t (id INT PRIMARY KEY, v TEXT, email TEXT NOT NULL)")
                        .fails("email", "SET DEFAULT")
                        .leaves(),
                new SqlCase("a type that cannot fit", "CREATE TABLE t (id TIME PRIMARY KEY, v TEXT)")
                        .fails("id TIME", "INT", "CAST")
                        .leaves(),
                new SqlCase("a column that cannot be cleared", "CREATE TABLE t (id INT PRIMARY KEY, v TEXT NOT NULL)")
                        .option("sink.clear-on-delete", "true")
                        .fails("v TEXT is NOT NULL", "'sink.clear-on-delete'")
                        .leaves(),
                new SqlCase("no transactions", TABLE + " ENGINE=MyISAM")
                        .fails("MyISAM", "ENGINE=InnoDB")
                        .leaves(),
                new SqlCase(
                                "a view",
                                "CREATE TABLE base (id INT PRIMARY KEY, v TEXT)",
                                "CREATE VIEW t AS SELECT * FROM base")
                        .fails("is a view")
                        .leaves(),
                new SqlCase("another table as the ledger", TABLE, "CREATE TABLE flink_sink_ledger (n INT)")
                        .fails("sink.ledger-table", "CREATE TABLE")
                        .leaves());
    }

    static Stream<SqlCase> accounts() {
        return Stream.of(
                new SqlCase("a wrong password", TABLE)
                        .option("password", "wrong")
                        .option("connection.max-retry-timeout", "1 h")
                        .fails("Access denied", "'password'")
                        .leaves(),
                new SqlCase("a plus that the URL reads as a space", TABLE)
                        .option("url", "$URL&serverTimezone=GMT+8")
                        .option("connection.max-retry-timeout", "1 h")
                        .fails("GMT 8", "%2B")
                        .leaves(),
                new SqlCase("no right to delete", TABLE, "REVOKE DELETE ON $DB.* FROM $USER")
                        .fails("GRANT INSERT, SELECT, UPDATE, DELETE ON")
                        .leaves(),
                new SqlCase(
                                "no right to create the ledger",
                                TABLE,
                                REVOKE,
                                "GRANT SELECT, INSERT, UPDATE, DELETE ON $DB.* TO $USER")
                        .fails("CREATE TABLE IF NOT EXISTS", "flink_sink_ledger")
                        .leaves(),
                new SqlCase(
                                "no right on the table",
                                TABLE,
                                REVOKE,
                                "CREATE TABLE other (n INT)",
                                "GRANT SELECT ON $DB.other TO $USER")
                        .fails("GRANT", "`t`")
                        .leaves());
    }

    static Stream<SqlCase> checkpoints() {
        return Stream.of(
                new SqlCase("unaligned barriers", TABLE)
                        .setting("execution.checkpointing.mode", "AT_LEAST_ONCE")
                        .fails("EXACTLY_ONCE")
                        .leaves(),
                new SqlCase("no last checkpoint", TABLE)
                        .setting("execution.checkpointing.checkpoints-after-tasks-finish", "false")
                        .fails("checkpoints-after-tasks-finish")
                        .leaves());
    }
}
