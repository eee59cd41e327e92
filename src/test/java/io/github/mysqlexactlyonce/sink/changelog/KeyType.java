package io.github.mysqlexactlyonce.sink.changelog;

import static java.util.stream.Collectors.toList;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;

/** A key column with its Flink type, and values in families: MySQL may take any two of one family for the same key. */
@SuppressWarnings("ImmutableEnumChecker")
enum KeyType {
    INT("INT", DataTypes.INT(), numbers()),
    /** Needs NO_AUTO_VALUE_ON_ZERO, without which 0 is no key. */
    AUTO_INCREMENT("INT AUTO_INCREMENT", DataTypes.INT(), numbers()),
    CASE_INSENSITIVE("VARCHAR(9) COLLATE utf8mb4_0900_ai_ci", DataTypes.STRING(), texts()),
    PADDED("VARCHAR(9) COLLATE utf8mb4_general_ci", DataTypes.STRING(), texts()),
    PADDED_BINARY_COLLATION("VARCHAR(9) COLLATE utf8mb4_bin", DataTypes.STRING(), texts()),
    DANISH("VARCHAR(9) COLLATE utf8mb4_da_0900_ai_ci", DataTypes.STRING(), texts()),
    UNICODE("VARCHAR(9) COLLATE utf8mb4_unicode_ci", DataTypes.STRING(), texts()),
    CHAR("CHAR(9) COLLATE utf8mb4_0900_as_cs", DataTypes.STRING(), texts()),
    LATIN1("VARCHAR(9) CHARSET latin1", DataTypes.STRING(), texts()),
    UTF8MB3("CHAR(9) CHARSET utf8mb3", DataTypes.STRING(), texts()),
    VARBINARY("VARBINARY(9)", DataTypes.STRING(), texts()),
    BINARY("BINARY(6)", DataTypes.STRING(), texts()),
    ENUM(
            "ENUM('new','Old','5','2','x y')",
            DataTypes.STRING(),
            List.of(
                    List.of("new", "NEW", "new "),
                    List.of("Old", "old"),
                    List.of("5"),
                    List.of("2"),
                    List.of("x y"),
                    List.of("other"))),
    SET(
            "SET('a','b','c')",
            DataTypes.STRING(),
            List.of(
                    List.of("a", "A", "a,a"),
                    List.of("a,b", "b,a", "B,a"),
                    List.of("c,b,a", "a,b,c"),
                    List.of(""),
                    List.of("c"),
                    List.of("a,d"))),
    DECIMAL(
            "DECIMAL(4,1)",
            DataTypes.DECIMAL(8, 2),
            singles(BigDecimal::new, "0", "-1.5", "1.5", "1.55", "1.6", "999.9", "1000", "10")),
    FLOAT(
            "FLOAT",
            DataTypes.FLOAT(),
            List.of(
                    List.of(0.1f),
                    List.of(123.99f),
                    List.of(-1e-10f),
                    List.of(16777216f),
                    List.of(3.4e38f),
                    List.of(0f))),
    DOUBLE(
            "DOUBLE",
            DataTypes.DOUBLE(),
            singles(Double::valueOf, "0.1", "0.30000000000000004", "0.3", "-1e300", "9007199254740992", "5e-300")),
    DATE(
            "DATE",
            DataTypes.DATE(),
            singles(
                    LocalDate::parse,
                    "1000-01-01",
                    "1582-10-10",
                    "1969-12-31",
                    "2024-02-29",
                    "2024-10-27",
                    "9999-12-31")),
    DATETIME(
            "DATETIME(3)",
            DataTypes.TIMESTAMP(3),
            singles(
                    LocalDateTime::parse,
                    "2024-03-31T02:30",
                    "2024-10-27T02:30",
                    "2024-10-27T02:30:00.001",
                    "1969-12-31T23:59:59.999",
                    "2024-01-01T00:00")),
    /** Two of them have one clock reading in Berlin, and two lie eight hours apart. */
    TIMESTAMP(
            "TIMESTAMP(3)",
            DataTypes.TIMESTAMP_LTZ(3),
            singles(
                    Instant::parse,
                    "2024-10-27T00:30:00Z",
                    "2024-10-27T01:30:00Z",
                    "2024-10-27T08:30:00Z",
                    "2024-01-01T00:00:00.001Z",
                    "2024-07-01T12:00:00Z",
                    "2024-07-01T04:00:00Z")),
    CLOCK_IN_TIMESTAMP(
            "TIMESTAMP",
            DataTypes.TIMESTAMP(0),
            singles(
                    LocalDateTime::parse,
                    "2024-10-27T01:30",
                    "2024-10-27T02:30",
                    "2024-10-27T03:30",
                    "2024-01-01T00:00",
                    "2024-01-01T08:00",
                    "2024-07-01T12:00"));

    final String column;
    final DataType flinkType;
    final List<List<Object>> families;

    KeyType(String column, DataType flinkType, List<List<Object>> families) {
        this.column = column;
        this.flinkType = flinkType;
        this.families = families;
    }

    /** The type of a column that holds such keys without being one. */
    String plainColumn() {
        return column.replace(" AUTO_INCREMENT", "");
    }

    /** An expression on the column {@code k} that is equal exactly for equal keys. */
    String identity() {
        return column.startsWith("TIMESTAMP") ? "UNIX_TIMESTAMP(k)" : "k";
    }

    /** The same, as text that shows its spelling. */
    String spelling() {
        return this == FLOAT ? "k * 1E0" : "QUOTE(" + identity() + ")";
    }

    private static List<List<Object>> numbers() {
        return IntStream.range(0, 16).mapToObj(List::<Object>of).collect(toList());
    }

    private static List<List<Object>> texts() {
        return List.of(
                List.of("ab", "AB", "ab ", "\u00e1b"),
                List.of("ss", "\u00df", "S", "s"),
                List.of("aa", "\u00e5", "a", "A\u0001"),
                List.of("\u4e2d", "\u4e2d ", "\u6587"),
                List.of("\ud83d\ude80", "\ud83d\ude00"),
                List.of("?"),
                List.of("", " ", "'", "\\", "a,b"));
    }

    private static List<List<Object>> singles(Function<String, Object> parse, String... values) {
        return Stream.of(values).map(value -> List.of(parse.apply(value))).collect(toList());
    }
}
