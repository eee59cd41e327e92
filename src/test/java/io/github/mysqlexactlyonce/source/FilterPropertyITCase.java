package io.github.mysqlexactlyonce.source;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.source.scan.ReadFixture;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.types.Row;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random filters over awkward values give the same rows whether MySQL or Flink evaluates them. */
class FilterPropertyITCase extends ReadFixture {
    private static final int ROWS = 60;
    private static final int FILTERS = 72;

    /** No other is as long as the padded one: Flink trims a list of equally long texts before it offers the filter. */
    private static final String TEXTS = "'a';'A';'a  ';'';'ä';'ab';'Ab';'ß';'ss';'1';'01';'?';'%';'it''s'";

    private static final String TIMES = "'2024-10-27 00:30:00';'2024-10-27 01:30:00';'2024-10-27 02:30:00';"
            + "'2024-10-27 03:00:00';'2024-03-31 01:30:00';'2024-03-31 02:30:00';'2024-03-31 03:15:00';"
            + "'2024-03-31 03:30:00.5';'1999-01-01 00:00:00'";
    private static final String FRACTIONS =
            "'2024-10-27 00:29:59.999999';'2024-10-27 00:30:00';'2024-10-27 00:30:00.5';"
                    + "'2024-10-27 00:30:00.999999';'2024-10-27 00:30:01';'2024-10-27 01:30:00.5'";
    private static final String WALL_CLOCKS =
            prefixed("TIMESTAMP ", TIMES + ";'0001-01-01 00:00:00';'9999-12-31 23:59:59'");
    private static final String INSTANTS = Stream.of(1729989000, 1729992600, 1729994400, 1711848600, 1711847700, 0)
            .map(second -> "TO_TIMESTAMP_LTZ(" + second + ", 0)")
            .collect(joining(";"));

