package io.github.mysqlexactlyonce.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Jobs that need more of something than their process has, unless the sink keeps within its budgets. */
class BudgetsE2E {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    private final TestDatabase db = MySqlServer.shared().newDatabase();

    @AfterEach
    void dropDatabase() {
        db.close();
    }

    /** Every lane reads from every writer's segment, and Hadoop's S3 client has few connections. */
    @Test
    void sixteenWritersLanesFitTheConnectionsOfAnObjectStore() throws Exception {
        db.execute("CREATE TABLE t (n INT PRIMARY KEY, digest CHAR(64))");
        var flink = new FlinkDistribution(folder.resolve("flink"));
        flink.add("lib", List.of(Jars.BUNDLE));
        flink.add("plugins/s3", Jars.alone("org.apache.flink:flink-s3-fs-hadoop:" + FlinkDistribution.VERSION));
        try (var store = new ObjectStore(folder)) {
            Map<String, String> settings = new HashMap<>(store.flinkSettings());
            settings.put("s3.endpoint.region", "us-east-1");
            // This store answers the deletion of a folder's marker with an error, which Hadoop retries for minutes.
            settings.put("s3.directory.marker.retention", "keep");
            settings.put("taskmanager.numberOfTaskSlots", "8");
            settings.put("execution.checkpointing.interval", "20 s");
            settings.put(
                    "execution.checkpointing.dir",
                    folder.resolve("checkpoints").toUri().toString());
            var options = db.options(
                    "t",
                    "sink.parallelism",
                    "16",
                    "sink.connections",
                    "8",
                    "sink.journal.dir",
                    "s3://" + ObjectStore.BUCKET + "/journal");
            try (var cluster = new FlinkCluster(flink, settings)) {
                String job = cluster.submit(
                        numbers(200_000) + FlinkJob.ddl("t", "n INT PRIMARY KEY NOT ENFORCED, digest STRING", options)
                                + ";\nINSERT INTO t SELECT n, SHA256(CAST(n AS STRING)) FROM numbers;\n");
                cluster.await(job, () -> db.number("SELECT COUNT(*) FROM t") == 200_000);
            }
            assertThat(store.bytesIn("journal")).isGreaterThan(32L * 200_000);
        }
    }

    @Test
    void rowsOfEightMegabytesFitASmallHeap() throws Exception {
        db.execute("CREATE TABLE t (n INT PRIMARY KEY, body LONGTEXT)");

        runInASmallHeap(numbers(80) + FlinkJob.ddl("t", "n INT PRIMARY KEY NOT ENFORCED, body STRING", db.options("t"))
                + ";\nINSERT INTO t SELECT MOD(n * 7919, 10007), REPEAT(MD5(CAST(n AS STRING)), 262144) FROM numbers");

        assertThat(db.number("SELECT COUNT(*) FROM t WHERE LENGTH(body) = 8 << 20"))
                .isEqualTo(80);
    }

    @Test
    void fortySinksShareASmallHeap() throws Exception {
        StringBuilder script = new StringBuilder(numbers(50_000));
        StringBuilder inserts = new StringBuilder();
        for (int i = 0; i < 40; i++) {
            db.execute("CREATE TABLE t" + i + " (n INT PRIMARY KEY, body TEXT)");
            script.append(FlinkJob.ddl("t" + i, "n INT PRIMARY KEY NOT ENFORCED, body STRING", db.options("t" + i)))
                    .append(";\n");
            inserts.append("INSERT INTO t" + i + " SELECT n, REPEAT('x', 200) FROM numbers;");
        }

        runInASmallHeap(script + "EXECUTE STATEMENT SET BEGIN " + inserts + "END");

        for (int i = 0; i < 40; i++) {
            assertThat(db.number("SELECT COUNT(*) FROM t" + i)).isEqualTo(50_000);
        }
    }

    private static String numbers(int count) {
        var options = Map.of(
                "connector",
                "datagen",
                "rows-per-second",
                "1000000",
                "fields.n.kind",
                "sequence",
                "fields.n.start",
                "1",
                "fields.n.end",
                String.valueOf(count));
        return FlinkJob.ddl("numbers", "n INT NOT NULL", options) + ";\n";
    }

    private void runInASmallHeap(String script) throws IOException {
        ProcessBuilder java = Child.java(
                folder,
                Child.THIS_JDK,
                Jars.embeddedFlink("2.2.1"),
                ScriptProgram.class.getName(),
                "SET 'execution.checkpointing.interval' = '2 s';\n" + script);
        java.command().addAll(2, List.of("-Xmx640m", "-XX:+ExitOnOutOfMemoryError"));
        new Child(folder, "job", java).finish();
    }
}
