package io.github.mysqlexactlyonce.cluster;

import io.github.mysqlexactlyonce.testing.Loopback;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/**
 * Runs one job with flink-connector-jdbc, stops it with a savepoint, and finishes it with this connector. The arguments
 * are what replaces the name 'jdbc', and the DDL of {@code weights}, {@code totals} and perhaps {@code events}.
 */
final class MovingProgram {
    static final int ROWS = 9_000;
    private static final int ROWS_BEFORE_THE_MOVE = 3_000;

    private static final AtomicLong READ = new AtomicLong();
    private static volatile boolean moved;

    private MovingProgram() {}

    public static void main(String[] arguments) throws Exception {
        List<String> ddl = List.of(arguments).subList(1, arguments.length);
        JobClient first = start(ddl.stream(), Map.of());
        while (READ.get() <= ROWS_BEFORE_THE_MOVE
                && !first.getJobExecutionResult().isDone()) {
            Thread.sleep(100);
        }
        String savepoint = first.stopWithSavepoint(
                        false, Path.of("savepoints").toUri().toString(), SavepointFormatType.CANONICAL)
                .get();
        System.out.println("Stopped early: " + (READ.getAndSet(0) < ROWS));

        moved = true;
        start(
                        ddl.stream().map(table -> table.replace("'jdbc'", arguments[0])),
                        Map.of("execution.state-recovery.path", savepoint))
                .getJobExecutionResult()
                .get();
        System.out.println("Went on from the savepoint: " + (READ.get() < ROWS - ROWS_BEFORE_THE_MOVE));
    }

    private static JobClient start(Stream<String> ddl, Map<String, String> restore) {
        Configuration settings = Configuration.fromMap(Loopback.FLINK_SETTINGS);
        restore.forEach(settings::setString);
        settings.setString("parallelism.default", "2");
        settings.setString("restart-strategy.type", "none");
        settings.setString("execution.checkpointing.interval", "1 s");
        settings.setString(
                "execution.checkpointing.dir", Path.of("checkpoints").toUri().toString());
        var env = StreamExecutionEnvironment.getExecutionEnvironment(settings);
        var tables = StreamTableEnvironment.create(env);
        ddl.forEach(tables::executeSql);
        tables.createTemporaryView("numbers", env.fromSequence(1, ROWS).filter(n -> {
            Thread.sleep(READ.incrementAndGet() > ROWS_BEFORE_THE_MOVE && !moved ? 100 : 0);
            return true;
        }));
        StatementSet inserts = tables.createStatementSet()
                .addInsertSql(
                        "INSERT INTO totals SELECT k, SUM(weight) FROM (SELECT MOD(f0, 3) AS r, PROCTIME() AS now FROM numbers) AS n"
                                + " JOIN weights FOR SYSTEM_TIME AS OF n.now ON k = r GROUP BY k");
        if (List.of(tables.listTables()).contains("events")) {
            inserts.addInsertSql("INSERT INTO events SELECT f0 FROM numbers");
        }
        return inserts.execute().getJobClient().orElseThrow();
    }
}
