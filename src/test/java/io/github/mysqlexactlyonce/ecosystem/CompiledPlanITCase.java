package io.github.mysqlexactlyonce.ecosystem;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each plan is run by another environment than the one that compiled it. */
class CompiledPlanITCase {
    private static final String COLUMNS = "id INT PRIMARY KEY NOT ENFORCED, name STRING, total BIGINT";

    @TempDir
    Path folder;

    private final TestDatabase db = MySqlServer.shared().newDatabase();

    @BeforeEach
    void createTables() {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(10) DEFAULT 'unnamed', total BIGINT)",
                "INSERT INTO t VALUES (1, 'one', 10), (2, 'two', 20)",
                "CREATE TABLE events (id INT NOT NULL, kind VARCHAR(10))",
                "INSERT INTO events VALUES (1, 'a'), (2, 'a'), (2, 'a'), (3, 'a'), (4, 'b')");
    }

    @AfterEach
    void dropDatabase() {
        db.close();
    }

    @Test
    void columnListLeavesTheOtherColumns() throws Exception {
        compileAndExecute(COLUMNS, "INSERT INTO t (total, id) VALUES (11, 1), (33, 3)");

        assertThat(db.rows("SELECT * FROM t")).containsExactly("1|one|11", "2|two|20", "3|unnamed|33");
    }

    @Test
    void operationColumnDeletes() throws Exception {
        compileAndExecute(
                COLUMNS + ", op STRING METADATA",
                "INSERT INTO t VALUES (1, 'uno', 11, 'UPDATE'), (2, 'x', 0, 'DELETE')");

        assertThat(db.rows("SELECT * FROM t")).containsExactly("1|uno|11");
    }

    @Test
    void retractionsOfAFilteredScanDelete() throws Exception {
        compileAndExecute(
                COLUMNS,
                "INSERT INTO t SELECT id, 'once', COUNT(*) FROM events WHERE kind = 'a' GROUP BY id HAVING COUNT(*) < 2");

        assertThat(db.rows("SELECT * FROM t")).containsExactly("1|once|1", "3|once|1");
    }

    private void compileAndExecute(String columns, String insert) throws Exception {
        Path plan = folder.resolve("plan.json");
        for (String statement : List.of("COMPILE PLAN '" + plan + "' FOR " + insert, "EXECUTE PLAN '" + plan + "'")) {
            try (FlinkJob flink = FlinkJob.streaming(Map.of("table.plan.compile.catalog-objects", "SCHEMA"))) {
                flink.declare("t", columns, db.options("t"));
                flink.declare("events", "id INT NOT NULL, kind STRING", db.options("events"));
                flink.run(statement);
            }
        }
        assertThat(plan).content().doesNotContain(db.password());
    }
}
