package io.github.mysqlexactlyonce.catalog;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.mysqlexactlyonce.testing.CatalogSession;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TcpProxy;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompareITCase {
    private final TestDatabase source = MySqlServer.shared().newDatabase();
    private final TestDatabase copy = MySqlServer.shared().newDatabase();
    private final CatalogSession sql = new CatalogSession(source);

    @AfterEach
    void close() {
        sql.close();
        source.close();
        copy.close();
    }

    @Test
    void noSmallDifferenceGoesUnseen() {
        String[][] cases = {
            {"a VARCHAR(9)", "NULL", "''"},
            {"a VARCHAR(9)", "NULL", "'NULL'"},
            {"a TEXT", "NULL", "''"},
            {"a INT, b INT", "1, NULL", "NULL, 1"},
            {"a INT, b INT", "1, 23", "12, 3"},
            {"a VARCHAR(9), b VARCHAR(9)", "'x', 'y'", "'y', 'x'"},
            {"a VARCHAR(9), b VARCHAR(9)", "'x,1:y', ''", "'x', 'y,0:'"},
            {"a VARCHAR(9) COLLATE utf8mb4_general_ci", "'a'", "'Á'"},
            {"a VARCHAR(9) COLLATE utf8mb4_general_ci", "'a'", "'a '"},
            {"a VARCHAR(9) COLLATE utf8mb4_general_ci", "'😀'", "'😁'"},
            {"a VARBINARY(9)", "x'FE'", "x'FF'"},
            {"a LONGBLOB", "REPEAT('x', 100000)", "CONCAT(REPEAT('x', 99999), 'y')"},
            {"a FLOAT", "16777215", "16777214"},
            {"a DOUBLE", "0.1E0", "0.10000000000000002E0"},
            {"a DOUBLE", "-1.2345678901234567E-300", "-1.2345678901234568E-301"},
            {"a DECIMAL(65, 30)", "100", "10"},
            {"a BIGINT UNSIGNED", "18446744073709551615", "18446744073709551614"},
            {"a BIT(64)", "18446744073709551615", "18446744073709551614"},
            {"a DATETIME(6)", "'2024-01-01 00:00:10'", "'2024-01-01 00:00:10.000001'"},
            {"a TIMESTAMP(6) NULL", "'2024-01-01 00:00:10'", "'2024-01-01 00:00:10.000001'"},
            {"a TIME(3)", "'-00:00:01'", "'00:00:01'"},
            {"a JSON", "'null'", "NULL"},
            {"a GEOMETRY", "POINT(0, 1)", "POINT(1, 0)"},
            {"a SET('x', 'y'), b YEAR, c DATE", "'x', 2000, '2000-01-01'", "'x,y', 2001, '2000-01-02'"}
        };
        List<String> expected = new ArrayList<>();
        for (String[] each : cases) {
            String table = "t" + (10 + expected.size());
            both(
                    "CREATE TABLE " + table + " (id INT PRIMARY KEY, " + each[0] + ")",
                    "INSERT INTO " + table + " VALUES (1, " + each[1] + ")");
            source.execute("INSERT INTO " + table + " VALUES (2, " + each[1] + ")");
            copy.execute("INSERT INTO " + table + " VALUES (2, " + each[2] + ")");
            expected.add(table + "|different|id=2|"
                    + String.join(", ", List.of("a", "b", "c").subList(0, each[0].split(", [bc] ", -1).length)));
        }

        assertThat(compare("")).isEqualTo(expected);
    }

    @Test
    void equalValuesAreEqualWhateverTheirTypesAndZones() {
        source.execute(
                "SET time_zone = '+00:00'",
                "CREATE TABLE t (k VARCHAR(9) COLLATE latin1_bin PRIMARY KEY, n INT(5) ZEROFILL, d DECIMAL(5, 1), f FLOAT(7, 2), at TIMESTAMP NULL, day DATE, e ENUM('é'))",
                "INSERT INTO t VALUES ('B', 7, 10, 0.5, '2024-01-01 12:00:00', '2024-01-01', 'é'), ('a', 0, 0, 0, NULL, NULL, NULL), ('é', 1, 1.5, 1, NULL, NULL, NULL)");
        copy.execute(
                "CREATE TABLE t (e TEXT CHARSET utf16, k VARCHAR(20) COLLATE utf8mb4_general_ci PRIMARY KEY, n BIGINT, d DECIMAL(9, 4), f DOUBLE, at TIMESTAMP(6) NULL, day DATETIME(3))",
                "INSERT INTO t SELECT e, k, n, d, f, at, day FROM " + source.name() + ".t");
        sql.open("reporting", copy, copy.url() + "&sessionVariables=time_zone=%27%2B09:00%27");

        assertThat(sql.call(String.format("compare('%s.t', '%s.t', 'reporting')", source.name(), copy.name()), 1))
                .containsOnly("schema")
                .hasSize(7);
    }

    @Test
    void twinsWithoutAKeyAreCounted() {
        both(
                "CREATE TABLE t (n INT, v VARCHAR(9))",
                "INSERT INTO t VALUES (1, 'a'), (1, 'a')",
                "INSERT INTO t SELECT 4, 'd' FROM " + numbers(100));
        source.execute("INSERT INTO t VALUES (2, NULL), (2, NULL), (4, 'd')");
        copy.execute("INSERT INTO t VALUES (3, 'c'), (3, 'c')");

        assertThat(compare(""))
                .containsExactlyInAnyOrder(
                        "t|missing|n=2, v=NULL|2 in the source, 0 in the copy",
                        "t|extra|n=3, v='c'|0 in the source, 2 in the copy",
                        "t|missing|n=4, v='d'|101 in the source, 100 in the copy");
    }

    @ParameterizedTest
    @ValueSource(strings = {"INT", "VARCHAR(9)"})
    void keysAreFoundInEveryRangeAndAtItsEnds(String type) {
        both(
                "CREATE TABLE t (id " + type + " PRIMARY KEY, v INT)",
                "INSERT INTO t SELECT n + 100000, n FROM " + numbers(100_010));
        copy.execute(
                "DELETE FROM t WHERE id = '199999'",
                "UPDATE t SET v = 1 WHERE id IN ('100000', '200000')",
                "INSERT INTO t VALUES (0, 0), (999999, 0)");

        assertThat(compare("").stream().map(row -> row.replace("'", "")))
                .containsExactly(
                        "t|extra|id=0|null",
                        "t|different|id=100000|v",
                        "t|missing|id=199999|null",
                        "t|different|id=200000|v",
                        "t|extra|id=999999|null");
    }

    @Test
    void aDatabaseIsComparedByItsTablesAndTheirDefinitions() {
        source.execute(
                "CREATE TABLE gone (n INT)",
                "CREATE VIEW v AS SELECT 1",
                "CREATE TABLE t (id INT PRIMARY KEY, a DECIMAL(5, 2), b INT, at TIMESTAMP NULL, UNIQUE (a))",
                "INSERT INTO t (id, a) VALUES (1, 12.49), (2, 3)");
        copy.execute(
                "CREATE TABLE stray (n INT)",
                "CREATE TABLE t (id INT, a DECIMAL(5, 0), at DATETIME)",
                "INSERT INTO t (id, a) VALUES (1, 12), (2, 3), (2, 3)",
                "CREATE TABLE ledger (sink_id INT, slot INT, format_version INT, target_table INT, content INT, updated_at INT)");

        assertThat(compare(""))
                .containsExactly(
                        "gone|missing|null|The copy lacks the table.",
                        "t|schema|null|The copy lacks the column b.",
                        "t|schema|null|The column id is int NOT NULL in the source, but int in the copy.",
                        "t|schema|null|The column a is decimal(5,2) in the source, but decimal(5,0) in the copy.",
                        "t|schema|null|The column at is timestamp in the source, but datetime in the copy.",
                        "t|schema|null|The copy lacks the primary key (id).",
                        "t|schema|null|The copy lacks the unique key (a).",
                        "t|unchecked|null|The values of at are instants on one side only.",
                        "t|different|id=1|a",
                        "t|extra|id=2|1 in the source, 2 in the copy",
                        "stray|extra|null|Only the copy has the table.");
    }

    @Test
    void textThatCannotBeConvertedIsNotTakenForEqual() {
        source.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(9) CHARSET cp1250)",
                "INSERT INTO t VALUES (1, x'81')",
                "CREATE TABLE u LIKE t",
                "INSERT INTO u VALUES (1, x'81')");
        copy.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(9) CHARSET utf8mb4)",
                "INSERT INTO t VALUES (1, '?')",
                "CREATE TABLE u LIKE " + source.name() + ".u",
                "INSERT INTO u VALUES (1, x'83')");

        assertThat(compare(""))
                .anyMatch(row -> row.startsWith("t|different") || row.startsWith("t|unchecked"))
                .anyMatch(row -> row.startsWith("u|different"));
    }

    @Test
    void aListThatIsCutShortSaysSo() {
        both("CREATE TABLE t (id INT PRIMARY KEY)");
        source.execute("INSERT INTO t SELECT n FROM " + numbers(10_000));

        assertThat(compare(", 3"))
                .hasSize(4)
                .endsWith("t|unchecked|null|More rows differ. Raise max_rows to see them.");
    }

    @Test
    void anotherSessionsCatalogIsOutOfReachAndNoErrorHoldsAPassword() {
        try (CatalogSession other = new CatalogSession(source)) {
            other.open("reporting", copy, copy.url());
            String url = copy.url() + "&password=" + copy.password();
            Map.of(
                            "'a', 'b', 'reporting'",
                            "is open in this session",
                            "'a', 'b', '" + url + "'",
                            "is open in this session",
                            "'a', '" + url + "'",
                            "Write target as database or database.table",
                            "'a', 'b.t'",
                            "two databases",
                            "'a', 'a'",
                            "one and the same",
                            "'" + source.name() + "', '" + copy.name() + "'",
                            "The copy's account sees no database")
                    .forEach((arguments, reason) -> assertThat(ExceptionUtils.stringifyException(
                                    catchThrowable(() -> sql.rows("compare(" + arguments + ")"))))
                            .contains(reason)
                            .doesNotContain(copy.password()));
        }
    }

    @Test
    @Tag("slow")
    void fiveMillionRowsMoveUnderAMegabyteAndOneChangedByteIsFound() throws Exception {
        both(
                "SET sql_log_bin = 0",
                "CREATE TABLE t (id BIGINT PRIMARY KEY, amount DECIMAL(12, 2), placed DATETIME(6), note VARCHAR(80))",
                "INSERT INTO t SELECT n, n / 7, '2024-01-01' + INTERVAL n SECOND, SHA2(n, 256) FROM "
                        + numbers(5_000_000) + " ORDER BY n");
        try (var proxy = new TcpProxy(MySqlServer.shared().port())) {
            sql.job().run("DROP CATALOG mysql");
            sql.open("mysql", source, source.url(proxy.port()));
            sql.open("reporting", copy, copy.url(proxy.port()));
            String call = String.format("compare('%s', '%s', 'reporting')", source.name(), copy.name());

            assertThat(sql.rows(call)).isEmpty();
            long whenEqual = proxy.bytesCarried();
            copy.execute("UPDATE t SET note = INSERT(note, 40, 1, '!') WHERE id = 3141592");
            assertThat(sql.call(call, 1, 2, 3)).containsExactly("different|id=3141592|note");
            long whenChanged = proxy.bytesCarried() - whenEqual;

            System.out.printf(
                    "Bytes to and from both servers: %d when equal, %d with one byte changed.%n",
                    whenEqual, whenChanged);
            assertThat(List.of(whenEqual, whenChanged)).allMatch(bytes -> bytes > 0 && bytes < 1_000_000);
        }
    }

    private void both(String... statements) {
        source.execute(statements);
        copy.execute(statements);
    }

    /** A derived table whose column n holds each number below the count. */
    private static String numbers(int count) {
        String digits = IntStream.range(0, 10)
                .mapToObj(digit -> "SELECT " + digit + " AS d")
                .collect(joining(" UNION ALL ", "(", ")"));
        int places = String.valueOf(count - 1).length();
        String sum = IntStream.range(0, places)
                .mapToObj(place -> "p" + place + ".d * 1" + "0".repeat(place))
                .collect(joining(" + "));
        return "(SELECT " + sum + " AS n FROM "
                + IntStream.range(0, places)
                        .mapToObj(place -> digits + " p" + place)
                        .collect(joining(", ")) + " WHERE " + sum + " < " + count + ") numbers";
    }

    private List<String> compare(String moreArguments) {
        sql.open("reporting", copy, copy.url());
        return sql.call(
                String.format("compare('%s', '%s', 'reporting'%s)", source.name(), copy.name(), moreArguments),
                0,
                1,
                2,
                3);
    }
}
