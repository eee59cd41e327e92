package io.github.mysqlexactlyonce.source;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.source.scan.ReadFixture;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.types.Row;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What the sink writes comes back equal. The JVM is in New York, MySQL's session in Berlin, and Flink in Kathmandu. */
class RoundTripPropertyITCase extends ReadFixture {
    private static final int ROWS = 100;
    private static final String[] PIECES = {"a", "A", " ", "'", "\"", "\\", "\0", "\n", "%", "é", "ß", "漢", "😀", "?"};

    private static final List<Kind> KEYS = List.of(
            new Kind("BOOLEAN", "TINYINT(1)", Random::nextBoolean),
            new Kind("BOOLEAN", "BIT(1)", Random::nextBoolean),
            new Kind("BOOLEAN", "JSON", Random::nextBoolean),
            new Kind("TINYINT", "TINYINT", random -> (byte) random.nextInt()),
            new Kind("SMALLINT", "SMALLINT", random -> (short) random.nextInt()),
            new Kind("INT", "MEDIUMINT", random -> random.nextInt() >> 8),
            new Kind("INT", "DATE", random -> 20240101 + 100 * random.nextInt(12) + random.nextInt(28)),
            new Kind("INT", "YEAR", random -> 1901 + random.nextInt(255)),
            new Kind("INT", "VARCHAR(20)", Random::nextInt),
            new Kind("BIGINT", "INT UNSIGNED", random -> random.nextLong() >>> 32),
            new Kind("BIGINT", "BIGINT", random -> random.nextLong() >> random.nextInt(64)),
            new Kind("DECIMAL(20, 0)", "BIGINT UNSIGNED", random -> new BigDecimal(new BigInteger(64, random))),
            new Kind("DECIMAL(10, 2)", "DECIMAL(12, 4)", random -> decimal(random, 33, 2)),
            new Kind("DECIMAL(38, 20)", "DECIMAL(38, 20)", random -> decimal(random, 126, 20)),
            new Kind("FLOAT", "FLOAT", RoundTripPropertyITCase::anyFloat),
            new Kind("FLOAT", "DOUBLE", RoundTripPropertyITCase::anyFloat),
            new Kind("DOUBLE", "DOUBLE", random -> Math.scalb(random.nextDouble() - 0.5, random.nextInt(2000) - 1000)),
            new Kind("STRING", "VARCHAR(9)", RoundTripPropertyITCase::text),
            new Kind("STRING", "TEXT CHARSET utf16", RoundTripPropertyITCase::text),
            new Kind("STRING", "BLOB", RoundTripPropertyITCase::text),
            new Kind(
                    "STRING",
                    "ENUM('2', '1', 'x')",
                    random -> List.of("2", "1", "x").get(random.nextInt(3))),
            new Kind(
                    "STRING", "SET('a', 'b')", random -> List.of("", "a", "a,b").get(random.nextInt(3))),
            new Kind("STRING", "JSON", random -> "[" + random.nextInt(9) + ", \"é\"]"),
            new Kind("BYTES", "VARBINARY(9)", random -> bytes(random, random.nextInt(4))),
            new Kind("BYTES", "BINARY(16)", random -> bytes(random, 16)),
            new Kind("BYTES", "BIT(64)", random -> bytes(random, 8)),
            new Kind("BYTES", "GEOMETRY", RoundTripPropertyITCase::point),
            new Kind("DATE", "DATE", random -> wallClock(random).toLocalDate()),
            new Kind("TIME(0)", "TIME", random -> LocalTime.ofSecondOfDay(random.nextInt(86_400))),
            new Kind("TIMESTAMP(6)", "DATETIME(6)", RoundTripPropertyITCase::wallClock),
            new Kind("TIMESTAMP(6)", "VARCHAR(30)", RoundTripPropertyITCase::wallClock),
            new Kind(
                    "TIMESTAMP(0)",
                    "TIMESTAMP NULL",
                    random -> LocalDate.ofEpochDay(1 + random.nextInt(20_000)).atTime(12, random.nextInt(60))),
            new Kind("TIMESTAMP_LTZ(6)", "TIMESTAMP(6) NULL", RoundTripPropertyITCase::instant),
            new Kind("TIMESTAMP_LTZ(6)", "DATETIME(6)", RoundTripPropertyITCase::instant),
            new Kind("TIMESTAMP_LTZ(6)", "JSON", RoundTripPropertyITCase::instant));

