package io.github.mysqlexactlyonce.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.source.scan.ReadFixture;
import io.github.mysqlexactlyonce.source.scan.Scan;
import io.github.mysqlexactlyonce.source.scan.ScanSplit;
import java.io.IOException;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.util.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Values that were stored in UTC, read by a session and a job in Berlin, from a JVM in New York. */
class ValuesITCase extends ReadFixture {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "BIGINT | -9223372036854775808 | BIGINT | -9223372036854775808",
                "INT(5) ZEROFILL | 42 | TINYINT | 42",
                "DECIMAL(9, 4) | -0.5 | DECIMAL(3, 1) | -0.5",
                "DECIMAL(9, 2) | 7 | INT | 7",
                "INT | 7 | DECIMAL(30, 2) | 7.00",
                "VARCHAR(9) | '12' | INT | 12",
                "FLOAT | 1.2345678 | FLOAT | 1.2345678",
                "FLOAT | 123.99 | STRING | 123.99",
                "FLOAT | 123.99 | DOUBLE | 123.99",
                "FLOAT | 19.99 | DECIMAL(10, 2) | 19.99",
                "FLOAT | -1.2345678 | STRING | -1.2345678",
                "FLOAT | 1.2345678e-30 | DOUBLE | 1.2345678E-30",
                "FLOAT | 3.402823466e38 | DOUBLE | 3.4028235E38",
                "FLOAT | 0 | STRING | 0",
                "FLOAT(10, 2) | 123.9 | STRING | 123.90",
                "FLOAT(20, 10) | 123.99 | DECIMAL(5, 2) | 123.99",
                "DOUBLE | 0.1 | FLOAT | 0.1",
                "BIT(1) | 1 | BOOLEAN | true",
                "BIT(12) | 2 | BYTES | 0002",
                "BIT(64) | 18446744073709551615 | DECIMAL(20, 0) | 18446744073709551615",
                "YEAR | 1971 | DATE | 365",
                "VARCHAR(9) CHARSET latin1 | 'é€' | VARCHAR(2) | é€",
                "BLOB | 'é' | STRING | é",
                "TEXT | 'abc' | VARCHAR(2) | abc",
                "BLOB | 'abc' | BINARY(2) | 616263",
                "DATE | '2024-05-06' | INT | 20240506",
                "DATETIME | '2024-05-06 07:08:09' | BIGINT | 20240506070809",
                "TIME(6) | '00:00:01.999999' | TIME(3) | 1999",
                "DATETIME(6) | '1969-12-31 23:59:59.999999' | TIMESTAMP(3) | 1969-12-31T23:59:59.999",
                "DATETIME(6) | '2024-01-01 00:00:01.9' | TIMESTAMP(0) | 2024-01-01T00:00:01",
                "TIMESTAMP(6) | '2024-01-01 00:00:01.123999' | TIMESTAMP_LTZ(3) | 2024-01-01T00:00:01.123",
                "POINT | POINT(0, 0) | BYTES | 00000000010100000000000000000000000000000000000000",
                "TIME | '-838:59:59' | STRING | -838:59:59",
                "TIME(6) | '00:00:01.5' | TIME(3) | 1500",
                "DATETIME(6) | '1582-10-10 00:00:00.000001' | TIMESTAMP(6) | 1582-10-10T00:00:00.000001",
                "DATETIME | '2024-03-31 02:30:00' | TIMESTAMP_LTZ(0) | 2024-03-31T01:30",
                "DATETIME | '2024-10-27 02:30:00' | TIMESTAMP_LTZ(0) | 2024-10-27T00:30",
                "TIMESTAMP(3) | '2024-10-26 23:59:59.5' | TIMESTAMP_LTZ(3) | 2024-10-26T23:59:59.500",
                "TIMESTAMP | '2024-10-27 02:00:00' | TIMESTAMP_LTZ(0) | 2024-10-27T02:00",
                "TIMESTAMP | '2024-03-31 01:00:00' | TIMESTAMP_LTZ(0) | 2024-03-31T01:00",
                "TIMESTAMP | '1970-01-01 00:00:01' | TIMESTAMP_LTZ(0) | 1970-01-01T00:00:01",
                "TIMESTAMP | '2024-10-27 01:30:00' | TIMESTAMP(0) | 2024-10-27T02:30",
                "TIMESTAMP | '2024-07-01 00:00:00' | STRING | 2024-07-01 02:00:00",
                "JSON | JSON_OBJECT('A', 1, 'z', JSON_ARRAY(2)) | ROW<a INT, b STRING> | +I(1,null)"
            })
    void aValueIsTheSameInATableAndAView(String mysqlType, String stored, String flinkType, String expected)
            throws IOException {
        store(mysqlType, stored);
        assertThat(value(flinkType, "")).isEqualTo(expected);
        db.execute("RENAME TABLE t TO base", "CREATE VIEW t AS SELECT v FROM base");
        assertThat(value(flinkType, "")).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "SMALLINT | 128 | TINYINT | out of range. Declare the column with a type that holds the value, such as SMALLINT",
                "BIGINT UNSIGNED | 9223372036854775808 | BIGINT | out of range",
                "DECIMAL(9, 2) | 12.49 | DECIMAL(9, 1) | digits would be lost",
                "DECIMAL(9, 2) | 1000 | DECIMAL(5, 2) | out of range",
                "BIGINT | 9007199254740993 | DOUBLE | digits would be lost",
                "DOUBLE | 0.123456789012 | FLOAT | digits would be lost",
                "TINYINT(1) | 7 | BOOLEAN | neither 0 nor 1",
                "TEXT | '1e999999999' | INT | out of range",
                "TEXT | 'seven' | INT | not a number",
                "BLOB | X'FF' | STRING | not UTF-8",
                "INT | NULL | INT NOT NULL | Cannot read NULL",
                "TIME | '24:00:00' | TIME(0) | not a time of day",
                "TEXT | '00:00:00.000001' | TIME(3) | no more than milliseconds",
                "DATETIME | '2024-01-01 00:00:01' | DATE | time of day would be lost",
                "TEXT | '2024-01-01 00:00:00.0001' | TIMESTAMP(3) | fraction of a second",
                "TIMESTAMP | 0 | TIMESTAMP(0) | CONVERT_TO_NULL",
                "TIMESTAMP | 0 | TIMESTAMP_LTZ(0) | CONVERT_TO_NULL",
                "JSON | '[1.5]' | ARRAY<INT> | digits would be lost",
                "JSON | '{}' | ARRAY<INT> | where the type has an array",
                "TEXT | '[1' | ARRAY<INT> | not JSON",
                "DATE | '2024-01-01' | DOUBLE | Declare the column as DATE"
            })
    void aValueThatDoesNotFitIsAnError(String mysqlType, String stored, String flinkType, String message) {
        store(mysqlType, stored);
        assertFails(() -> value(flinkType, ""), db.name() + ".t.v ", message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"2024-10-27T00:30", "2024-10-27T01:30"})
    void aTableTellsTwoInstantsWithOneWallClockApartAndAViewSaysThatItCannot(String instant) throws IOException {
        store("TIMESTAMP", "'" + instant + "'");
        assertThat(value("TIMESTAMP_LTZ(0)", "")).isEqualTo(instant);

        db.execute("RENAME TABLE t TO base", "CREATE VIEW t AS SELECT v FROM base");
        assertFails(() -> value("TIMESTAMP_LTZ(0)", ""), "repeated daylight-saving hour", "time_zone='+00:00'");
    }

    @Test
    void aVirtualColumnIsComputedInTheSessionsZone() throws IOException {
        db.execute(
                "CREATE TABLE t (ts TIMESTAMP, v INT AS (HOUR(ts)))",
                "INSERT INTO t (ts) VALUES (FROM_UNIXTIME(1719828000))");
        assertThat(value("INT", "")).isEqualTo("12");
    }

    @Test
    void aZeroDateIsWhatTheUrlSays() throws IOException {
        store("DATETIME", "0");
        assertThat(value("TIMESTAMP(0)", "&zeroDateTimeBehavior=convertToNull")).isEqualTo("null");
        assertThat(value("TIMESTAMP(0)", "&zeroDateTimeBehavior=round")).isEqualTo("0001-01-01T00:00");
    }

    @Test
    void aKeyLosesNoFractionOfASecond() {
        store("DATETIME(6)", "'2024-01-01 00:00:00.0001'");
        assertFails(() -> select("v TIMESTAMP(3) PRIMARY KEY NOT ENFORCED", "SELECT v FROM t"), "fraction of a second");
    }

    @Test
    void serverSideCursorsInTheUrlChangeNothing() throws IOException {
        store("INT", "7");
        assertThat(value("INT", "&useCursorFetch=true&useServerPrepStmts=true&defaultFetchSize=5"))
                .isEqualTo("7");
    }

    private void store(String type, String value) {
        db.execute(
                "SET sql_mode = '', time_zone = '+00:00'",
                "CREATE TABLE t (v " + type + ")",
                "INSERT INTO t VALUES (" + value + ")");
    }

    private String value(String type, String urlOptions) throws IOException {
        var scan = new Scan(read("V " + type, BerlinZone.in(db.url()) + urlOptions), null, 0, Scan.NO_LIMIT);
        Object value = ((GenericRowData) rows(scan, ScanSplit.WHOLE_TABLE).get(0)).getField(0);
        return value instanceof byte[] ? StringUtils.byteToHexString((byte[]) value) : String.valueOf(value);
    }
}
