package io.github.mysqlexactlyonce.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.cdc.common.event.*;
import org.apache.flink.cdc.common.schema.Column;
import org.apache.flink.cdc.common.types.DataTypes;
import org.apache.flink.core.execution.SavepointFormatType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ways in which Flink CDC's schemas get out of step with its checkpoints. Each loses values without the sink's guard. */
class FlinkCdcFaultsITCase extends PipelineCase {
    @TempDir
    Path savepoints;

    @Test
    void olderRowsAreNotReplayedUnderANewerSchema() throws Exception {
        TableId t = create("t", "a");
        log.insert(t, 1, 10);
        var checkpoints = new HashMap<>(RESTARTS);
        checkpoints.put("execution.checkpointing.min-pause", "2 s");
        start(checkpoints);
        await(() -> log.checkpointed == 2);

        log.insert(t, 2, 20);
        log.add(new RenameColumnEvent(t, Map.of("a", "b")));
        log.insert(t, 3, 30);
        await(() -> log.read == 5);
        log.crash();
        awaitRows("SELECT COUNT(*) FROM t", "3");
        assertThat(db.rows("SELECT id, b FROM t")).containsExactly("1|10", "2|20", "3|30");
    }

    @Test
    void aCheckpointThatBeganBeforeAChangeIsDeclined() throws Exception {
        TableId t = create("t");
        start(Map.of("execution.checkpointing.interval", "1 h"));
        await(() -> log.read == 1);

        var reached = new CompletableFuture<Void>();
        var begun = new CompletableFuture<Void>();
        log.beforeEach = event -> {
            reached.complete(null);
            begun.join();
        };
        log.add(new AddColumnEvent(t, List.of(AddColumnEvent.last(Column.physicalColumn("a", DataTypes.INT())))));
        reached.join();
        var stale = client.triggerSavepoint(savepoints.toUri().toString(), SavepointFormatType.CANONICAL);
        await(() -> savepoints.toFile().list().length > 0);
        // The folder is made just before the coordinators store their state.
        begun.completeOnTimeout(null, 500, TimeUnit.MILLISECONDS);
        assertThatThrownBy(stale::get).hasStackTraceContaining("A schema change was under way");

        String savepoint = job.stopWithSavepoint();
        log.insert(t, 1, 10);
        start(Map.of(FlinkJob.RESTORE_FROM, savepoint));
        awaitRows("SELECT * FROM t", "1|10");
    }

    @Test
    void aFailureAfterAChangeAndBeforeAnyCheckpointStopsTheJob() throws Exception {
        TableId t = create("t", "a");
        log.insert(t, 1, 10);
        log.add(new RenameColumnEvent(t, Map.of("a", "b")));
        startWithoutCheckpointsAndCrash();
        assertThatThrownBy(job::awaitEnd).hasStackTraceContaining("submit the pipeline again");
        assertThat(db.rows("SHOW TABLES LIKE 't'")).isEmpty();
    }

    @Test
    void anEmptyTableIsCreatedAlthoughFlinkCdcAnnouncesItOnlyOnce() throws Exception {
        create("empty_one");
        log.insert(create("t"), 1);
        startWithoutCheckpointsAndCrash();
        await(() -> !log.isCrashPending());
        log.insert(table("t"), 2);
        await(() -> log.read == 4);
        job.stopWithSavepoint();
        assertThat(db.rows("SELECT * FROM t UNION ALL SELECT * FROM empty_one")).containsExactly("1", "2");
    }

    @Test
    void anEndlessJobWithoutCheckpointsIsRefused() throws Exception {
        assertThatThrownBy(() -> start(Map.of("execution.checkpointing.interval", FlinkJob.UNSET)))
                .hasStackTraceContaining("execution.checkpointing.interval");
    }

    private void startWithoutCheckpointsAndCrash() throws Exception {
        var settings = new HashMap<>(RESTARTS);
        settings.put("execution.checkpointing.interval", "1000 h");
        start(settings);
        await(() -> log.read == log.size());
        log.crash();
    }
}
