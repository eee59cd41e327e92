package io.github.mysqlexactlyonce.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A job of flink-connector-jdbc goes on from its savepoint once the connector's name is changed, as docs/moving-from-jdbc.md says. */
class MovingFromJdbcE2E {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @ParameterizedTest(name = "Flink {0}, flink-connector-jdbc {1}")
    @CsvSource({"2.2.1, 4.1.0-2.2", "1.20.3, 3.3.0-1.20"})
    void runningTotalsGoOnAndNoRowIsRepeated(String flink, String jdbc) throws IOException {
        List<Path> classpath = Jars.embeddedFlink(flink);
        classpath.addAll(Jars.alone(
                "org.apache.flink:flink-connector-jdbc-core:" + jdbc,
                "org.apache.flink:flink-connector-jdbc-mysql:" + jdbc,
                "io.openlineage:openlineage-java:1.32.0",
                "io.openlineage:openlineage-sql-java:1.32.0",
                Jars.PLAIN_DRIVER));
        try (TestDatabase db = MySqlServer.shared().newDatabase()) {
            db.execute(
                    "CREATE TABLE weights (k BIGINT PRIMARY KEY, weight BIGINT)",
                    "INSERT INTO weights VALUES (0, 1), (1, 2), (2, 3)",
                    "CREATE TABLE totals (k BIGINT PRIMARY KEY, total BIGINT)",
                    "CREATE TABLE events (n BIGINT NOT NULL)");
            ProcessBuilder program = Child.java(
                    folder,
                    Child.THIS_JDK,
                    classpath,
                    MovingProgram.class.getName(),
                    FlinkJob.ddl("weights", "k BIGINT, weight BIGINT", db.options("weights", "connector", "jdbc")),
                    FlinkJob.ddl(
                            "totals",
                            "k BIGINT PRIMARY KEY NOT ENFORCED, total BIGINT",
                            db.options("totals", "connector", "jdbc")),
                    FlinkJob.ddl("events", "n BIGINT", db.options("events", "connector", "jdbc")));

            assertThat(new Child(folder, "moving", program).finish())
                    .contains("Stopped early: true", "Went on from the savepoint: true");
            assertThat(db.rows("SELECT * FROM totals")).containsExactly("0|3000", "1|6000", "2|9000");
            assertThat(db.rows("SELECT COUNT(*), COUNT(DISTINCT n) FROM events"))
                    .containsExactly("9000|9000");
        }
    }
}
