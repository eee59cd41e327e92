package io.github.mysqlexactlyonce.sink;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.target.encoding.InputFields;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On a server with {@code local_infile}, rows are loaded with nothing set, and end up as INSERT would have them. */
class LoadDataITCase {
    private static final int ROWS = 16_000;

    private static MySqlServer server;

    private final TestDatabase db = server.newDatabase();

    @TempDir
    Path journal;

    @BeforeAll
    static void start() {
        server =
                MySqlServer.start("--local-infile=ON", "--loose-innodb-autoinc-lock-mode=2", "--max-allowed-packet=1M");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void loadsUseUpNoMoreIdsThanInserts() throws Exception {
        db.execute("CREATE TABLE t (serial INT AUTO_INCREMENT PRIMARY KEY, id INT, v TEXT)");

        assertThat(loadsFor("", n -> "row " + n)).isGreaterThan(3);

        db.execute("INSERT INTO t (id) VALUES (-1)");
        assertThat(db.rows("SELECT COUNT(*), MAX(serial) FROM t")).containsExactly((ROWS + 1) + "|" + (ROWS + 1));
    }

    @Test
    void textStaysText() throws Exception {
        List<String> texts = List.of(
                "NULL", "\\N", "", "'", "a','b", "x'\n'y", "\\", "\r\n", "\0", "\u001a", "\t,", " \ud83d\ude80 ");
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, v TEXT) CHARSET utf8mb4");

        assertThat(loadsFor("", n -> texts.get(n % texts.size()))).isGreaterThan(3);

        assertThat(db.rows("SELECT CONCAT('<', v, '>') FROM t ORDER BY id"))
                .isEqualTo(IntStream.range(0, ROWS)
                        .mapToObj(n -> "<" + texts.get(n % texts.size()) + ">")
                        .collect(toList()));
    }

    @Test
    void theUrlCanTurnItOff() throws Exception {
        db.execute("CREATE TABLE t (id INT, v TEXT)");

        assertThat(loadsFor("&allowLoadLocalInfile=false", n -> "row")).isZero();

        assertThat(db.number("SELECT COUNT(*) FROM t")).isEqualTo(ROWS);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '"',
            value = {
                "BEFORE; IF NEW.id = 250 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'not this one'@ END IF; not this one",
                "AFTER; INSERT INTO audit VALUES (IF(NEW.id = 250, 249, NEW.id), ''); Duplicate entry",
                "AFTER; INSERT INTO audit VALUES (NEW.id, IF(NEW.id = 250, 'too long', '')); Data too long",
                "AFTER; INSERT INTO audit VALUES (NEW.id, IF(NEW.id = 250, NULL, '')); cannot be null",
                "BEFORE; SET NEW.v = IF(NEW.id = 250, 'much too long', NEW.v); Data too long",
                "BEFORE; SET NEW.v = IF(NEW.id = 250, NULL, NEW.v); cannot be null"
            })
    void whatATriggerWouldRefuseToAnInsertIsRefused(String time, String body, String refusal) {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(5) NOT NULL)",
                "CREATE TABLE audit (id INT PRIMARY KEY, v CHAR(1) NOT NULL)",
                "CREATE TRIGGER fires " + time + " INSERT ON t FOR EACH ROW " + body.replace('@', ';'));

        long before = loads();

        assertThatThrownBy(() -> loadsFor("", n -> "row")).hasMessageContainingAll("id=250", refusal);
        assertThat(loads()).isGreaterThan(before);
    }

    @Test
    void aRowBeyondMaxAllowedPacketIsRefused() {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, v LONGTEXT)");

        assertThatThrownBy(() -> loadsFor("", n -> n == 250 ? "x".repeat(2 << 20) : "row"))
                .hasMessageContainingAll("id=250", "max_allowed_packet");
    }

    /** Appends the rows, and returns how many loads that took. */
    private long loadsFor(String urlSuffix, IntFunction<String> text) throws IOException {
        long before = loads();
        var type = (RowType)
                LogicalTypeParser.parse("ROW<id INT, v STRING>", getClass().getClassLoader());
        SinkSpec spec =
                SinkParts.spec(db, urlSuffix, new Configuration(), InputFields.all(type, ZoneOffset.UTC), List.of());
        try (SinkParts sink = SinkParts.undisturbed(spec, journal)) {
            for (int n = 0; n < ROWS; n++) {
                sink.write(0, GenericRowData.of(n, StringData.fromString(text.apply(n))));
            }
            sink.checkpoint();
        }
        return loads() - before;
    }

    private static long loads() {
        return Long.parseLong(
                server.rows("SHOW GLOBAL STATUS LIKE 'Com_load'").get(0).replace("Com_load|", ""));
    }
}
