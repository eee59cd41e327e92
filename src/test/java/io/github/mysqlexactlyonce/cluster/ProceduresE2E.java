package io.github.mysqlexactlyonce.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.testing.CatalogSession;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The catalog's DDL and each procedure, as a user types them into the SQL client. */
class ProceduresE2E {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    private final TestDatabase db = MySqlServer.shared().newDatabase();
    private final TestDatabase copy = MySqlServer.shared().newDatabase();

    @AfterEach
    void dropDatabases() {
        db.close();
        copy.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {FlinkDistribution.VERSION_1, FlinkDistribution.VERSION})
    void eachRunsInTheSqlClient(String version) throws Exception {
        var flink = new FlinkDistribution(folder.resolve("flink"), version);
        flink.add("lib", List.of(Jars.BUNDLE));
        Path input = Files.createDirectory(folder.resolve("input"));
        Path checkpoints = folder.resolve("checkpoints");
        Files.writeString(input.resolve("1.csv"), "1,a\n2,too long\n3,too long\n3,c\n");
        String session =
                "SET 'sql-client.execution.result-mode' = 'tableau';\nSET 'table.display.max-column-width' = '200';\n"
                        + CatalogSession.ddl("mysql", db, db.url()) + ";\n"
                        + CatalogSession.ddl("reporting", copy, copy.url()) + ";\n";
        String table = "mysql." + db.name() + ".t";

        try (var cluster = new FlinkCluster(
                flink, Map.of("execution.checkpointing.dir", checkpoints.toUri().toString()))) {
            String job = cluster.submit(session
                    + "CREATE TABLE " + table + " (id INT PRIMARY KEY NOT ENFORCED, v VARCHAR(3) COMMENT 'short');\n"
                    + "CREATE TABLE reporting." + copy.name() + ".t LIKE " + table + ";\n"
                    + FlinkJob.ddl(
                            "lines",
                            "id INT NOT NULL, v STRING",
                            Map.of(
                                    "connector",
                                    "filesystem",
                                    "path",
                                    input.toUri().toString(),
                                    "format",
                                    "csv",
                                    "source.monitor-interval",
                                    "200 ms"))
                    + ";\n"
                    + "INSERT INTO " + table
                    + " /*+ OPTIONS('sink.dead-letter-table' = 'dead') */ SELECT * FROM lines;\n");
            cluster.await(job, () -> db.number("SELECT COUNT(*) FROM t") == 2);
            assertThat(copy.rows("SHOW CREATE TABLE t").get(0))
                    .contains("varchar(3)", "COMMENT 'short'", "PRIMARY KEY");
            String sink =
                    db.rows("SELECT DISTINCT sink_id FROM flink_sink_ledger").get(0);

            db.execute("ALTER TABLE t MODIFY v VARCHAR(20)");
            assertThat(cells(cluster.sql(session + "CALL mysql.sys.retry_dead_letters('dead');\n"
                            + "CALL mysql.sys.compare(source => '" + db.name() + "', target => '" + copy.name()
                            + "', target_catalog => 'reporting');\n"
                            + "SHOW PROCEDURES IN mysql.sys;\n")))
                    .contains(".t|applied|1|", ".t|superseded|1|", "|t|schema|", "|t|missing|id=2|", "|forget_sink|");
            assertThat(db.rows("SELECT * FROM t")).containsExactly("1|a", "2|too long", "3|c");

            db.execute("ALTER TABLE t CHANGE v w VARCHAR(20)");
            Files.move(Files.writeString(folder.resolve("draft"), "4,d\n"), input.resolve("2.csv"));
            cluster.await(
                    job,
                    () -> db.rows("SELECT content FROM flink_sink_ledger WHERE slot = 'columns'")
                            .get(0)
                            .contains("\"w\""));
            assertThat(cells(cluster.sql(session + "CALL mysql.sys.sinks();\nCALL mysql.sys.unapplied('" + sink
                            + "');\nSTOP JOB '" + job + "';\n")))
                    .contains(
                            "|" + sink + "|" + db.name() + ".t|",
                            "|" + job + "|TRUE|",
                            "looks like a rename",
                            "{\"id\":4,\"v\":\"d\"}");

            cluster.sql(session + "CALL mysql.sys.forget_sink(sink_id => '" + sink + "', `force` => true);\n"
                    + "SET 'execution.runtime-mode' = 'batch';\nSET 'table.dml-sync' = 'true';\n"
                    + "CREATE TABLE reporting." + copy.name() + ".u AS SELECT * FROM " + table + ";\nDROP TABLE "
                    + table + ";\n");
            assertThat(db.rows("SELECT * FROM flink_sink_ledger")).isEmpty();
            assertThat(checkpoints.resolve("mysql-exactly-once-journal").resolve(db.name() + ".t"))
                    .isEmptyDirectory();
            assertThat(copy.rows("SELECT * FROM u ORDER BY id")).containsExactly("1|a", "2|too long", "3|c");
            assertThat(db.rows("SHOW TABLES")).doesNotContain("t");
        }
    }

    private static String cells(String output) {
        return output.replaceAll(" *\\| *", "|");
    }
}
