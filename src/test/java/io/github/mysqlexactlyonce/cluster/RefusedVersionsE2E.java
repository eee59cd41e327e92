package io.github.mysqlexactlyonce.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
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
