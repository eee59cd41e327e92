package io.github.mysqlexactlyonce.sink;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.target.encoding.InputFields;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What each value becomes in each type of column. The server's zone has daylight saving; Flink's and the JVM's differ from it. */
class TypesITCase {
    private static final Instant FIRST_HALF_PAST_TWO = Instant.parse("2024-10-27T00:30:00Z");
    private static final Instant SECOND_HALF_PAST_TWO = Instant.parse("2024-10-27T01:30:00Z");
    private static final LocalDateTime NOON = LocalDateTime.parse("2024-05-01T12:00:00.123456789");

    private static MySqlServer server;
    private static TestDatabase database;

    @TempDir
    Path journal;

    @BeforeAll
    static void start() {
        server = MySqlServer.start("--local-infile=ON");
        database = server.newDatabase();
        server.execute(
                "INSERT INTO mysql.time_zone VALUES (9001, 'N')",
                "INSERT INTO mysql.time_zone_name VALUES ('Test/Central', 9001)",
                "INSERT INTO mysql.time_zone_transition_type VALUES (9001, 0, 3600, 0, 'W'), (9001, 1, 7200, 1, 'S')",
                "INSERT INTO mysql.time_zone_transition VALUES (9001, 1711846800, 1), (9001, 1729990800, 0)",
                "SET GLOBAL time_zone = 'Test/Central', GLOBAL sql_mode = ''");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    static Stream<Arguments> stored() {
        return Stream.of(
                stored("BOOLEAN", true, "TINYINT(1)", "1"),
                stored("BOOLEAN", true, "BIT(1)", "v + 0", "1"),
                stored("BOOLEAN", false, "JSON", "false"),
                stored("TINYINT", (byte) -128, "TINYINT", "-128"),
                stored("SMALLINT", (short) 2027, "YEAR", "v + 0", "2027"),
                stored("INT", 0, "YEAR", "v + 0", "0"),
                stored("INT", 258, "BIT(12)", "v + 0", "258"),
                stored("INT", 5, "ENUM('9','5')", "5"),
                stored("INT", -7, "VARCHAR(2)", "-7"),
                stored("INT", 16_777_216, "FLOAT", "v + 0e0", "16777216"),
                stored("BIGINT", Long.MIN_VALUE, "BIGINT", "-9223372036854775808"),
                stored("BIGINT", Long.MAX_VALUE, "DECIMAL(21,2)", "9223372036854775807.00"),
                stored(
                        "DECIMAL(20,0)",
                        new BigDecimal("18446744073709551615"),
                        "BIGINT UNSIGNED",
                        "18446744073709551615"),
                stored("DECIMAL(10,3)", new BigDecimal("-0.050"), "DECIMAL(2,2)", "-0.05"),
                stored("DECIMAL(10,2)", new BigDecimal("12.00"), "INT", "12"),
                stored("DECIMAL(10,2)", new BigDecimal("0.10"), "DOUBLE", "0.1"),
                stored("DECIMAL(38,30)", new BigDecimal("1E-30"), "DECIMAL(65,30)", "0.000000000000000000000000000001"),
                stored("FLOAT", Float.MAX_VALUE, "FLOAT", "v + 0e0", "3.4028234663852886e38"),
                stored("FLOAT", 1.1f, "DOUBLE", "1.1"),
                stored("DOUBLE", Double.MIN_VALUE, "DOUBLE", "5e-324"),
                stored("DOUBLE", -Double.MAX_VALUE, "DOUBLE", "-1.7976931348623157e308"),
                stored("DOUBLE", 2.5, "TEXT", "2.5"),
                stored("STRING", " 12.50 ", "DECIMAL(4,2)", "12.50"),
                stored("STRING", "\u00e9\\'\0\n,\"", "VARCHAR(7)", "\u00e9\\'\0\n,\""),
                stored("STRING", "NULL", "TEXT", "CONCAT(v, '!')", "NULL!"),
                stored("STRING", "\u00e9", "CHAR(1) CHARSET latin1", "\u00e9"),
                stored("STRING", "\u00e9", "VARBINARY(2)", "HEX(v)", "C3A9"),
                stored("STRING", "b,a", "SET('a','b')", "a,b"),
                stored("STRING", "{\"k\":\"\ud83d\ude80\"}", "JSON", "{\"k\": \"\ud83d\ude80\"}"),
                stored("STRING", "2024-02-29 00:00:00", "DATE", "2024-02-29"),
                stored("STRING", "-100:00:01", "TIME", "-100:00:01"),
                stored("BYTES", new byte[] {0, 39, 92, -1}, "BLOB", "HEX(v)", "00275CFF"),
                stored("BYTES", new byte[] {1, 2}, "BIT(9)", "v + 0", "258"),
                stored("BYTES", new byte[0], "VARBINARY(1)", "HEX(v)", ""),
                stored("DATE", LocalDate.of(1, 1, 1), "DATE", "0001-01-01"),
                stored("DATE", LocalDate.of(1582, 10, 10), "DATETIME", "1582-10-10 00:00:00"),
                stored("TIME(3)", LocalTime.parse("23:59:58.120"), "TIME(2)", "23:59:58.12"),
                stored(
                        "TIMESTAMP(6)",
                        LocalDateTime.parse("2024-03-31T02:30:00.000001"),
                        "DATETIME(6)",
                        "2024-03-31 02:30:00.000001"),
                stored(
                        "TIMESTAMP(3)",
                        LocalDateTime.parse("1969-12-31T23:59:59.999"),
                        "DATETIME(3)",
                        "1969-12-31 23:59:59.999"),
                stored("TIMESTAMP(0)", NOON.withNano(0), "TIMESTAMP", "UNIX_TIMESTAMP(v)", "1714557600"),
                stored("TIMESTAMP(9)", NOON, "VARCHAR(30)", "2024-05-01 12:00:00.123456789"),
                stored("TIMESTAMP_LTZ(3)", FIRST_HALF_PAST_TWO, "TIMESTAMP", "UNIX_TIMESTAMP(v)", "1729989000"),
                stored("TIMESTAMP_LTZ(3)", SECOND_HALF_PAST_TWO, "TIMESTAMP", "UNIX_TIMESTAMP(v)", "1729992600"),
                stored("TIMESTAMP_LTZ(3)", FIRST_HALF_PAST_TWO, "DATETIME", "2024-10-27 08:30:00"),
                stored("INTERVAL SECOND(3)", Duration.ofSeconds(2), "BIGINT", "2000"),
                stored("ARRAY<STRING>", new String[] {"a\"'", null}, "JSON", "[\"a\\\"'\", null]"),
                stored(
                        "MAP<INT, ARRAY<DECIMAL(3,1)>>",
                        Map.of(1, new BigDecimal[] {new BigDecimal("1.5")}),
                        "JSON",
                        "{\"1\": [1.5]}"),
                stored(
                        "ROW<d DATE, b BYTES, t TIMESTAMP_LTZ(3)>",
                        Row.of(LocalDate.of(2024, 1, 2), new byte[] {1}, FIRST_HALF_PAST_TWO),
                        "TEXT",
                        "{\"d\":\"2024-01-02\",\"b\":\"AQ==\",\"t\":\"2024-10-27T00:30:00Z\"}"));
    }

    /** Through INSERT, ON DUPLICATE KEY UPDATE, the joined UPDATE and LOAD DATA, whose syntaxes each have their traps. */
    @ParameterizedTest(name = "{0} into {2}")
    @MethodSource("stored")
    void storesTheSameValueByEveryStatement(
            String flinkType, Object value, String mysqlType, String expression, String expected) throws Exception {
        for (String id : List.of("", ", serial INT AUTO_INCREMENT UNIQUE")) {
            recreate("id INT PRIMARY KEY, v " + mysqlType + " NULL" + id);
            database.execute("INSERT INTO t (id) VALUES (0), (1)");
            try (SinkParts sink = sink("ROW<id INT, v " + flinkType + ">", "id")) {
                write(
                        sink,
                        RowKind.INSERT,
                        IntStream.range(0, 3).mapToObj(key -> Row.of(key, key == 0 ? null : value)),
                        flinkType);
                write(
                        sink,
                        RowKind.INSERT,
                        IntStream.range(3, id.isEmpty() ? 1600 : 4).mapToObj(key -> Row.of(key, value)),
                        flinkType);
            }
            assertThat(database.rows("SELECT id > 0, CONCAT(" + expression + ") FROM t ORDER BY id").stream()
                            .distinct())
                    .containsExactly("0|NULL", "1|" + expected);
        }
    }

    static Stream<Arguments> keys() {
        return Stream.of(
                Arguments.of("TIMESTAMP_LTZ(3)", "TIMESTAMP(3)", FIRST_HALF_PAST_TWO, SECOND_HALF_PAST_TWO),
                Arguments.of("TIMESTAMP(3)", "DATETIME(3)", NOON.withNano(1_000_000), NOON.withNano(0)),
                Arguments.of("DATE", "DATE", LocalDate.of(2024, 1, 2), LocalDate.of(2024, 1, 3)),
                Arguments.of("TIME(3)", "TIME(3)", LocalTime.NOON, LocalTime.NOON.plusNanos(1_000_000)),
                Arguments.of(
                        "DECIMAL(20,0)",
                        "BIGINT UNSIGNED",
                        new BigDecimal("18446744073709551615"),
                        new BigDecimal("18446744073709551614")),
                Arguments.of(
                        "DECIMAL(30,2)",
                        "DECIMAL(30,2)",
                        new BigDecimal("9007199254740992.01"),
                        new BigDecimal("9007199254740992.02")),
                Arguments.of("FLOAT", "FLOAT", 0.1f, 0.2f),
                Arguments.of("DOUBLE", "DOUBLE", 0.1, Math.nextUp(0.1)),
                Arguments.of("BYTES", "VARBINARY(2)", new byte[] {-1}, new byte[] {-1, 0}),
                Arguments.of("BYTES", "BIT(16)", new byte[] {0, 49}, new byte[] {0, 1}),
                Arguments.of("STRING", "VARCHAR(2) CHARSET latin1 COLLATE latin1_bin", "\u00e9", "e"),
                Arguments.of("STRING", "VARCHAR(2) CHARSET gbk", "\u4e2d", "\u6587"),
                Arguments.of("STRING", "ENUM('b','a')", "a", "b"),
                Arguments.of("STRING", "DATE", "2024-1-2", "2024-01-03"));
    }

    @ParameterizedTest(name = "{0} into {1}")
    @MethodSource("keys")
    void findsEachKeyAndNotItsNeighbour(String flinkType, String mysqlType, Object first, Object second)
            throws Exception {
        for (String id : List.of("", ", serial INT AUTO_INCREMENT UNIQUE")) {
            recreate("id INT, v " + mysqlType + " PRIMARY KEY" + id);
            try (SinkParts sink = sink("ROW<id INT, v " + flinkType + ">", "v")) {
                write(sink, RowKind.INSERT, Stream.of(Row.of(1, first), Row.of(2, second)), flinkType);
                write(sink, RowKind.UPDATE_AFTER, Stream.of(Row.of(3, first), Row.of(4, second)), flinkType);
                assertThat(database.rows("SELECT id FROM t ORDER BY id")).containsExactly("3", "4");
                write(sink, RowKind.DELETE, Stream.of(Row.of(4, second)), flinkType);
                assertThat(database.rows("SELECT id FROM t")).containsExactly("3");
            }
        }
    }

    static Stream<Arguments> refused() {
        return Stream.of(
                Arguments.of("INT", 128, "TINYINT", "out of range"),
                Arguments.of("INT", -1, "DECIMAL(5,0) UNSIGNED", "out of range"),
                Arguments.of("INT", 69, "YEAR", "out of range"),
                Arguments.of("INT", 1, "ENUM('a','b')", "members"),
                Arguments.of("INT", 16_777_217, "FLOAT", "digits would be lost"),
                Arguments.of("BIGINT", (1L << 53) + 1, "DOUBLE", "digits would be lost"),
                Arguments.of("DECIMAL(3,1)", new BigDecimal("1.5"), "INT", "digits would be lost"),
                Arguments.of("DECIMAL(5,3)", new BigDecimal("1.005"), "DECIMAL(5,2)", "digits would be lost"),
                Arguments.of("DOUBLE", Double.NaN, "DOUBLE", "no such number"),
                Arguments.of("FLOAT", Float.NEGATIVE_INFINITY, "DECIMAL(5,2)", "no such number"),
                Arguments.of("DOUBLE", 1e39, "FLOAT", "out of range"),
                Arguments.of("STRING", "1x", "INT", "not a number"),
                Arguments.of("STRING", "1e999999999", "INT", "not a number"),
                Arguments.of("STRING", "ab  ", "VARCHAR(3)", "too long"),
                Arguments.of("STRING", "\u00e9".repeat(127) + "  ", "TINYTEXT", "too long"),
                Arguments.of("STRING", "\ud83d\ude80", "TEXT CHARSET utf8mb3", "utf8mb4"),
                Arguments.of("STRING", "\u4e2d", "TEXT CHARSET latin1", "column 'v'"),
                Arguments.of("STRING", "c", "ENUM('a','b')", "column 'v'"),
                Arguments.of("STRING", "{", "JSON", "Invalid JSON"),
                Arguments.of("STRING", "2024-02-30", "DATE", "column 'v'"),
                Arguments.of("STRING", "2024-05-01 12:00:00", "TIME", "the date would be lost"),
                Arguments.of("BYTES", new byte[] {2, 0}, "BIT(9)", "out of range"),
                Arguments.of("BYTES", new byte[] {1, 2, 3}, "BINARY(2)", "too long"),
                Arguments.of("TIMESTAMP(3)", NOON, "DATE", "the time of day would be lost"),
                Arguments.of("DATE", LocalDate.of(10_000, 1, 1), "DATE", "column 'v'"),
                Arguments.of("TIMESTAMP_LTZ(3)", Instant.parse("2040-01-01T00:00:00Z"), "TIMESTAMP", "column 'v'"),
                Arguments.of("INT", null, "INT NOT NULL DEFAULT 1", "needs a value"));
    }

    @ParameterizedTest(name = "{1} into {2}")
    @MethodSource("refused")
    void refusesWhatDoesNotFit(String flinkType, Object value, String mysqlType, String reason) throws Exception {
        recreate("id INT PRIMARY KEY, v " + mysqlType);
        try (SinkParts sink = sink("ROW<id INT, v " + flinkType + ">", "id")) {
            assertThatThrownBy(() -> write(
                            sink,
                            RowKind.INSERT,
                            IntStream.range(7, 1600).mapToObj(key -> Row.of(key, value)),
                            flinkType))
                    .hasMessageContainingAll(database.name() + ".t", "key (id=", reason, "Nothing is lost");
        }
        assertThat(database.rows("SELECT * FROM t")).isEmpty();
    }

    @Test
    void roundsFractionsOfASecondAndFloatsButNotInAKey() throws Exception {
        recreate("id DECIMAL(3,2), v DATETIME(3), k INT PRIMARY KEY DEFAULT 0");
        try (SinkParts sink = sink("ROW<id DOUBLE, v TIMESTAMP(9)>")) {
            sink.write(0, GenericRowData.of(1.0 / 3, TimestampData.fromLocalDateTime(NOON)));
            sink.checkpoint();
        }
        assertThat(database.rows("SELECT id, CAST(v AS CHAR) FROM t")).containsExactly("0.33|2024-05-01 12:00:00.123");
        recreate("id INT, v DATETIME(3) PRIMARY KEY");
        try (SinkParts sink = sink("ROW<id INT, v TIMESTAMP(9)>", "v")) {
            assertThatThrownBy(() -> sink.write(0, GenericRowData.of(1, TimestampData.fromLocalDateTime(NOON))))
                    .hasMessageContaining("digits would be lost");
        }
    }

    @Test
    void keepsClocksAndDefaultsInTheServersZoneBesideAnInstant() throws Exception {
        recreate("id TIMESTAMP NULL, v TIMESTAMP NULL, made DATETIME DEFAULT CURRENT_TIMESTAMP");
        try (SinkParts sink = sink("ROW<id TIMESTAMP(0), v TIMESTAMP_LTZ(0)>")) {
            for (int month : new int[] {1, 7}) {
                sink.write(
                        0,
                        GenericRowData.of(
                                TimestampData.fromLocalDateTime(LocalDateTime.of(2024, month, 1, 12, 0)),
                                TimestampData.fromInstant(FIRST_HALF_PAST_TWO)));
            }
            sink.checkpoint();
        }
        assertThat(database.rows(
                        "SELECT CAST(id AS CHAR), ABS(TIMESTAMPDIFF(MINUTE, made, NOW())) < 30 FROM t ORDER BY id"))
                .containsExactly("2024-01-01 12:00:00|1", "2024-07-01 12:00:00|1");
    }

    private static Arguments stored(String flinkType, Object value, String mysqlType, String expected) {
        return stored(flinkType, value, mysqlType, "v", expected);
    }

    private static Arguments stored(
            String flinkType, Object value, String mysqlType, String expression, String expected) {
        return Arguments.of(flinkType, value, mysqlType, expression, expected);
    }

    private static void recreate(String columns) {
        database.execute("DROP TABLE IF EXISTS t", "CREATE TABLE t (" + columns + ") CHARSET utf8mb4");
    }

    private SinkParts sink(String rowType, String... key) throws IOException {
        InputFields fields = new InputFields(
                (RowType) parse(rowType), List.of(0, 1), InputFields.NO_OPERATION, ZoneOffset.ofHours(8));
        SinkSpec spec = SinkParts.spec(
                database, "", new Configuration().set(SinkOptions.BIT_BYTE_ORDER, "big-endian"), fields, List.of(key));
        return SinkParts.undisturbed(spec, journal);
    }

    private static void write(SinkParts sink, RowKind kind, Stream<Row> rows, String valueType) throws IOException {
        var converter = DataStructureConverters.getConverter(
                TypeConversions.fromLogicalToDataType(parse("ROW<id INT, v " + valueType + ">")));
        converter.open(TypesITCase.class.getClassLoader());
        for (Row row : rows.collect(toList())) {
            row.setKind(kind);
            sink.write(0, (RowData) converter.toInternal(row));
        }
        sink.checkpoint();
    }

    private static LogicalType parse(String type) {
        return LogicalTypeParser.parse(type, TypesITCase.class.getClassLoader());
    }
}
