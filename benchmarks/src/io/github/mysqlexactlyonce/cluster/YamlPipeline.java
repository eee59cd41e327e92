package io.github.mysqlexactlyonce.cluster;

import io.github.mysqlexactlyonce.testing.MySqlServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.apache.commons.io.FileUtils;

/** Flink CDC 3.2 in a JVM of its own, copying the database {@code shop} from the start of its binary log. */
public final class YamlPipeline implements AutoCloseable {
    public static final String SOFTWARE = "Flink CDC " + Jars.CDC + " on Flink " + Jars.FLINK_UNDER_CDC;

    private final Path folder = Files.createTempDirectory("pipeline");
    private final Child job;

    public YamlPipeline(MySqlServer source, MySqlServer target) throws IOException {
        String yaml = String.join(
                "\n",
                "source: {type: mysql, hostname: 127.0.0.1, port: " + source.port()
                        + ", username: root, password: '', tables: 'shop.\\.*',",
                "  server-id: 5400-5404, server-time-zone: UTC, scan.startup.mode: earliest-offset, jdbc.properties.allowPublicKeyRetrieval: true}",
                "sink: {type: mysql-exactly-once, url: 'jdbc:mysql://127.0.0.1:" + target.port()
                        + "?sslMode=DISABLED', username: root}",
                "pipeline: {name: catch-up, parallelism: 1, schema.change.behavior: evolve}");
        ProcessBuilder java = Child.java(
                folder,
                Child.THIS_JDK,
                Jars.flinkWithCdc(),
                YamlProgram.class.getName(),
                yaml,
                "execution.checkpointing.interval: 1 s",
                "execution.checkpointing.dir: " + folder.toUri());
        java.command().removeAll(Child.LIGHT_JVM);
        job = new Child(folder, "job", java);
    }

    /** Fails if the pipeline ends first. */
    public void await(Callable<Boolean> condition) {
        job.await(condition);
    }

    @Override
    public void close() {
        job.close();
        FileUtils.deleteQuietly(folder.toFile());
    }
}
