package io.github.mysqlexactlyonce.sink;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.source.BerlinZone;
import io.github.mysqlexactlyonce.target.encoding.InputFields;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A key finds the row that it stored, however it is spelt, and no other. The session's zone has daylight saving. */
class KeysITCase extends SinkCase {
    private static final Instant FIRST_HALF_PAST_TWO = Instant.parse("2024-10-27T00:30:00Z");
    private static final Instant SECOND_HALF_PAST_TWO = FIRST_HALF_PAST_TWO.plusSeconds(3600);

    /** Upserts look rows up beside an AUTO_INCREMENT column, and guard against another unique key. */
    private static final List<String> OTHER_COLUMNS =
            List.of("", ", serial INT AUTO_INCREMENT UNIQUE", ", other INT UNIQUE");

    @TempDir
    Path journal;

    private String url = BerlinZone.in("");
    private String rowType = "";

    /** Flink's type, MySQL's, a key, another spelling of it, a neighbour, and a key that the column cannot hold. */
    static Stream<Arguments> keys() {
        return Stream.of(
                Arguments.of(
                        "TIMESTAMP_LTZ(3)",
                        "TIMESTAMP(3)",
                        FIRST_HALF_PAST_TWO,
                        FIRST_HALF_PAST_TWO,
                        SECOND_HALF_PAST_TWO,
                        Instant.parse("2050-01-01T00:00:00Z")),
                Arguments.of(
                        "TIMESTAMP_LTZ(3)",
                        "TIMESTAMP",
                        SECOND_HALF_PAST_TWO,
                        SECOND_HALF_PAST_TWO,
                        FIRST_HALF_PAST_TWO,
                        FIRST_HALF_PAST_TWO.plusMillis(1)),
                Arguments.of(
                        "TIMESTAMP(0)",
                        "TIMESTAMP",
                        LocalDateTime.parse("2024-10-27T02:30"),
                        LocalDateTime.parse("2024-10-27T02:30"),
                        LocalDateTime.parse("2024-03-31T03:00"),
                        LocalDateTime.parse("2024-03-31T02:30")),
                Arguments.of(
                        "STRING",
                        "TIMESTAMP(1)",
                        "2024-05-01 12:00:00.50",
                        "2024-05-01T18:00:00.5+08:00",
                        "2024-05-01 18:00:00.5",
                        "soon"),
                Arguments.of("STRING", "DATE", "2024-01-02", "2024-1-2", "2024-03-01", "2024-02-30"),
                Arguments.of("STRING", "TIME(1)", "01:00:00.0", "1:00", "838:59:59", "900:00:00"),
                Arguments.of("STRING", "CHAR(5)", "ab", "AB   ", "abcde", "abcdef"),
                Arguments.of("STRING", "VARCHAR(5)", "ab", "\u00e1B", "ab ", "ab    "),
                Arguments.of("STRING", "VARCHAR(5) COLLATE utf8mb4_da_0900_ai_ci", "aa", "\u00c5", "a", "aaaaaa"),
                Arguments.of("STRING", "VARCHAR(5) CHARSET latin1", "\u00e9", "E ", "?", "\u65e5"),
                Arguments.of("STRING", "VARCHAR(5) CHARSET utf8mb3", "\u00e9", "E ", "?", "\ud83d\ude80"),
                Arguments.of(
                        "STRING",
                        "VARCHAR(700)",
                        "a".repeat(699) + "b",
                        "A".repeat(699) + "B",
                        "a".repeat(700),
                        "a".repeat(701)),
                Arguments.of(
                        "BYTES", "VARCHAR(5)", new byte[] {'a'}, new byte[] {'A'}, new byte[] {'b'}, new byte[] {'b', -1
                        }),
                Arguments.of("STRING", "ENUM('b','a')", "a", "A ", "b", "1"),
                Arguments.of("STRING", "SET('a','b''','c')", "b',c", "C,b',c ", "a", "a,z"),
                Arguments.of("STRING", "SET('a','b')", "a", "A,a", "a,b", "3"),
                Arguments.of("BYTES", "BINARY(3)", new byte[] {1}, new byte[] {1, 0}, new byte[] {1, 0, 1}, new byte[] {
                    1, 0, 1, 0
                }),
                Arguments.of("DOUBLE", "FLOAT", 3.14, (double) 3.14f, 0.1, 0.1000000001),
                Arguments.of("DOUBLE", "DOUBLE", 0.0, -0.0, 1e300, Double.NaN),
                Arguments.of("FLOAT", "FLOAT(9,6)", 48.137154f, 48.137154f, 0.1f, 0.1000001f),
                Arguments.of("DOUBLE", "DOUBLE(10,2)", 1.14, 1 + 0.14, 1.15, 1.151),
                Arguments.of("DOUBLE", "BIGINT", 0x1p62, 0x1p62, 2.0, 1.5),
                Arguments.of(
                        "STRING",
                        "DECIMAL(30,2)",
                        "9007199254740992.01",
                        "9.00719925474099201e15",
                        "9007199254740992.02",
                        "9007199254740992.021"),
                Arguments.of("STRING", "INT", "7", " 07.0", "0", "none"),
                Arguments.of("INT", "YEAR", 2024, 2024, 2069, 69));
    }

