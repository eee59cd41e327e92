package io.github.mysqlexactlyonce.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TcpProxy;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One sink whose records name their tables. */
class ManyTablesITCase {
    private static final String COLUMNS =
            "id BIGINT PRIMARY KEY NOT ENFORCED, v STRING, op STRING METADATA, target STRING METADATA FROM 'table'";

    private static final int TABLES = 30;

    private final TestDatabase db = MySqlServer.shared().newDatabase();
    private final FlinkJob job = FlinkJob.streaming(Map.of("parallelism.default", "1"));

    @AfterEach
    void close() {
        job.close();
        db.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"exactly-once", "at-least-once"})
    void theMetadataColumnPicksATableOfTheDeclaredDatabase(String guarantee) throws Exception {
        String odd = "mysql.user`; DROP TABLE t; --";
        String quoted = "`" + odd.replace("`", "``") + "`";
        db.execute(
                "CREATE TABLE t (id BIGINT PRIMARY KEY, v VARCHAR(3))",
                "CREATE TABLE t1 LIKE t",
                "CREATE TABLE " + quoted + " LIKE t");
        job.declare(
                "t", COLUMNS, db.options("t", "sink.delivery-guarantee", guarantee, "sink.dead-letter-table", "dead"));
        job.write(
                "t",
                List.of(
                        Row.of(1L, "own", "c", null),
                        Row.of(1L, "one", "c", "t1"),
                        Row.of(2L, "two", "c", "t1"),
                        Row.of(1L, "odd", "c", odd),
                        Row.of(2L, "two", "d", "t1"),
                        Row.of(3L, "too long", "c", "t1")));

        assertThat(db.rows("SELECT * FROM t UNION ALL SELECT * FROM t1 UNION ALL SELECT * FROM " + quoted))
                .containsExactly("1|own", "1|one", "1|odd");
        assertThat(db.rows("SELECT target_table FROM dead")).containsExactly(db.name() + ".t1");
    }

    @ParameterizedTest
    @org.junit.jupiter.params.provider.CsvSource({
        "absent, does not exist",
        "FLINK_sink_ledger, keeps for itself",
        "'', 1 to 64 characters"
    })
    void aNameThatCannotBeWrittenIsAnError(String name, String error) {
        job.declare("t", COLUMNS, db.options("t"));
        assertThatThrownBy(() -> job.run("INSERT INTO t VALUES (1, 'a', 'c', '" + name + "')"))
                .hasStackTraceContaining(error);
    }

    @Test
    void smallTablesAreWrittenSideBySideAndOnceThroughLostReplies() throws Exception {
        createTables("(id BIGINT, v BIGINT)");

        writeInGroups("id BIGINT", "n");

        for (int table = 0; table < TABLES; table++) {
            assertThat(db.rows("SELECT COUNT(*), COUNT(DISTINCT id), SUM(v % 30 = " + table + ") FROM t" + table))
                    .containsExactly("400|400|400");
        }
    }

    @Test
    void swapsThatAGroupDefersAreSettled() throws Exception {
        createTables("(id BIGINT PRIMARY KEY, v BIGINT UNIQUE)");
        for (int table = 0; table < TABLES; table++) {
            db.execute("INSERT INTO t" + table + " VALUES (0, 1), (1, 0)");
        }

        writeInGroups("id BIGINT PRIMARY KEY NOT ENFORCED", "n / 30");

        for (int table = 0; table < TABLES; table++) {
            assertThat(db.rows("SELECT COUNT(*), SUM(v = id) FROM t" + table)).containsExactly("400|400");
        }
    }

    private void createTables(String columns) {
        for (int table = 0; table < TABLES; table++) {
            db.execute("CREATE TABLE t" + table + " " + columns);
        }
    }

    /** 400 rows for each table in one batch. The reply to every third COMMIT is lost, for a while. */
    private void writeInGroups(String id, String value) throws Exception {
        var groups = new AtomicInteger();
        var commits = new AtomicInteger();
        try (var proxy = new TcpProxy(MySqlServer.shared().port());
                FlinkJob batch = FlinkJob.batch(Map.of("parallelism.default", "1"))) {
            proxy.loseRepliesTo(request -> {
                groups.addAndGet(
                        request.contains("UPDATE") && request.contains("slot = 'group/") && !request.contains("SELECT")
                                ? 1
                                : 0);
                return groups.get() > 0
                        && request.toUpperCase(Locale.ROOT).endsWith("COMMIT")
                        && commits.incrementAndGet() % 3 == 1
                        && commits.get() < 10;
            });
            batch.declareNumbers("numbers", 400 * TABLES, 0);
            batch.declare(
                    "t",
                    id + ", v BIGINT, target STRING METADATA FROM 'table'",
                    db.options("t", "url", db.url(proxy.port())));
            batch.run(
                    "INSERT INTO t SELECT n / 30, " + value + ", CONCAT('t', CAST(MOD(n, 30) AS STRING)) FROM numbers");
        }
        assertThat(groups).hasValueGreaterThan(1);
        assertThat(commits).hasPositiveValue();
        assertThat(db.rows("SELECT slot FROM flink_sink_ledger WHERE slot LIKE 'group/%'"))
                .isEmpty();
    }

    @Test
    void theBuilderCreatesEachTableAsItsFirstRecordArrives() throws Exception {
        job.generate(3000, 2000, Types.LONG, n -> n)
                .sinkTo(MySqlSink.<Long>builder()
                        .setUrl(db.url())
                        .setUsername(db.username())
                        .setPassword(db.password())
                        .setTable("months")
                        .setTableSelector(n -> "month" + n / 1000)
                        .setColumns(DataTypes.FIELD("n", DataTypes.BIGINT()))
                        .setMapper(n -> Row.of(n))
                        .setOption(SinkOptions.SCHEMA_CHANGE, "evolve")
                        .build());
        job.start();
        job.awaitEnd();

        for (int month = 0; month < 3; month++) {
            assertThat(db.rows("SELECT COUNT(*), MIN(n) FROM month" + month)).containsExactly("1000|" + month * 1000);
        }
        assertThat(db.rows("SELECT DISTINCT target_table FROM flink_sink_ledger"))
                .containsExactly(db.name() + ".months");
    }
}
