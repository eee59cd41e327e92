package io.github.mysqlexactlyonce.source.scan;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.source.BerlinZone;
import io.github.mysqlexactlyonce.source.TableClient;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TcpProxy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.types.StringValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each row is in one split, and is read once however often the read is interrupted. */
class SplitITCase extends ReadFixture {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "k INT, PRIMARY KEY (k) | n - 7",
                "k BIGINT UNSIGNED, PRIMARY KEY (k) | IF(n < 29990, n, 18446744073709500000 + n)",
                "k VARCHAR(40), PRIMARY KEY (k) | CONCAT(ELT(n % 3 + 1, 'a', 'B', 'é'), MD5(n))",
                "j INT, k BINARY(16), PRIMARY KEY (j, k) | n > 5, UNHEX(MD5(n))",
                "k INT NOT NULL, UNIQUE (k) | n * 1000"
            })
    void anyKeyGivesEvenSplits(String key, String values) throws IOException {
        db.execute("CREATE TABLE t (n INT, " + key + ")");
        fill(30_000, "n, " + values);
        db.execute("ANALYZE TABLE t");
        var scan = new Scan(read("n INT", db.url()), null, 0, Scan.NO_LIMIT);

        List<Integer> numbers = new ArrayList<>();
        for (ScanSplit split : splits(scan, 2)) {
            List<Integer> its = numbers(scan, split);
            assertThat(its.size()).isLessThanOrEqualTo(15_000);
            numbers.addAll(its);
        }
        assertEachOnce(numbers, 30_000);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "k VARCHAR(9) | k | CONCAT(ELT(n % 4 + 1, 'a', 'B', '😀''', '\\\\'), n)",
                "k VARCHAR(9) CHARSET latin1 COLLATE latin1_german2_ci | k | CONCAT(ELT(n % 3 + 1, 'ä', 'Z', 'ß'), n)",
                "k CHAR(9) CHARSET utf16 | k | CONCAT(ELT(n % 3 + 1, 'ä', 'Z', '😀'), n)",
                "k VARCHAR(9) CHARSET utf8mb3 COLLATE utf8mb3_bin | k | CONCAT(ELT(n % 3 + 1, 'ä', 'Z', ' '), n)",
                "k TEXT | k(3) | CONCAT(n, REPEAT('x', 2000))",
                "k VARBINARY(9) | k | CONCAT(REPEAT(X'00', n % 3), CHAR(250 - n))",
                "k DECIMAL(65, 30) | k | 99999999999999999999999999999999 + n * 0.000000000000000000000000000001",
                "k FLOAT | k | 1 + n / 1000000e0",
                "k DOUBLE | k | 0.1e0 * n * 1e300",
                "k BIT(64) | k | 18446744073709551615 - n * 400000000000000000",
                "k YEAR | k | IF(n = 0, 0, 1990 + n)",
                "k TIME(6) | k | SEC_TO_TIME((n - 12) * 100000.000001)",
                "k DATE | k | IF(n = 0, '0000-00-00', CONCAT(2000 + n, '-00-00'))",
                "k DATETIME(6) | k | '2024-03-31 02:30:00' + INTERVAL n MICROSECOND",
                "k TIMESTAMP(3) | k | '2024-10-27 00:00:00.5' + INTERVAL n * 5 MINUTE",
                "k TIMESTAMP | k | IF(n = 0, 0, FROM_UNIXTIME(IF(n < 12, n, 2147483624 + n)))",
                "j TIMESTAMP, k INT | j, k | '2024-10-27 00:30:00' + INTERVAL n % 4 * 30 MINUTE, n",
                "j TIMESTAMP, k INT | k DESC, j | '2024-10-27 00:00:00' + INTERVAL n * 5 MINUTE, n % 2",
                "j DATETIME, k INT | j, k | ELT(n % 3 + 1, '0000-00-00', '2024-00-01 01:00:00', '2024-01-01'), n",
                "j ENUM('z', 'a', '1'), k INT | j, k | n % 3 + 1, n",
                "k SET('z', 'y', 'x', 'w', 'v') | k | n",
                "j INT, k INT | j DESC, k | n % 5, n"
            })
    void aReadGoesOnBehindAnyRow(String columns, String key, String values) throws IOException {
        db.execute("CREATE TABLE t (n INT, " + columns + ", PRIMARY KEY (" + key + "))");
        db.execute(
                "SET sql_mode = '', time_zone = '+00:00'",
                "INSERT INTO t SELECT n, " + values + " FROM " + numbers(24));
        assertEachOnce(readRowByRow(BerlinZone.in(db.url())), 24);
    }

    @Test
    void aReadGoesOnBehindAKeyThatIsSeenPadded() throws IOException {
        db.execute(
                "CREATE TABLE t (n INT, k CHAR(3) PRIMARY KEY)",
                "INSERT INTO t VALUES (0, 'a'), (1, 'a\\t'), (2, 'a\\n'), (3, 'ab'), (4, '')");

        assertEachOnce(readRowByRow(db.url() + "&sessionVariables=sql_mode=PAD_CHAR_TO_FULL_LENGTH"), 5);
    }

    /** Resumes from stored state behind each row. */
    private List<Integer> readRowByRow(String url) throws IOException {
        var scan = new Scan(read("n INT", url), null, 0, 1);

        List<Integer> numbers = new ArrayList<>();
        try (var client = new TableClient(scan.read())) {
            ScanSplit split = ScanSplit.WHOLE_TABLE;
            for (int i = 0; i < 30; i++) {
                for (ScannedRow scanned : new ScanCursor(scan, client, split).next()) {
                    numbers.add(scanned.row().getInt(0));
                    split = ScanFormats.SPLIT.deserialize(2, ScanFormats.SPLIT.serialize(scanned.restOf(split)));
                }
            }
        }
        return numbers;
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "BIGINT | (n - 50) * 180000000000000000 | | | 100",
                "BIGINT UNSIGNED | 18446744073709551615 - n | 18446744073709551606 | | 19",
                "DECIMAL(5, 3) | n / 1000 | 0.010 | \" 0.0195 \" | 19",
                "DOUBLE | (n - 50) * 1e305 | | | 100",
                "FLOAT | n / 7 | | | 100",
                "YEAR | 1950 + n | | 1969 | 28",
                "DATE | '2024-01-01' + INTERVAL n DAY | 20240101 | '2024-01-20' | 28",
                "DATETIME(6) | '9999-12-31 23:58:20.999999' + INTERVAL n SECOND | 9999-12-31T23:59:40 | | 28",
                "TIMESTAMP NULL | '2024-10-27 00:00:00' + INTERVAL n MINUTE | | | 100",
                "TIMESTAMP NULL | '2024-07-01 00:00:00' + INTERVAL n MINUTE | | 2024-07-01 02:19:00 | 28"
            })
    void aPartitionColumnCoversItsBoundsAndNull(String type, String value, String lower, String upper, int expected)
            throws IOException {
        db.execute("CREATE TABLE t (n INT, `the key` " + type + ")");
        fill(100, "n, IF(n % 10 = 5, NULL, " + value + ")");
        var partitioning = new Partitioning(" `The Key` ", 4, lower, upper);
        var scan = new Scan(read("n INT", BerlinZone.in(db.url())), partitioning, 0, Scan.NO_LIMIT);

        List<ScanSplit> splits = splits(scan, 1);
        List<Integer> numbers = new ArrayList<>();
        for (ScanSplit split : splits) {
            assertThat(numbers.addAll(numbers(scan, split))).as("has rows").isTrue();
        }
        assertThat(splits).hasSize(4);
        assertThat(numbers).doesNotHaveDuplicates().hasSize(expected).contains(5, 55, 95);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "nope | | | has no column nope; it has n, s, d",
                "s | | | must be a numeric, date or timestamp column",
                "n | one | | 'scan.partition.lower-bound' = 'one' is not a value of",
                "d | | 2024-13-01 | Write it like 2024-05-01",
                "d | | 2024-01-01 noon | Write it like 2024-05-01",
                "n | 5 | 4 | is above 'scan.partition.upper-bound'"
            })
    void badPartitioningIsExplained(String column, String lower, String upper, String message) {
        db.execute("CREATE TABLE t (n INT, s TEXT, d DATE)");
        var scan = new Scan(read("n INT", db.url()), new Partitioning(column, 2, lower, upper), 0, Scan.NO_LIMIT);
        assertFails(() -> splits(scan, 1), message);
    }

    @Test
    void stateOfTheFirstFormatOpensAndItsTimesAreStillInUtc() throws IOException {
        db.execute("CREATE TABLE t (n INT, k TIMESTAMP PRIMARY KEY, d DATE)");
        db.execute(
                "SET sql_mode = '', time_zone = '+00:00'",
                "INSERT INTO t VALUES (1, '2024-10-27 00:30:00', '2001-00-00'), (2, '2024-10-27 01:10:00', '2001-00-00'),"
                        + " (3, '2024-10-27 01:20:00', '2000-00-00'), (4, '2024-10-27 01:30:00', '2001-00-00')");
        var scan = new Scan(read("n INT", BerlinZone.in(db.url())), null, 0, Scan.NO_LIMIT);
        var stored = new DataOutputSerializer(256);
        stored.writeInt(1); // One split is ready.
        stored.writeInt(7);
        StringValue.writeString("(`k` < TIMESTAMP '2024-10-27 01:30:00' AND `d` > '2000-00-00')", stored);
        StringValue.writeString("k TIMESTAMP", stored);
        StringValue.writeString("`k` > '2024-10-27 00:30:00'", stored);
        stored.writeBoolean(false); // It can be resumed.
        stored.writeBoolean(false); // Nothing is left to cut.

        ScanBacklog backlog = ScanFormats.BACKLOG.deserialize(1, stored.getCopyOfBuffer());
        assertThat(backlog.uncut).isNull();
        assertThat(backlog.ready).map(ScanSplit::splitId).containsExactly("7");
        assertThat(numbers(scan, backlog.ready.get(0))).containsExactly(2);
    }

    @Test
    void lostConnectionsRepeatAndSkipNoRow() throws IOException {
        db.execute("CREATE TABLE t (k CHAR(32) PRIMARY KEY, n INT, pad TEXT)");
        fill(3000, "MD5(n), n, REPEAT('x', 10000)");
        try (var proxy = new TcpProxy(MySqlServer.shared().port())) {
            var scan = new Scan(read("n INT, pad STRING", db.url(proxy.port())), null, 0, Scan.NO_LIMIT);
            List<Integer> numbers = new ArrayList<>();
            try (var client = new TableClient(scan.read());
                    var cursor = new ScanCursor(scan, client, ScanSplit.WHOLE_TABLE)) {
                while (!cursor.isExhausted()) {
                    cursor.next().forEach(scanned -> numbers.add(scanned.row().getInt(0)));
                    proxy.cutConnections();
                }
            }
            assertEachOnce(numbers, 3000);
        }
    }

    @Test
    void withoutAKeyALostConnectionFailsOnceRowsAreOut() throws IOException {
        db.execute("CREATE TABLE t (n INT, pad TEXT)");
        fill(3000, "n, REPEAT('x', 10000)");
        try (var proxy = new TcpProxy(MySqlServer.shared().port())) {
            var scan = new Scan(read("n INT, pad STRING", db.url(proxy.port())), null, 0, Scan.NO_LIMIT);
            try (var client = new TableClient(scan.read());
                    var cursor = new ScanCursor(scan, client, ScanSplit.WHOLE_TABLE)) {
                proxy.loseNextReplyTo("`pad` FROM");
                ScanSplit rest = cursor.next().get(0).restOf(ScanSplit.WHOLE_TABLE);
                assertThat(proxy.lostReplies()).isOne();

                proxy.cutConnections();
                assertFails(
                        () -> {
                            while (!cursor.isExhausted()) {
                                cursor.next();
                            }
                        },
                        "was cut off",
                        "not known which rows");
                assertFails(() -> rows(scan, rest), "was restored", "add a key");
            }
        }
    }

    @Test
    void aScanDoesNotGoOnInAnotherOrder() throws IOException {
        db.execute("CREATE TABLE t (k VARCHAR(9) PRIMARY KEY)", "INSERT INTO t VALUES ('a'), ('B')");
        var scan = new Scan(read("k STRING", db.url()), null, 0, 1);
        try (var client = new TableClient(scan.read())) {
            ScanSplit rest = new ScanCursor(scan, client, ScanSplit.WHOLE_TABLE)
                    .next()
                    .get(0)
                    .restOf(ScanSplit.WHOLE_TABLE);
            db.execute("ALTER TABLE t MODIFY k VARCHAR(9) COLLATE utf8mb4_bin");
            assertFails(() -> rows(scan, rest), "changed from", "utf8mb4_bin");
        }
    }

    private static List<Integer> numbers(Scan scan, ScanSplit split) throws IOException {
        return rows(scan, split).stream().map(row -> row.getInt(0)).collect(toList());
    }

    private static void assertEachOnce(List<Integer> numbers, int count) {
        numbers.sort(null);
        assertThat(numbers).isEqualTo(IntStream.range(0, count).boxed().collect(toList()));
    }
}
