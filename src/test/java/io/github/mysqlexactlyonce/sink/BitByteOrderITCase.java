package io.github.mysqlexactlyonce.sink;

import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The order of the bytes for a wide BIT column is stated, never guessed. */
class BitByteOrderITCase {
    static Stream<SqlCase> cases() {
        return Stream.of(
                insert("unknown")
                        .fails("t.v BIT(12)", "sink.bit-byte-order", "mysql-cdc")
                        .leaves(),
                insert("big-endian").option("sink.bit-byte-order", "big-endian").leaves("256|1|0100"),
                insert("little-endian")
                        .option("sink.bit-byte-order", "little-endian")
                        .leaves("1|1|0100"),
                table("an UPDATE keeps what it reads", "INSERT INTO t VALUES (1, 1, 1, x'01')")
                        .setting("execution.runtime-mode", "batch")
                        .option("sink.bit-byte-order", "little-endian")
                        .sql("UPDATE t SET raw_bytes = v, v = v")
                        .leaves("1|1|0001"));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void storesTheNumberThatWasMeant(SqlCase sqlCase) throws Exception {
        sqlCase.run();
    }

    private static SqlCase insert(String name) {
        return table(name, "DO 0").sql("INSERT INTO t VALUES (1, X'0100', X'01', X'0100')");
    }

    private static SqlCase table(String name, String content) {
        return new SqlCase(
                        name, "CREATE TABLE t (id INT PRIMARY KEY, v BIT(12), narrow BIT(8), raw_bytes BLOB)", content)
                .columns("id INT, v BYTES, narrow BYTES, raw_bytes BYTES, PRIMARY KEY (id) NOT ENFORCED")
                .query("SELECT v + 0, narrow + 0, HEX(raw_bytes) FROM t");
    }
}