    private static final List<Kind> NESTED = List.of(
            new Kind("ARRAY<STRING>", "JSON", random -> new String[] {text(random), null}),
            new Kind(
                    "MAP<DATE, BYTES>",
                    "JSON",
                    random -> Map.of(wallClock(random).toLocalDate(), bytes(random, 5))),
            new Kind("MULTISET<BOOLEAN>", "TEXT", random -> Map.of(random.nextBoolean(), 1 + random.nextInt(5))),
            new Kind(
                    "ROW<a TIMESTAMP(6), b TIMESTAMP_LTZ(6), c ARRAY<BIGINT>, d DECIMAL(10, 2), e FLOAT>",
                    "JSON",
                    random -> Row.of(
                            wallClock(random),
                            instant(random),
                            new Long[] {random.nextLong()},
                            decimal(random, 33, 2),
                            anyFloat(random))));

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("seeds", 1));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void valuesComeBackEqualByScanAndByLookup(long seed) throws Exception {
        var random = new Random(seed);
        List<Kind> kinds = new ArrayList<>(KEYS);
        kinds.addAll(NESTED);
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, " + columns(kinds, kind -> kind.mysql) + ")");
        List<Row> written = new ArrayList<>();
        for (int id = 0; id < ROWS; id++) {
            Row row = new Row(kinds.size() + 1);
            row.setField(0, id);
            for (int i = 0; i < kinds.size(); i++) {
                row.setField(
                        i + 1,
                        random.nextInt(10) == 0 ? null : kinds.get(i).values.apply(random));
            }
            written.add(row);
        }

        try (var job =
                FlinkJob.streaming(Map.of("parallelism.default", "1", "table.local-time-zone", "Asia/Kathmandu"))) {
            job.declare(
                    "t",
                    "id INT, " + columns(kinds, kind -> kind.flink),
                    options("url", BerlinZone.in(db.url()), "sink.bit-byte-order", "big-endian"));
            job.write("t", written);
            job.run("CREATE TEMPORARY VIEW o AS SELECT *, PROCTIME() AS pt FROM t");

            assertEqual(collect(query(job, "SELECT * FROM t")), written);
            assertEqual(
                    collect(query(job, "SELECT t.* FROM o JOIN t FOR SYSTEM_TIME AS OF o.pt ON o.id = t.id")), written);

            List<Row> found = collect(IntStream.range(0, KEYS.size())
                    .mapToObj(i -> query(
                            job,
                            String.format(
                                    "SELECT o.id, %d AS k, t.id AS other FROM o JOIN t FOR SYSTEM_TIME AS OF o.pt"
                                            + " ON o.c%<d = t.c%<d",
                                    i)))
                    .reduce(DataStream::union)
                    .orElseThrow());
            for (int i = 0; i < KEYS.size(); i++) {
                Integer key = i;
                assertThat(found.stream()
                                .filter(row -> key.equals(row.getField(1)))
                                .count())
                        .as("pairs joined on %s in %s", KEYS.get(i).flink, KEYS.get(i).mysql)
                        .isEqualTo(equalPairs(written, i + 1));
            }
        }
    }

    private static long equalPairs(List<Row> rows, int field) {
        List<Object> values = rows.stream()
                .map(row -> row.getField(field))
                .filter(Objects::nonNull)
                .collect(toList());
        return values.stream()
                .mapToLong(value -> values.stream()
                        .filter(other -> Objects.deepEquals(value, other))
                        .count())
                .sum();
    }

    private static void assertEqual(List<Row> read, List<Row> written) {
        assertThat(read).hasSameSizeAs(written);
        for (int id = 0; id < written.size(); id++) {
            for (int i = 0; i < written.get(id).getArity(); i++) {
                assertThat(Row.of(read.get(id).getField(i)))
                        .as("c%d of row %d", i - 1, id)
                        .isEqualTo(Row.of(written.get(id).getField(i)));
            }
        }
    }

    private static DataStream<Row> query(FlinkJob job, String sql) {
        return job.tables().toDataStream(job.tables().sqlQuery(sql));
    }

    private static List<Row> collect(DataStream<Row> rows) throws Exception {
        return rows.executeAndCollect(Integer.MAX_VALUE >> 10).stream()
                .sorted(Comparator.comparing(row -> (Integer) row.getField(0)))
                .collect(toList());
    }

    private static String columns(List<Kind> kinds, Function<Kind, String> type) {
        return IntStream.range(0, kinds.size())
                .mapToObj(i -> "c" + i + " " + type.apply(kinds.get(i)))
                .collect(joining(", "));
    }

    private static BigDecimal decimal(Random random, int bits, int scale) {
        var digits = new BigInteger(1 + random.nextInt(bits), random);
        return new BigDecimal(random.nextBoolean() ? digits : digits.negate(), scale);
    }

    private static float anyFloat(Random random) {
        return Math.scalb(random.nextFloat() - 0.5f, random.nextInt(240) - 120);
    }

    private static String text(Random random) {
        return random.ints(random.nextInt(4), 0, PIECES.length)
                .mapToObj(i -> PIECES[i])
                .collect(joining());
    }

    private static byte[] bytes(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    private static byte[] point(Random random) {
        ByteBuffer point = ByteBuffer.allocate(25).order(ByteOrder.LITTLE_ENDIAN);
        point.putInt(0).put((byte) 1).putInt(1).putDouble(random.nextDouble()).putDouble(random.nextDouble());
        byte[] bytes = new byte[25];
        point.flip().get(bytes);
        return bytes;
    }

    /** Any from the years 1000 to 9999; half of them in the hour that New York or Berlin skipped in 2024. */
    private static LocalDateTime wallClock(Random random) {
        LocalDateTime start = random.nextBoolean()
                ? LocalDate.of(1000, 1, 1).plusDays(random.nextInt(3_287_000)).atTime(random.nextInt(24), 0)
                : LocalDateTime.of(2024, 3, random.nextBoolean() ? 10 : 31, 2, 0);
        return start.plusSeconds(random.nextInt(3600)).plusNanos(random.nextInt(1_000_000) * 1000L);
    }

    /** Half of them in the two hours that share their wall clocks in Berlin. */
    private static Instant instant(Random random) {
        long second =
                random.nextBoolean() ? 1 + random.nextInt(Integer.MAX_VALUE - 1) : 1729987200 + random.nextInt(7200);
        return Instant.ofEpochSecond(second, random.nextInt(1_000_000) * 1000L);
    }

    private static final class Kind {
        final String flink;
        final String mysql;
        final Function<Random, Object> values;

        Kind(String flink, String mysql, Function<Random, Object> values) {
            this.flink = flink;
            this.mysql = mysql;
            this.values = values;
        }
    }
}
