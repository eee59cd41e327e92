package io.github.mysqlexactlyonce.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.mysql.SubmissionCheck;
import io.github.mysqlexactlyonce.source.scan.MySqlSource;
import io.github.mysqlexactlyonce.source.scan.ReadFixture;
import io.github.mysqlexactlyonce.source.scan.Scan;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

class ScanITCase extends ReadFixture {
    private static final AtomicInteger CRASHES = new AtomicInteger();

    @Test
    void aRestoreRepeatsAndSkipsNoRow() throws Exception {
        db.execute("CREATE TABLE t (k CHAR(32) PRIMARY KEY, n BIGINT)");
        fill(40_000, "MD5(n), n");
        db.execute("ANALYZE TABLE t");
        try (var job = FlinkJob.streaming(Map.of(
                "restart-strategy.type", "fixed-delay",
                "restart-strategy.fixed-delay.attempts", "3",
                "restart-strategy.fixed-delay.delay", "0 s"))) {
            job.declare("t", "n BIGINT", options());
            var rows = job.tables().toDataStream(job.tables().from("t"));
            job.tables().createTemporaryView("crashing", rows.map(new CrashAfterACheckpoint(), rows.getType()));

            assertThat(job.select("SELECT COUNT(*), COUNT(DISTINCT n) FROM (SELECT n, PROCTIME() FROM crashing)"
                            + " HAVING COUNT(*) >= 40000"))
                    .containsExactly("40000|40000");
        }
        assertThat(CRASHES).hasValueGreaterThanOrEqualTo(2);
    }

    /** Slow until it has failed twice, each time after a checkpoint that holds some of its rows. */
    private static final class CrashAfterACheckpoint implements MapFunction<Row, Row>, CheckpointListener {
        private static final long serialVersionUID = 1L;

        private int checkpointsWithRows;
        private boolean hasRows;

        @Override
        public Row map(Row row) {
            hasRows = true;
            if (CRASHES.get() < 2) {
                if (checkpointsWithRows >= 2) {
                    CRASHES.incrementAndGet();
                    throw new IllegalStateException("A crash on purpose.");
                }
                LockSupport.parkNanos(1_000_000);
            }
            return row;
        }

        @Override
        public void notifyCheckpointComplete(long checkpointId) {
            checkpointsWithRows += hasRows ? 1 : 0;
        }
    }

    @Test
    void projectionFilterAndLimitReachMySql() throws Exception {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(9), KEY (v))");
        fill(5000, "n, CONCAT(IF(n % 2, 'v', 'V'), n DIV 100)");
        try (var job = FlinkJob.batch()) {
            job.declare("t", "absent INT, ID INT, v STRING", options());
            String query = "SELECT ID FROM t WHERE v = 'v7' AND ID > 702 LIMIT 2";
            assertThat(job.tables().explainSql(query)).contains("filter=[and(", "project=[ID]", "limit=[2]");
            assertThat(job.select(query)).containsExactly("703", "705");
            assertThat(db.number("SELECT SUM(count_fetch) FROM performance_schema.table_io_waits_summary_by_table"
                            + " WHERE object_schema = DATABASE()"))
                    .isBetween(2L, 100L);
        }
    }

    @Test
    void aCountNeedsNoColumnAndNoParallelism() throws Exception {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY)");
        fill(25_000, "n");
        try (var job = FlinkJob.batch(Map.of("parallelism.default", "-1"))) {
            job.declare("t", "id INT", options("scan.fetch-size", "-2147483648", "scan.auto-commit", "false"));
            assertThat(job.select("SELECT COUNT(*) FROM t")).containsExactly("25000");
        }
    }

    @Test
    void theRightToSelectIsEnoughForAViewOrSomeColumns() throws Exception {
        db.execute(
                "CREATE TABLE base (id INT PRIMARY KEY, secret INT)",
                "INSERT INTO base VALUES (1, 2)",
                "CREATE VIEW t AS SELECT id + 1 AS id FROM base",
                "REVOKE ALL ON " + db.name() + ".* FROM " + db.username(),
                "GRANT SELECT ON t TO " + db.username(),
                "GRANT SELECT (id) ON base TO " + db.username());
        assertThat(select("id INT", "SELECT * FROM t UNION ALL SELECT * FROM t /*+ OPTIONS('table-name' = 'base') */"))
                .containsExactly("1", "2");
    }

    @Test
    void mistakesAreExplained() {
        db.execute("CREATE TABLE t (id INT)");
        assertFails(() -> select("di INT", "SELECT * FROM t"), "has no column di; it has id");
        assertFails(() -> select("id INT", "SELECT * FROM t", "table-name", "u"), ".u does not exist");
        assertFails(
                () -> select("id INT", "SELECT * FROM t", "scan.partition.num", "2"), "needs 'scan.partition.column'");
        assertFails(
                () -> select("id INT", "SELECT * FROM t", "scan.partition.column", "id", "scan.partition.num", "0"),
                "'scan.partition.num' is 0");
    }

    @Test
    void lineageNamesTheTable() {
        var source = new MySqlSource(
                new Scan(read("id INT", "jdbc:mysql://127.0.0.1:3307/db?password=x"), null, 0, Scan.NO_LIMIT),
                new SubmissionCheck(() -> {}));
        LineageDataset dataset = source.getLineageVertex().datasets().get(0);
        assertThat(dataset.namespace()).isEqualTo("mysql://127.0.0.1:3307");
        assertThat(dataset.name()).isEqualTo(db.name() + ".t");
    }
}
