package io.github.mysqlexactlyonce.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How jobs use {@code evolve}. EvolverITCase has the statements themselves. */
class EvolveITCase extends SinkCase {
    private static final String KEY = ", PRIMARY KEY (id) NOT ENFORCED";

    @Test
    void aNewTableTakesEachKindOfValue() throws Exception {
        try (var flink = FlinkJob.batch()) {
            flink.declare(
                    "t",
                    "id STRING COMMENT 'the key', seen TIMESTAMP_LTZ(3), tags ARRAY<INT>, ok BOOLEAN" + KEY,
                    evolving());
            flink.run("INSERT INTO t SELECT id, TO_TIMESTAMP_LTZ(1500, 3), ARRAY[1, 2], TRUE"
                    + " FROM (VALUES ('a'), ('A'), ('a ')) AS ids (id)");
        }

        assertThat(db.rows("SELECT id, UNIX_TIMESTAMP(seen), tags, ok FROM t"))
                .containsExactly("A|1.500|[1, 2]|1", "a|1.500|[1, 2]|1", "a |1.500|[1, 2]|1");
        assertThat(db.rows("SHOW CREATE TABLE t").get(0)).contains("COMMENT 'the key'");
    }

    @Test
    void aStringColumnGrowsWhenAValueNeedsItAndAsFarAsItCan() throws Exception {
        db.execute("CREATE TABLE t (id VARCHAR(2) PRIMARY KEY, grows VARCHAR(2), stays VARCHAR(2), data VARBINARY(1))"
                + " CHARSET utf8mb4");
        try (var flink = FlinkJob.streaming()) {
            flink.declare(
                    "t",
                    "id STRING, grows STRING, stays STRING, data BYTES" + KEY,
                    evolving("sink.dead-letter-table", "rejected"));
            flink.write(
                    "t",
                    "+I a|abc|éé|0102",
                    "+I b|" + "é".repeat(20_000) + "|x|NULL",
                    "+I " + "k".repeat(769) + "|x|x|01");
        }

        assertThat(db.rows("SELECT id, CHAR_LENGTH(grows) FROM t")).containsExactly("a|3", "b|20000");
        assertThat(columns("column_type"))
                .containsExactly("varchar(768)", "mediumtext", "varchar(2)", "varbinary(255)");
        assertThat(db.rows("SELECT * FROM rejected")).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"exactly-once", "at-least-once"})
    void aRestoredJobAddsItsNewColumnsButNoneThatSomeoneRemoved(String guarantee) throws Exception {
        String old = "id BIGINT, run INT, named INT, dropped INT";
        String savepoint;
        try (var flink = job(2, FlinkJob.UNSET, old, GUARANTEE, guarantee)) {
            flink.start("INSERT INTO t SELECT n, 1, 1, 1 FROM numbers");
            awaitRowsOfRun(1);
            savepoint = flink.stopWithSavepoint();
        }

        db.execute("ALTER TABLE t DROP dropped");
        String extended = old + ", added STRING, version BIGINT";
        String insert = "INSERT INTO t SELECT n, %d, 1, 1, 'new', n FROM numbers";
        try (var flink = job(3, savepoint, extended, GUARANTEE, guarantee, "sink.version-column", "version")) {
            flink.start(String.format(insert, 2));
            awaitRowsOfRun(2);
            savepoint = flink.stopWithSavepoint();
        }
        assertThat(db.rows("SELECT DISTINCT run, added FROM t ORDER BY run")).containsExactly("1|NULL", "2|new");

        db.execute("ALTER TABLE t RENAME COLUMN named TO renamed");
        try (var flink = job(5, savepoint, extended, GUARANTEE, guarantee, "connection.max-retry-timeout", "1 s")) {
            assertThatThrownBy(() -> flink.run(String.format(insert, 3)))
                    .hasStackTraceContaining("looks like a rename");
        }
        assertThat(columns("column_name")).containsExactly("id", "run", "renamed", "added", "version");
        assertThat(db.number("SELECT MAX(run) FROM t")).isEqualTo(2);
    }

    private FlinkJob job(int parallelism, String savepoint, String columns, String... options) {
        var flink =
                FlinkJob.streaming(Map.of("parallelism.default", "" + parallelism, FlinkJob.RESTORE_FROM, savepoint));
        flink.declareNumbers("numbers", Long.MAX_VALUE, 100);
        flink.declare("t", columns + KEY, evolving(options));
        return flink;
    }

    private void awaitRowsOfRun(int run) {
        FlinkJob.await(() ->
                db.rows("SHOW TABLES").contains("t") && db.number("SELECT COUNT(*) FROM t WHERE run = " + run) > 0);
    }

    private Map<String, String> evolving(String... more) {
        Map<String, String> options = db.options("t", more);
        options.put("sink.schema-change", "evolve");
        return options;
    }

    private List<String> columns(String attribute) {
        return db.rows("SELECT " + attribute + " FROM information_schema.columns WHERE table_schema = DATABASE()"
                + " AND table_name = 't' ORDER BY ordinal_position");
    }
}
