package io.github.mysqlexactlyonce.cluster;

import io.github.mysqlexactlyonce.testing.Loopback;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** Uses each part of the connector once, through calls that all Flink versions share. Its arguments are DDL. */
final class SmokeProgram {
    private static final int ROWS = 30_000;

    private SmokeProgram() {}

    public static void main(String[] tables) throws Exception {
        System.out.printf(
                "Flink %s, Java %d.%n",
                EnvironmentInformation.getVersion(), Runtime.version().feature());
        run(
                tables,
                Map.of("execution.checkpointing.interval", "200 ms", "restart-strategy.type", "fixed-delay"),
                "INSERT INTO streamed SELECT f0 FROM crashing");
        System.out.println("Crashed: " + CrashOnce.CRASHED);
        run(
                tables,
                Map.of("execution.runtime-mode", "BATCH"),
                "INSERT INTO totals SELECT MOD(n, 3), COUNT(*) FROM streamed GROUP BY MOD(n, 3)");
        run(
                tables,
                Map.of(),
                "INSERT INTO looked_up SELECT s.n, t.total FROM (SELECT n, PROCTIME() AS now FROM streamed WHERE n < 4) s"
                        + " LEFT JOIN totals FOR SYSTEM_TIME AS OF s.now t ON s.n = t.n");
    }

    private static void run(String[] ddl, Map<String, String> settings, String insert) throws Exception {
        Configuration configuration = Configuration.fromMap(settings);
        Loopback.FLINK_SETTINGS.forEach(configuration::setString);
        configuration.setString("parallelism.default", "2");
        configuration.setString(
                "execution.checkpointing.dir", Path.of("checkpoints").toUri().toString());
        var env = StreamExecutionEnvironment.getExecutionEnvironment(configuration);
        var tables = StreamTableEnvironment.create(env);
        Arrays.stream(ddl).forEach(tables::executeSql);
        tables.createTemporaryView("crashing", env.fromSequence(0, ROWS - 1).map(new CrashOnce()));
        tables.executeSql(insert).await();
    }

    /** Passes rows slowly until some are in completed checkpoints, throws, and after the restart passes the rest. */
    static final class CrashOnce implements MapFunction<Long, Long>, CheckpointListener {
        private static final long serialVersionUID = 1L;
        static final AtomicBoolean CRASHED = new AtomicBoolean();

        private boolean hasRows;
        private int checkpointsSinceFirstRow;

        @Override
        public Long map(Long n) throws InterruptedException {
            if (checkpointsSinceFirstRow >= 3 && CRASHED.compareAndSet(false, true)) {
                throw new IllegalStateException("A planned crash");
            }
            if (!CRASHED.get()) {
                Thread.sleep(20);
            }
            hasRows = true;
            return n;
        }

        @Override
        public void notifyCheckpointComplete(long checkpointId) {
            if (hasRows) {
                checkpointsSinceFirstRow++;
            }
        }
    }
}
