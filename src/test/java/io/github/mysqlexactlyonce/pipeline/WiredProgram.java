package io.github.mysqlexactlyonce.pipeline;

import io.github.mysqlexactlyonce.testing.Loopback;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.cdc.common.data.DateData;
import org.apache.flink.cdc.common.data.TimeData;
import org.apache.flink.cdc.common.event.*;
import org.apache.flink.cdc.common.event.CreateTableEvent;
import org.apache.flink.cdc.common.schema.Column;
import org.apache.flink.cdc.common.schema.Schema;
import org.apache.flink.cdc.common.types.DataTypes;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Writes rows and each kind of schema change through a crash, with whichever Flink CDC is on the class path. */
public final class WiredProgram {
    private WiredProgram() {}

    /** Takes the URL, the account, its password and the database. */
    public static void main(String[] arguments) throws Exception {
        TableId t = TableId.tableId(arguments[3], "t");
        TableId gone = TableId.tableId(arguments[3], "gone");
        Schema schema = Schema.newBuilder()
                .physicalColumn("id", DataTypes.INT())
                .physicalColumn("a", DataTypes.INT())
                .physicalColumn("day", DataTypes.DATE())
                .physicalColumn("spare", DataTypes.TIME(3))
                .primaryKey("id")
                .build();
        var log = new EventLog();
        log.add(new CreateTableEvent(t, schema));
        log.add(new CreateTableEvent(gone, schema));
        log.insert(t, 1, 10, null, null);

        Map<String, String> settings = new HashMap<>(Loopback.FLINK_SETTINGS);
        settings.putAll(Map.of(
                "parallelism.default", "2",
                "execution.checkpointing.interval", "200 ms",
                "execution.checkpointing.min-pause", "2 s",
                "execution.checkpointing.dir",
                        Files.createTempDirectory("checkpoints").toUri().toString()));
        var env = StreamExecutionEnvironment.getExecutionEnvironment(Configuration.fromMap(settings));
        new WiredPipeline(arguments[0], arguments[1], arguments[2]).addTo(env, log);
        var job = env.executeAsync();
        while (log.checkpointed < log.size()) {
            Thread.sleep(10);
        }

        log.add(new TruncateTableEvent(t));
        log.insert(t, 2, 20, DateData.fromEpochDay(1), TimeData.fromMillisOfDay(1));
        log.add(new RenameColumnEvent(t, Map.of("a", "b")));
        log.add(new AlterColumnTypeEvent(t, Map.of("b", DataTypes.BIGINT())));
        log.add(new DropColumnEvent(t, List.of("spare")));
        log.add(new AddColumnEvent(
                t, List.of(AddColumnEvent.last(Column.physicalColumn("c", DataTypes.INT(), null, "7")))));
        log.add(new DropTableEvent(gone));
        log.insert(t, 3, 1L << 40, null, 8);
        while (log.read < log.size()) {
            Thread.sleep(1);
        }
        log.crash();
        job.getJobExecutionResult().get();
    }
}
