package io.github.mysqlexactlyonce.cluster;

import io.github.mysqlexactlyonce.testing.Loopback;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** Fills the table {@code t}, whose DDL is its argument, in a job that takes one savepoint and no checkpoints. */
final class SavepointProgram {
    static final int ROWS = 10_000;

    private static final AtomicBoolean SAVED = new AtomicBoolean();

    private SavepointProgram() {}

    public static void main(String[] ddl) throws Exception {
        var env = StreamExecutionEnvironment.getExecutionEnvironment(Configuration.fromMap(Loopback.FLINK_SETTINGS));
        env.setParallelism(1);
        var tables = StreamTableEnvironment.create(env);
        tables.executeSql(ddl[0]);
        tables.createTemporaryView("numbers", env.fromSequence(1, ROWS).filter(n -> {
            Thread.sleep(SAVED.get() ? 0 : 50);
            return true;
        }));
        TableResult insert = tables.executeSql("INSERT INTO t SELECT f0 FROM numbers");
        JobClient job = insert.getJobClient().orElseThrow();
        // Flink refuses a savepoint until every task runs.
        while (!SAVED.get() && !job.getJobExecutionResult().isDone()) {
            Thread.sleep(500);
            SAVED.set(job.triggerSavepoint(Path.of("savepoints").toUri().toString(), SavepointFormatType.CANONICAL)
                    .handle((path, refusal) -> refusal == null)
                    .join());
        }
        insert.await();
    }
}
