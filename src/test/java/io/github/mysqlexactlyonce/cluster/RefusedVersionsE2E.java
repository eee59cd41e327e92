package io.github.mysqlexactlyonce.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.StatementProxy;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RefusedVersionsE2E {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    private final TestDatabase db = MySqlServer.shared().newDatabase();

    @BeforeEach
    void createTable() {
        db.execute("CREATE TABLE t (n BIGINT NOT NULL)");
    }

    @AfterEach
    void dropDatabase() {
        db.close();
    }

    @Test
    void firstReleaseOfFlink120IsRefusedAtStart() throws IOException {
        String script = ddl() + "; INSERT INTO t VALUES (1)";

        assertThat(run("1.20.0", ScriptProgram.class, script).failure()).contains("Flink 1.20.0 lacks", "Upgrade");
    }

    /** Flink 2.1.0's own committer would drop the last rows here (FLINK-38370). */
    @ParameterizedTest
    @ValueSource(strings = {"1.20.1", "2.1.0"})
    void savepointWithoutCheckpointsLosesNoRow(String flink) throws IOException {
        run(flink, SavepointProgram.class, ddl()).finish();

        assertThat(db.number("SELECT COUNT(*) FROM t")).isEqualTo(SavepointProgram.ROWS);
    }

    @ParameterizedTest
    @CsvSource({
        "8.0.11-TiDB-v7.5.0, Apache License 2.0, TiDB",
        "8.0.30-Vitess, Version: 19.0.4, Vitess",
        "5.7.99, Doris version doris-2.1.0, Doris"
    })
    void anotherProductIsRefusedByNameForWritingExactlyOnce(String version, String comment, String product)
            throws Exception {
        try (StatementProxy server = answering(version, comment);
                FlinkJob flink = FlinkJob.batch()) {
            String url = db.url(server.port());
            flink.declare("t", "n BIGINT", db.options("t", "url", url));
            flink.declare("u", "n BIGINT", db.options("t", "url", url, "sink.delivery-guarantee", "at-least-once"));

            assertThatThrownBy(() -> flink.run("INSERT INTO t VALUES (1)"))
                    .hasStackTraceContaining("The server is " + product)
                    .hasStackTraceContaining("at-least-once");
            flink.run("INSERT INTO u VALUES (2)");
            assertThat(flink.select("SELECT * FROM t")).containsExactly("2");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"5.6.51-log", "8.0.18"})
    void anOldReleaseIsRefusedWhateverTheHandshakeSays(String version) throws Exception {
        try (StatementProxy server = answering(version, "MySQL Community Server");
                FlinkJob flink = FlinkJob.batch()) {
            flink.declare("t", "n BIGINT", db.options("t", "url", db.url(server.port())));

            assertThatThrownBy(() -> flink.select("SELECT * FROM t"))
                    .hasStackTraceContaining(version + "), but this connector needs");
        }
    }

    private static StatementProxy answering(String version, String comment) throws IOException {
        return new StatementProxy(
                MySqlServer.shared().port(),
                id -> sql -> sql.replace("VERSION()", "'" + version + "'")
                        .replace("@@version_comment", "'" + comment + "'"));
    }

    private String ddl() {
        return FlinkJob.ddl("t", "n BIGINT", db.options("t"));
    }

    private Child run(String flink, Class<?> program, String argument) throws IOException {
        return new Child(
                folder,
                "job",
                Child.java(folder, Child.THIS_JDK, Jars.embeddedFlink(flink), program.getName(), argument));
    }
}
