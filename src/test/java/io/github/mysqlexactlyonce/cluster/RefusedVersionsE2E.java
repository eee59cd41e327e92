package io.github.mysqlexactlyonce.cluster;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.testing.Downloads;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.Loopback;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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

    @Test
    void mariaDbIsRefusedByName() throws Exception {
        int port = Loopback.freePort();
        try (Child server = startMariaDb(port);
                FlinkJob flink = FlinkJob.batch()) {
            server.await(() -> Loopback.isListening(port));
            Map<String, String> options = db.options("t");
            options.put("url", "jdbc:mysql://127.0.0.1:" + port + "/information_schema");
            flink.declare("t", "n BIGINT", options);

            for (String statement : List.of("INSERT INTO t VALUES (1)", "SELECT * FROM t")) {
                assertThatThrownBy(() -> flink.select(statement)).hasStackTraceContaining("does not support MariaDB");
            }
        }
    }

    /** The packages are only unpacked, so that no service starts. */
    private Child startMariaDb(int port) throws IOException {
        Path root = Downloads.cached(
                "mariadb",
                into -> Downloads.run(List.of(
                        "sh",
                        "-ec",
                        "cd \"$0\"; apt-get download mariadb-server-core libaio1 libnuma1 liburing2; for deb in *.deb; do dpkg -x $deb .; done",
                        Files.createDirectories(into).toString())));
        var server = new ProcessBuilder(
                root.resolve("usr/sbin/mariadbd").toString(),
                "--no-defaults",
                "--skip-grant-tables",
                "--user=" + System.getProperty("user.name"),
                "--basedir=" + root.resolve("usr"),
                "--datadir=" + Files.createDirectory(folder.resolve("data")),
                "--socket=s",
                "--bind-address=127.0.0.1",
                "--port=" + port);
        try (Stream<Path> libraries = Files.find(
                root, 4, (path, attributes) -> path.getFileName().toString().contains(".so."))) {
            server.environment()
                    .put(
                            "LD_LIBRARY_PATH",
                            libraries
                                    .map(library -> library.getParent().toString())
                                    .collect(joining(":")));
        }
        return new Child(folder, "mariadb", server);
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
