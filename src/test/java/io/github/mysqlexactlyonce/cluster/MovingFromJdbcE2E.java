package io.github.mysqlexactlyonce.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What docs/moving-from-jdbc.md says of the savepoint of a job that ran with flink-connector-jdbc. */
class MovingFromJdbcE2E {
    private static final String NAME = "'mysql-exactly-once'";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    private final TestDatabase db = MySqlServer.shared().newDatabase();
    private final List<String> tables = new ArrayList<>();

    @BeforeEach
    void createTables() {
        create("weights", "k BIGINT, weight BIGINT");
        create("totals", "k BIGINT PRIMARY KEY NOT ENFORCED, total BIGINT");
        db.execute("INSERT INTO weights VALUES (0, 1), (1, 2), (2, 3)");
    }

    @AfterEach
    void dropDatabase() {
        db.close();
    }

    @ParameterizedTest(name = "Flink {0}, flink-connector-jdbc {1}")
    @CsvSource({"2.2.1, 4.1.0-2.2", "1.20.3, 3.3.0-1.20"})
    void runningTotalsGoOn(String flink, String jdbc) throws IOException {
        assertTotalsWentOn(move(flink, jdbc, NAME).finish());
    }

    @Test
    void aSinkThatIsNearerToTheSourceThanAnAggregateShiftsItsId() throws IOException {
        create("events", "n BIGINT");
        assertThat(move("2.2.1", "4.1.0-2.2", NAME).failure())
                .contains("Stopped early: true", "Cannot map checkpoint/savepoint state");
    }

    @Test
    void atLeastOnceAndByPositionItShiftsNothing() throws IOException {
        create("events", "n BIGINT");
        String options = ", 'sink.delivery-guarantee' = 'at-least-once', 'sink.operator-ids' = 'by-position'";
        assertTotalsWentOn(move("2.2.1", "4.1.0-2.2", NAME + options).finish());
        assertThat(db.rows("SELECT COUNT(*), COUNT(DISTINCT n) FROM events")).containsExactly("9000|9000");
    }

    private void create(String table, String columns) {
        db.execute("CREATE TABLE " + table + " (" + columns.replace(" NOT ENFORCED", "") + ")");
        tables.add(FlinkJob.ddl(table, columns, db.options(table, "connector", "jdbc")));
    }

    private Child move(String flink, String jdbc, String connector) throws IOException {
        List<Path> classpath = Jars.embeddedFlink(flink);
        classpath.addAll(Jars.alone(
                "org.apache.flink:flink-connector-jdbc-core:" + jdbc,
                "org.apache.flink:flink-connector-jdbc-mysql:" + jdbc,
                "io.openlineage:openlineage-java:1.32.0",
                "io.openlineage:openlineage-sql-java:1.32.0",
                Jars.PLAIN_DRIVER));
        String[] arguments =
                Stream.concat(Stream.of(connector), tables.stream()).toArray(String[]::new);
        return new Child(
                folder,
                "moving",
                Child.java(folder, Child.THIS_JDK, classpath, MovingProgram.class.getName(), arguments));
    }

    private void assertTotalsWentOn(String output) {
        assertThat(output).contains("Stopped early: true", "Went on from the savepoint: true");
        assertThat(db.rows("SELECT * FROM totals")).containsExactly("0|3000", "1|6000", "2|9000");
    }
}
