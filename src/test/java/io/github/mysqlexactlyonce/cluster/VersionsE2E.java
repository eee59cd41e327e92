package io.github.mysqlexactlyonce.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.testing.Downloads;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One bundle, on a set of combinations that holds each version of Flink, Java and MySQL at least once. */
class VersionsE2E {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Tag("ci")
    @ParameterizedTest(name = "Flink {0}, Java {1}, MySQL {2}")
    @CsvSource({"1.20.1, 11, 8.0", "2.3.0, 17, 9.6"})
    void oldestAndNewest(String flink, int java, String mysql) throws IOException {
        smoke(flink, java, mysql);
    }

    @ParameterizedTest(name = "Flink {0}, Java {1}, MySQL {2}")
    @CsvSource({"1.20.3, 17, 8.4", "2.0.0, 11, 9.6", "2.1.0, 17, 8.0", "2.1.1, 17, 8.4", "2.2.1, 11, 8.4"})
    void thoseBetween(String flink, int java, String mysql) throws IOException {
        smoke(flink, java, mysql);
    }

    private void smoke(String flink, int java, String mysql) throws IOException {
        try (var server = MySqlServer.startLocal(mysql)) {
            TestDatabase db = server.newDatabase();
            db.execute(
                    "CREATE TABLE streamed (n BIGINT NOT NULL)",
                    "CREATE TABLE totals (n BIGINT PRIMARY KEY, total BIGINT)",
                    "CREATE TABLE looked_up (n BIGINT NOT NULL, total BIGINT)");
            ProcessBuilder program = Child.java(
                    folder,
                    jdk(java),
                    Jars.embeddedFlink(flink),
                    SmokeProgram.class.getName(),
                    FlinkJob.ddl("streamed", "n BIGINT", db.options("streamed")),
                    FlinkJob.ddl("totals", "n BIGINT PRIMARY KEY NOT ENFORCED, total BIGINT", db.options("totals")),
                    FlinkJob.ddl("looked_up", "n BIGINT, total BIGINT", db.options("looked_up")));

            String output = new Child(folder, "smoke", program).finish();

            assertThat(output.lines().filter(line -> line.startsWith("Flink ") || line.startsWith("Crashed")))
                    .containsExactly("Flink " + flink + ", Java " + java + ".", "Crashed: true");
            assertThat(db.rows("SELECT COUNT(*), COUNT(DISTINCT n), MAX(n) FROM streamed"))
                    .containsExactly("30000|30000|29999");
            assertThat(db.rows("SELECT * FROM totals")).containsExactly("0|10000", "1|10000", "2|10000");
            assertThat(db.rows("SELECT * FROM looked_up ORDER BY n"))
                    .containsExactly("0|10000", "1|10000", "2|10000", "3|NULL");
        }
    }

    private static Path jdk(int version) throws IOException {
        return version == Runtime.version().feature()
                ? Child.THIS_JDK
                : Downloads.conda("openjdk-" + version, "openjdk=" + version);
    }
}