    private static final List<Kind> KINDS = List.of(
            new Kind("INT", "INT", "-1;0;1;2;2147483647", "-1;0;1;2;1.5;2147483647;3000000000"),
            new Kind("BIGINT UNSIGNED", "DECIMAL(20, 0)", "0;5;18446744073709551615", "-1;0;5;4.5;9223372036854775807"),
            new Kind("DECIMAL(5, 2)", "DECIMAL(6, 3)", "-1.01;0;1;1.01;999.99", "-1.01;1;1.005;1.010;1000;999.99"),
            new Kind("YEAR", "INT", "0;1970;2024", "0;24;70;2024;2023.5;3000"),
            new Kind("BIT(8)", "SMALLINT", "0;1;49;255", "0;1;49;255;-1"),
            new Kind("ENUM('3', '1', '20')", "INT", "'3';'1';'20'", "1;2;3;20"),
            new Kind("TINYINT(1)", "BOOLEAN", "0;1", "TRUE;FALSE"),
            new Kind("DOUBLE", "DOUBLE", "0.1;-0e0;0.30000000000000004e0;1e300", "0.1;0.3;0;1e300;1e-1;2"),
            new Kind("DOUBLE(6, 2)", "DOUBLE", "0.1;0.12;5", "0.1;0.121;0.119e0;5"),
            new Kind("FLOAT", "FLOAT", "0.1;16777216;-1.5", "0.1;CAST(0.1 AS FLOAT);16777217;-1.5"),
            new Kind("FLOAT", "DOUBLE", "0.1;2.5;0;3.402823466e38", "0.1;2.5;0.10000000149011612e0"),
            new Kind("FLOAT", "DECIMAL(12, 7)", "19.99;1.2345678;0", "19.99;1.2345678;1.23457;0"),
            new Kind("FLOAT", "STRING", "123.99;16777216;-1.5", "'123.99';'16777216';'13'"),
            new Kind("VARCHAR(9)", "STRING", TEXTS + ";'😀'", TEXTS + ";'😀'"),
            new Kind("VARCHAR(9) CHARSET latin1", "VARCHAR(9)", TEXTS, TEXTS + ";'😀'"),
            new Kind("CHAR(4) CHARSET utf8mb3", "CHAR(4)", TEXTS, TEXTS + ";'😀'"),
            new Kind("ENUM('b', '2', 'a')", "STRING", "'b';'2';'a'", "'a';'A';'b';'1';'2'"),
            new Kind("INT", "STRING", "1;10;2;-3", "'1';'01';'10';'2';'1x';'-3'"),
            new Kind("VARBINARY(4)", "BYTES", "X'61';X'41';X'6100';X'FF'", "X'61';X'6100';X'FF'"),
            new Kind("BIT(12)", "BYTES", "1;258", "X'01';X'0001';X'0102'"),
            new Kind("DATE", "DATE", "0;'1000-01-01';'2024-02-29'", "DATE '0001-01-01';DATE '2024-02-29'"),
            new Kind("TIME(3)", "TIME(3)", "'00:00:00';'12:00:00.5';'12:00:00'", "TIME '00:00:00';TIME '12:00:00'"),
            new Kind("DATETIME(3)", "TIMESTAMP(3)", TIMES + ";0", WALL_CLOCKS),
            new Kind("TIMESTAMP(3) NULL", "TIMESTAMP(3)", TIMES + ";0", WALL_CLOCKS),
            new Kind("TIMESTAMP(3) NULL", "TIMESTAMP_LTZ(3)", TIMES + ";0", INSTANTS),
            new Kind("DATETIME(3)", "TIMESTAMP_LTZ(3)", TIMES, INSTANTS),
            new Kind(
                    "DATETIME(6)",
                    "TIMESTAMP(0)",
                    FRACTIONS + ";0",
                    prefixed("TIMESTAMP ", FRACTIONS + ";'0001-01-01 00:00:00';'9999-12-31 23:59:59'")),
            new Kind("TIMESTAMP(6) NULL", "TIMESTAMP_LTZ(0)", FRACTIONS + ";0", INSTANTS),
            new Kind(
                    "TIME(6)",
                    "TIME(3)",
                    "'12:00:00';'12:00:00.000999';'11:59:59.999999'",
                    "TIME '12:00:00';TIME '11:59:59'"),
            new Kind("DATE", "INT", "0;'2024-02-29';'2024-03-01'", "0;240229;20240229;20240230"));

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("seeds", 2));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void pushedFiltersKeepFlinksMeaning(long seed) throws Exception {
        var random = new Random(seed);
        db.execute(
                "SET sql_mode = '', time_zone = '+00:00'",
                "CREATE TABLE t (id INT PRIMARY KEY, "
                        + eachColumn(i ->
                                "c" + i + " " + KINDS.get(i).mysql + (random.nextBoolean() ? ", KEY (c" + i + ")" : ""))
                        + ")",
                "INSERT INTO t VALUES "
                        + IntStream.range(0, ROWS)
                                .mapToObj(id -> "(" + id + ", "
                                        + eachColumn(i ->
                                                random.nextInt(8) == 0 ? "NULL" : pick(random, KINDS.get(i).stored))
                                        + ")")
                                .collect(joining(", ")));
        List<String> filters = IntStream.range(0, FILTERS)
                .mapToObj(i -> i < 2 * KINDS.size()
                        ? leaf(random, i % KINDS.size())
                        : clause(random) + " AND " + clause(random))
                .collect(toList());

        try (var job = FlinkJob.batch(Map.of("parallelism.default", "1", "table.local-time-zone", "Europe/Berlin"))) {
            String columns = "id INT, " + eachColumn(i -> "c" + i + " " + KINDS.get(i).flink);
            String url =
                    BerlinZone.in(db.url()) + "&zeroDateTimeBehavior=" + (seed % 2 == 0 ? "ROUND" : "CONVERT_TO_NULL");
            job.declare("pushed", columns, options("url", url));
            job.declare("kept", columns, options("url", url, "filter.handling.policy", "never"));
            List<String> rows = matches(job, "pushed", filters);
            List<String> expected = matches(job, "kept", filters);

            assertThat(expected).hasSizeGreaterThan(ROWS * FILTERS / 10);
            assertThat(IntStream.range(0, FILTERS).filter(i -> !of(i, rows).equals(of(i, expected))))
                    .map(i -> filters.get(i) + ": " + of(i, rows) + " in place of " + of(i, expected))
                    .isEmpty();
        }
        // Had Flink evaluated the filters both times, MySQL would have sent every row for each.
        assertThat(db.number("SELECT COUNT(*) FROM performance_schema.events_statements_summary_by_digest"
                        + " WHERE schema_name = DATABASE() AND digest_text LIKE '%`t` WHERE %'"))
                .isGreaterThan(FILTERS / 2);
    }

    /** One job, but a plan for each filter: a UNION ALL would share one scan among them. */
    private static List<String> matches(FlinkJob job, String table, List<String> filters) throws Exception {
        DataStream<Row> all = IntStream.range(0, filters.size())
                .mapToObj(i ->
                        job.tables().sqlQuery("SELECT " + i + " AS f, id FROM " + table + " WHERE " + filters.get(i)))
                .map(job.tables()::toDataStream)
                .reduce(DataStream::union)
                .orElseThrow();
        return all.executeAndCollect(ROWS * FILTERS).stream()
                .map(row -> row.getField(0) + "|" + row.getField(1))
                .sorted()
                .collect(toList());
    }

    private static List<String> of(int filter, List<String> rows) {
        return rows.stream().filter(row -> row.startsWith(filter + "|")).collect(toList());
    }

    /** Never an OR of ANDs: push-down multiplies those out, and Flink's planner loops on some of the results. */
    private static String clause(Random random) {
        int first = random.nextInt(KINDS.size());
        int second = random.nextInt(KINDS.size());
        String one = leaf(random, first);
        // Flink makes an IN of two comparisons with one column.
        String other = leaf(random, first == second && KINDS.get(first).defeatsFlinksIn() ? 0 : second);
        return String.format(pick(random, "(%s OR %s);(NOT (%s) OR %s);NOT (%s AND %s);NOT (%s OR %s)"), one, other);
    }

    private static String leaf(Random random, int column) {
        Kind kind = KINDS.get(column);
        String name = "c" + column;
        String value = pick(random, kind.literals);
        boolean ordered = !kind.flink.equals("BOOLEAN") && !kind.flink.equals("BYTES");
        switch (random.nextInt(10)) {
            case 0:
                return name + pick(random, " IS NULL; IS NOT NULL");
            case 1:
                String more = kind.defeatsFlinksIn() ? "" : ", " + pick(random, kind.literals);
                return name + pick(random, " IN (; NOT IN (") + value + more + ")";
            case 2:
            case 3:
                if (kind.literals.startsWith("'")) {
                    return name + pick(random, " LIKE ; NOT LIKE ") + pick(random, "'a%';'%b';'%s%';'_';'ä%';'1%';'a'");
                }
                return value + (ordered ? pick(random, " < ; >= ") : " <> ") + name;
            default:
                return name + pick(random, ordered ? " = ; = ; <> ; < ; <= ; > ; >= " : " = ; <> ") + value;
        }
    }

    private static String eachColumn(Function<Integer, String> text) {
        return IntStream.range(0, KINDS.size()).boxed().map(text).collect(joining(", "));
    }

    private static String pick(Random random, String choices) {
        String[] parts = choices.split(";", -1);
        return parts[random.nextInt(parts.length)];
    }

    private static String prefixed(String prefix, String choices) {
        return prefix + choices.replace(";", ";" + prefix);
    }

    /** A pair of types, with MySQL's values and Flink's literals, each separated by semicolons. */
    private static final class Kind {
        final String mysql;
        final String flink;
        final String stored;
        final String literals;

        Kind(String mysql, String flink, String stored, String literals) {
            this.mysql = mysql;
            this.flink = flink;
            this.stored = stored;
            this.literals = literals;
        }

        /** In a list of several, Flink's own IN finds no byte string, and unlike its = does not take -0 for 0. */
        boolean defeatsFlinksIn() {
            return flink.equals("BYTES") || stored.contains("-0e0");
        }
    }
}
