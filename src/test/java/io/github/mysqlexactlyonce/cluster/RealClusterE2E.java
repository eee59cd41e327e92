package io.github.mysqlexactlyonce.cluster;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The target has no key, so a row that is applied twice shows. */
@Tag("ci")
class RealClusterE2E {
    private static final int ROWS_PER_FILE = 20_000;
    private static final String SELECT = " SELECT n, SHA256(CAST(n AS STRING)) FROM numbers;\n";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    private final TestDatabase db = MySqlServer.shared().newDatabase();
    private FlinkDistribution flink;
    private Path input;
    private int fed;

    @BeforeEach
    void prepare() throws IOException {
        flink = new FlinkDistribution(folder.resolve("flink"));
        input = Files.createDirectory(folder.resolve("input"));
        db.execute("CREATE TABLE t (n INT NOT NULL, digest CHAR(64) NOT NULL)");
    }

    @AfterEach
    void dropDatabase() {
        db.close();
    }

    @Test
    void bundleAloneInLibSurvivesAKillAndResumesAtAnotherParallelism() throws Exception {
        flink.add("lib", List.of(Jars.BUNDLE));
        var settings = Map.of(
                "execution.checkpointing.dir",
                        folder.resolve("checkpoints").toUri().toString(),
                "execution.checkpointing.savepoint-dir",
                        folder.resolve("savepoints").toUri().toString());
        try (var cluster = new FlinkCluster(flink, settings)) {
            String job = cluster.submit(tables(2) + "INSERT INTO t" + SELECT);
            killSequencerInACommit(cluster, job);

            feed();
            cluster.sql("STOP JOB '" + job + "' WITH SAVEPOINT;\n");
            Path savepoint =
                    folder.resolve("savepoints").toFile().listFiles()[0].toPath();
            feed();
            String resumed = cluster.submit("SET '" + FlinkJob.RESTORE_FROM + "' = '" + savepoint.toUri() + "';\n"
                    + tables(3) + "INSERT INTO t" + SELECT);

            awaitEachRowOnce(cluster, resumed);
            assertThat(cluster.taskManagersOf(resumed, "Writer")).hasSize(3);
        }
    }

    @Test
    void addedJarBesideTheJdbcConnectorRecoversFromAJournalOnS3() throws Exception {
        flink.add("plugins/s3", Jars.alone("org.apache.flink:flink-s3-fs-presto:" + FlinkDistribution.VERSION));
        flink.add(
                "lib",
                Jars.alone(
                        "org.apache.flink:flink-connector-jdbc-core:4.1.0-2.2",
                        "org.apache.flink:flink-connector-jdbc-mysql:4.1.0-2.2",
                        "io.openlineage:openlineage-java:1.32.0",
                        "io.openlineage:openlineage-sql-java:1.32.0",
                        Jars.PLAIN_DRIVER));
        db.execute("CREATE TABLE peer (n INT PRIMARY KEY)");
        Map<String, String> peer = db.options("peer");
        peer.put("connector", "jdbc");
        try (var store = new ObjectStore(folder)) {
            Map<String, String> settings = new HashMap<>(store.flinkSettings());
            settings.put("s3.entropy.key", "_entropy_");
            settings.put("execution.checkpointing.dir", "s3://" + ObjectStore.BUCKET + "/_entropy_/checkpoints");
            try (var cluster = new FlinkCluster(flink, settings)) {
                String job = cluster.submit("ADD JAR '" + Jars.BUNDLE + "';\n" + tables(2)
                        + FlinkJob.ddl("peer", "n INT PRIMARY KEY NOT ENFORCED", peer) + ";\n"
                        + "EXECUTE STATEMENT SET BEGIN\nINSERT INTO t" + SELECT
                        + "INSERT INTO peer SELECT n FROM numbers WHERE n < 100;\nEND;\n");

                killSequencerInACommit(cluster, job);

                cluster.await(job, () -> db.number("SELECT COUNT(*) FROM peer") == 100);
            }
            assertThat(store.bytesIn("_entropy_/checkpoints/mysql-exactly-once-journal"))
                    .isGreaterThan(32L * ROWS_PER_FILE);
        }
    }

    @Test
    void aJobWhoseCheckpointsStayInTheJobManagersMemoryIsRefusedAtStart() throws Exception {
        flink.add("lib", List.of(Jars.BUNDLE));
        try (var cluster = new FlinkCluster(flink, Map.of())) {
            String job = cluster.submit(tables(1) + "INSERT INTO t" + SELECT);

            assertThatThrownBy(() -> cluster.await(job, () -> false))
                    .hasMessageContaining("Set execution.checkpointing.dir");
        }
    }

    private void killSequencerInACommit(FlinkCluster cluster, String job) throws Exception {
        db.execute("CREATE TRIGGER pause BEFORE INSERT ON t FOR EACH ROW IF NEW.n = " + ROWS_PER_FILE * 3 / 2
                + " THEN DO GET_LOCK('gate', 600); DO RELEASE_LOCK('gate'); END IF");
        feed();
        awaitEachRowOnce(cluster, job);
        assertThat(cluster.taskManagersOf(job, "Writer")).contains("first", "second");
        String sequencer = cluster.taskManagersOf(job, "Sequencer").get(0);
        try (Connection gate = db.connect();
                Statement statement = gate.createStatement()) {
            statement.execute("DO GET_LOCK('gate', 600)");
            feed();
            cluster.await(
                    job,
                    () -> db.number("SELECT COUNT(*) FROM information_schema.processlist WHERE state = 'User lock'")
                            > 0);
            cluster.kill(sequencer);
        }
        // These rows come after any that the restore would repeat.
        feed();
        awaitEachRowOnce(cluster, job);
    }

    private String tables(int parallelism) {
        var files = Map.of(
                "connector",
                "filesystem",
                "path",
                input.toUri().toString(),
                "format",
                "csv",
                "source.monitor-interval",
                "200 ms");
        return "SET 'parallelism.default' = '" + parallelism + "';\n"
                + FlinkJob.ddl("numbers", "n INT NOT NULL", files) + ";\n"
                + FlinkJob.ddl("t", "n INT, digest STRING", db.options("t")) + ";\n";
    }

    private void feed() throws IOException {
        Path draft = Files.write(
                folder.resolve("draft"),
                IntStream.range(fed, fed + ROWS_PER_FILE)
                        .mapToObj(String::valueOf)
                        .collect(toList()));
        Files.move(draft, input.resolve(fed + ".csv"), ATOMIC_MOVE);
        fed += ROWS_PER_FILE;
    }

    private void awaitEachRowOnce(FlinkCluster cluster, String job) {
        cluster.await(job, () -> db.number("SELECT COUNT(*) FROM t") >= fed);
        assertThat(db.rows("SELECT COUNT(*), COUNT(DISTINCT n), MAX(n) + 1, SUM(digest = SHA2(n, 256)) FROM t"))
                .containsExactly(String.join("|", Collections.nCopies(4, String.valueOf(fed))));
    }
}
