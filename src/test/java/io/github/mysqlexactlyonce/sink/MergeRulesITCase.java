package io.github.mysqlexactlyonce.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MergeRulesITCase extends SinkCase {
    private static final String COLUMNS =
            "id INT, label STRING, stock INT, op STRING METADATA, PRIMARY KEY (id) NOT ENFORCED";

    /** One job writes the same changes to a table for each rule. */
    @ParameterizedTest
    @ValueSource(strings = {"exactly-once", "at-least-once"})
    void eachRuleDecidesWhatAStoredRowTakes(String guarantee) throws Exception {
        Map<String, Map<String, String>> rules = Map.of(
                "plain",
                Map.of(),
                "some_columns",
                Map.of("sink.update-columns", "`STOCK`"),
                "no_nulls",
                Map.of("sink.ignore-null-when-update", "true"),
                "no_deletes",
                Map.of("sink.ignore-delete", "true"),
                "versioned",
                Map.of("sink.version-column", "stock"),
                "only_updated",
                Map.of("sink.update-only", "true"),
                "cleared",
                Map.of("sink.clear-on-delete", "true"),
                "label_cleared",
                Map.of("sink.clear-on-delete", "true", "sink.update-columns", "label"),
                "combined",
                Map.of(
                        "sink.update-columns", "label",
                        "sink.ignore-null-when-update", "true",
                        "sink.ignore-delete", "true",
                        "sink.version-column", "stock"));
        List<Row> changes = List.of(
                Row.of(1, null, 6, "u"),
                Row.of(2, "stale", 4, "UPDATE"),
                Row.of(3, "x", 4, "d"),
                Row.of(4, "x", 6, "-D"),
                Row.of(5, "first", 2, "+I"),
                Row.of(5, "second", 1, "+U"));
        try (var flink = FlinkJob.streaming(Map.of("parallelism.default", "1"))) {
            StatementSet inserts = flink.tables().createStatementSet();
            rules.forEach((table, rule) -> {
                createWithOldRows(table);
                Map<String, String> options = db.options(table, GUARANTEE, guarantee, "sink.parallelism", "2");
                options.putAll(rule);
                flink.declare(table, COLUMNS, options);
                inserts.addInsert(
                        table, flink.tables().fromDataStream(flink.env().fromData(changes, flink.rowType(table))));
            });
            inserts.execute().await();
        }

        assertThat(content("plain")).isEqualTo("1|NULL|6 2|stale|4 5|second|1");
        assertThat(content("some_columns")).isEqualTo("1|old|6 2|old|4 5|first|1");
        assertThat(content("no_nulls")).isEqualTo("1|old|6 2|stale|4 5|second|1");
        assertThat(content("no_deletes")).isEqualTo("1|NULL|6 2|stale|4 3|old|5 4|old|5 5|second|1");
        assertThat(content("versioned")).isEqualTo("1|NULL|6 2|old|5 3|old|5 5|first|2");
        assertThat(content("only_updated")).isEqualTo("1|NULL|6 2|stale|4");
        assertThat(content("cleared")).isEqualTo("1|NULL|6 2|stale|4 3|NULL|NULL 4|NULL|NULL 5|second|1");
        assertThat(content("label_cleared")).isEqualTo("1|NULL|5 2|stale|5 3|NULL|5 4|NULL|5 5|second|2");
        assertThat(content("combined")).isEqualTo("1|old|6 2|old|5 3|old|5 4|old|5 5|first|2");
    }

    @Test
    void aSinkThatOnlyUpdatesAndClearsNeedsNoRightToInsertOrDelete() throws Exception {
        new SqlCase(
                        "",
                        "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, v TEXT, other INT NOT NULL)",
                        "SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO'",
                        "INSERT INTO t VALUES (0, 'old', 7), (1, 'old', 8)",
                        "REVOKE INSERT, DELETE ON $DB.* FROM $USER")
                .option(GUARANTEE, "at-least-once")
                .option("sink.update-only", "true")
                .option("sink.clear-on-delete", "true")
                .changes("+I 0|new", "-D 1|old", "+I 2|absent")
                .leaves("0|new|7", "1|NULL|8")
                .run();
    }

    @Test
    void opTakesEachSpellingInAnyCaseAndNothingElse() throws Exception {
        createWithOldRows("t");
        List<String> upserts = List.of("INSERT", "insert", "Update", "+I", "+u", "c", "R", "u");
        List<String> deletes = List.of("delete", "-d", "D", "-U");
        List<String> lines = new ArrayList<>(List.of("+I 50|x|0|remove", "+I 51|x|0|NULL", "+I 52|x|0|"));
        deletes.forEach(op -> lines.add("+I " + (1 + deletes.indexOf(op)) + "|x|0|" + op));
        upserts.forEach(op -> lines.add("+I " + (10 + upserts.indexOf(op)) + "|" + op + "|0|" + op));
        try (var flink = FlinkJob.streaming()) {
            flink.declare("t", COLUMNS, db.options("t", "sink.dead-letter-table", "rejected"));
            flink.write("t", lines.toArray(String[]::new));
        }

        assertThat(db.rows("SELECT label FROM t ORDER BY id")).isEqualTo(upserts);
        assertThat(db.rows("SELECT * FROM rejected")).hasSize(3).allMatch(row -> row.contains("not an operation"));
    }

    @Test
    void anUnknownOperationFailsTheJobBeforeAnyRowIsWritten() {
        createWithOldRows("t");
        try (var flink = FlinkJob.batch()) {
            flink.declare("t", COLUMNS, db.options("t"));

            assertThatThrownBy(() -> flink.run("INSERT INTO t VALUES (1, 'x', 0, 'd'), (7, 'x', 0, 'remove')"))
                    .hasStackTraceContaining("The column op holds 'remove' for key (id=7)");
        }
        assertThat(db.rows("SELECT * FROM t")).hasSize(4);
    }

    @Test
    void twoJobsEachFillTheirOwnColumnsOfATableThatNeitherFinds() throws Exception {
        try (var first = FlinkJob.streaming();
                var second = FlinkJob.streaming()) {
            for (FlinkJob job : List.of(first, second)) {
                job.declareNumbers("numbers", 4000, 4000);
                job.declare(
                        "wide",
                        "id BIGINT, a BIGINT, b BIGINT, PRIMARY KEY (id) NOT ENFORCED",
                        db.options("wide", "sink.schema-change", "evolve", "sink.ignore-delete", "true"));
            }
            first.start("INSERT INTO wide (id, a) SELECT MOD(n, 500), COUNT(*) FROM numbers GROUP BY MOD(n, 500)");
            second.start("INSERT INTO wide (id, b) SELECT MOD(n, 500), MAX(n) FROM numbers GROUP BY MOD(n, 500)");
            first.awaitEnd();
            second.awaitEnd();
        }

        assertThat(db.rows("SELECT COUNT(*), SUM(a = 8 AND b = 3500 + id) FROM wide"))
                .containsExactly("500|500");
    }

    private void createWithOldRows(String table) {
        db.execute(
                "CREATE TABLE " + table + " (id INT PRIMARY KEY, label VARCHAR(9), stock INT)",
                "INSERT INTO " + table + " VALUES (1,'old',5), (2,'old',5), (3,'old',5), (4,'old',5)");
    }

    private String content(String table) {
        return String.join(" ", db.rows("SELECT * FROM " + table + " ORDER BY id"));
    }
}
