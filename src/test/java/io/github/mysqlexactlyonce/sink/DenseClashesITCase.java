package io.github.mysqlexactlyonce.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Rows that are valid as they arrive, but of which nearly each clashes in key order. */
class DenseClashesITCase extends SinkCase {
    private static final int ROWS = 10_000;

    @Test
    void childrenThatSortBeforeTheirParentsGoInTogether() throws Exception {
        db.execute("CREATE TABLE t (id BIGINT PRIMARY KEY, v BIGINT, FOREIGN KEY (v) REFERENCES t (id))");
        write("SELECT -n, NULLIF(1 - n, 1) FROM numbers");

        assertThat(db.rows("SELECT COUNT(*), SUM(v = id + 1) FROM t")).containsExactly(ROWS + "|" + (ROWS - 1));
        assertThat(statements()).isLessThan(ROWS / 2);
    }

    @Test
    void uniqueValuesThatAllShiftTakeAboutOneStatementEach() throws Exception {
        db.execute(
                "CREATE TABLE t (id BIGINT PRIMARY KEY, v BIGINT NOT NULL UNIQUE)",
                "SET cte_max_recursion_depth = " + ROWS,
                "INSERT INTO t WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < "
                        + ROWS + ") SELECT -n, -n FROM numbers");
        write("SELECT -n, 1 - n FROM numbers");

        assertThat(db.rows("SELECT COUNT(*), SUM(v = id + 1) FROM t")).containsExactly(ROWS + "|" + ROWS);
        assertThat(statements()).isLessThan(ROWS * 3 / 2);
    }

    private void write(String query) throws Exception {
        try (var flink = FlinkJob.batch(Map.of("parallelism.default", "1"))) {
            flink.declareNumbers("numbers", ROWS, 0);
            flink.declare("t", "id BIGINT PRIMARY KEY NOT ENFORCED, v BIGINT", db.options("t"));
            flink.run("INSERT INTO t " + query);
        }
    }

    private long statements() {
        return db.number(
                "SELECT SUM(count_star) FROM performance_schema.events_statements_summary_by_user_by_event_name"
                        + " WHERE user = '" + db.username() + "'");
    }
}
