package io.github.mysqlexactlyonce.source;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.source.scan.ReadFixture;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class SmallHeapITCase extends ReadFixture {
    @Test
    void tenMillionRowsScanIn256Megabytes(@TempDir Path folder) throws Exception {
        db.execute("CREATE TABLE t (id BIGINT PRIMARY KEY, v VARCHAR(100))");
        fill(100_000, "n, RPAD(n, 100, 'x')");
        for (int block = 1; block < 100; block++) {
            db.execute(
                    "SET sql_log_bin = OFF",
                    "INSERT INTO t SELECT id + " + block * 100_000 + ", RPAD(id, 100, 'x') FROM t WHERE id < 100000");
        }

        Path output = folder.resolve("output");
        Process scan = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx256m",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-Dlog.file=" + folder.resolve("log"),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Scanner.class.getName(),
                        db.url(),
                        db.username(),
                        db.password())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(scan.waitFor(5, MINUTES)).isTrue();
        } finally {
            scan.destroyForcibly();
        }
        assertThat(Files.readString(output)).contains("[10000000|49999995000000|1000000000]");
    }

    /** Flink's client, JobManager and TaskManager in one small JVM. */
    static final class Scanner {
        private Scanner() {}

        public static void main(String[] login) throws Exception {
            try (var job = FlinkJob.batch()) {
                job.declare(
                        "t",
                        "id BIGINT, v STRING",
                        Map.of(
                                "connector", "mysql-exactly-once",
                                "table-name", "t",
                                "url", login[0],
                                "username", login[1],
                                "password", login[2]));
                System.out.println(job.select("SELECT COUNT(*), SUM(id), SUM(CHAR_LENGTH(v)) FROM t"));
            }
        }
    }
}