    @ParameterizedTest(name = "{0} into {1}")
    @MethodSource("keys")
    void findsItsRowAndNoOther(
            String flinkType, String mysqlType, Object key, Object spelling, Object neighbour, Object impossible)
            throws Exception {
        for (String other : OTHER_COLUMNS) {
            try (SinkParts sink =
                    sink("k " + mysqlType + " PRIMARY KEY" + other, "k " + flinkType, new Configuration(), "k")) {
                commit(sink, row(RowKind.INSERT, 1, key), row(RowKind.INSERT, 2, neighbour));
                db.execute("UPDATE t SET own = n");
                commit(sink, row(RowKind.UPDATE_BEFORE, 1, key), row(RowKind.UPDATE_AFTER, 3, spelling));
                commit(sink, row(RowKind.DELETE, 0, impossible));
                assertThat(content()).containsExactly("2|2", "3|1");

                commit(
                        sink,
                        row(RowKind.UPDATE_BEFORE, 3, spelling),
                        row(RowKind.UPDATE_AFTER, 4, neighbour),
                        row(RowKind.DELETE, 0, impossible));
                assertThat(content()).containsExactly("4|2");
                commit(
                        sink,
                        row(RowKind.INSERT, 5, spelling),
                        row(RowKind.DELETE, 5, key),
                        row(RowKind.INSERT, 6, spelling));
                commit(sink, row(RowKind.DELETE, 4, neighbour));
                assertThat(content()).containsExactly("6|NULL");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", serial INT AUTO_INCREMENT UNIQUE"})
    void updatesAndVersionsKeepBothInstantsOfARepeatedHour(String other) throws Exception {
        Configuration options = new Configuration()
                .set(SinkOptions.VERSION_COLUMN, "ver")
                .set(SinkOptions.IGNORE_NULL_WHEN_UPDATE, true);
        try (SinkParts sink = sink(
                "k INT PRIMARY KEY, ver TIMESTAMP NULL, at TIMESTAMP(3) NULL" + other,
                "k INT, ver TIMESTAMP_LTZ(0), `at` TIMESTAMP_LTZ(3)",
                options,
                "k")) {
            for (Instant kept : List.of(FIRST_HALF_PAST_TWO, SECOND_HALF_PAST_TWO)) {
                db.execute("DELETE FROM t");
                commit(sink, row(RowKind.INSERT, 1, 1, FIRST_HALF_PAST_TWO, null));
                commit(sink, row(RowKind.INSERT, 2, 1, FIRST_HALF_PAST_TWO, kept.plusMillis(5)));
                commit(sink, row(RowKind.INSERT, 3, 1, SECOND_HALF_PAST_TWO.minusSeconds(60), null));
                commit(
                        sink,
                        row(RowKind.INSERT, 4, 1, FIRST_HALF_PAST_TWO.plusSeconds(60), Instant.EPOCH.plusSeconds(9)));
                commit(sink, row(RowKind.DELETE, 5, 1, FIRST_HALF_PAST_TWO.plusSeconds(60), null));
                assertThat(db.rows("SELECT n, UNIX_TIMESTAMP(ver), UNIX_TIMESTAMP(at) FROM t"))
                        .containsExactly("3|" + (SECOND_HALF_PAST_TWO.getEpochSecond() - 60) + "|"
                                + kept.getEpochSecond() + ".005");
            }
        }
    }

    @Test
    void partsOfAKeyDoNotRunIntoEachOther() throws Exception {
        try (SinkParts sink = sink(
                "a VARBINARY(3), b VARBINARY(3), PRIMARY KEY (a, b)",
                "a STRING, b STRING",
                new Configuration(),
                "a",
                "b")) {
            commit(sink, row(RowKind.INSERT, 1, "x\0", "y"));
            commit(sink, row(RowKind.UPDATE_BEFORE, 1, "x\0", "y"), row(RowKind.UPDATE_AFTER, 2, "x", "\0y"));
        }
        assertThat(content()).containsExactly("2|NULL");
    }

    @Test
    void findsAnInstantInACompositeKey() throws Exception {
        String columns = "a INT, b TIMESTAMP, at TIMESTAMP, serial INT AUTO_INCREMENT UNIQUE, PRIMARY KEY (a, b)";
        try (SinkParts sink =
                sink(columns, "a INT, b TIMESTAMP_LTZ(0), `at` TIMESTAMP_LTZ(0)", new Configuration(), "a", "b")) {
            Instant first = FIRST_HALF_PAST_TWO;
            Instant second = SECOND_HALF_PAST_TWO;
            commit(
                    sink,
                    row(RowKind.INSERT, 1, 1, first, null),
                    row(RowKind.INSERT, 2, 1, second, null),
                    row(RowKind.INSERT, 3, 2, first, null),
                    row(RowKind.INSERT, 4, 2, second, null));
            commit(
                    sink,
                    row(RowKind.UPDATE_AFTER, 5, 1, second, second),
                    row(RowKind.UPDATE_AFTER, 6, 2, first, second),
                    row(RowKind.UPDATE_AFTER, 7, 2, second, first));
            commit(sink, row(RowKind.DELETE, 1, 1, first, null));
        }
        assertThat(db.rows("SELECT n, UNIX_TIMESTAMP(b) - UNIX_TIMESTAMP(at) FROM t ORDER BY n"))
                .containsExactly("5|0", "6|-3600", "7|3600");
    }

    @Test
    void findsACharThatTheSessionPads() throws Exception {
        url = "&sessionVariables=sql_mode=PAD_CHAR_TO_FULL_LENGTH";
        try (SinkParts sink = sink("k CHAR(5) PRIMARY KEY", "k STRING", new Configuration(), "k")) {
            commit(sink, row(RowKind.INSERT, 1, "a"), row(RowKind.INSERT, 2, "b"));
            commit(sink, row(RowKind.DELETE, 1, "a "));
        }
        assertThat(content()).containsExactly("2|NULL");
    }

    @Test
    void zeroAsksForAnIdOnlyInANewRowAndIfTheSessionSaysSo() throws Exception {
        url = "&sessionVariables=sql_mode=NO_AUTO_VALUE_ON_ZERO";
        try (SinkParts sink = sink("k INT AUTO_INCREMENT PRIMARY KEY", "k INT", new Configuration(), "k")) {
            commit(sink, row(RowKind.INSERT, 1, 0), row(RowKind.INSERT, 2, 0));
        }
        url = "";
        try (SinkParts sink = open(new Configuration(), "k")) {
            commit(sink, row(RowKind.UPDATE_AFTER, 3, 0), row(RowKind.INSERT, 4, 0));
        }
        assertThat(db.rows("SELECT k, n FROM t ORDER BY k")).containsExactly("0|3", "1|4");
    }

    /** Beside these columns, Flink writes {@code n} and only MySQL knows {@code own}. */
    private SinkParts sink(String mysqlColumns, String flinkColumns, Configuration options, String... key)
            throws IOException {
        db.execute(
                "DROP TABLE IF EXISTS t",
                "CREATE TABLE t (n INT, own INT, " + mysqlColumns + ") COLLATE utf8mb4_0900_ai_ci");
        rowType = "ROW<n INT, " + flinkColumns + ">";
        return open(options, key);
    }

    private SinkParts open(Configuration options, String... key) throws IOException {
        List<Integer> positions =
                IntStream.range(0, type().getFieldCount()).boxed().collect(toList());
        InputFields fields = new InputFields(type(), positions, InputFields.NO_OPERATION, ZoneOffset.UTC);
        return SinkParts.undisturbed(SinkParts.spec(db, url, options, fields, List.of(key)), journal);
    }

    private void commit(SinkParts sink, Row... rows) throws IOException {
        var converter = DataStructureConverters.getConverter(TypeConversions.fromLogicalToDataType(type()));
        converter.open(getClass().getClassLoader());
        for (Row row : rows) {
            sink.write(0, (RowData) converter.toInternal(row));
        }
        sink.checkpoint();
    }

    private RowType type() {
        return (RowType) LogicalTypeParser.parse(rowType, getClass().getClassLoader());
    }

    private static Row row(RowKind kind, Object... values) {
        return Row.ofKind(kind, values);
    }

    private List<String> content() {
        return db.rows("SELECT n, own FROM t ORDER BY n");
    }
}
