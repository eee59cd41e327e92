package io.github.mysqlexactlyonce.pipeline;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.sink.config.Refusals;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.cdc.common.event.CreateTableEvent;
import org.apache.flink.cdc.common.event.SchemaChangeEvent;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.apache.flink.util.FlinkException;
import org.jspecify.annotations.Nullable;

/**
 * Rolls Flink CDC's schemas back when a task fails. Its coordinator keeps them through the restart of a region, and
 * would then skip the replayed schema changes and force older rows into newer columns. A restart of the whole job
 * resets it, but only to a checkpoint: before the first one, nothing does.
 */
final class SchemaGuardCoordinator implements OperatorCoordinator {
    /** By pipeline. Flink CDC's coordinator and this one share the JobManager and its class loader, and nothing else. */
    private static final Map<UUID, SchemaGuardCoordinator> RUNNING = new ConcurrentHashMap<>();

    private final UUID pipeline;
    private final Context context;
    private final List<SchemaChangeEvent> beforeFirstCheckpoint = new ArrayList<>();
    private boolean hasCheckpoint;
    private @Nullable SubtaskGateway guard;
    private @Nullable Throwable failure;

    SchemaGuardCoordinator(UUID pipeline, Context context) {
        this.pipeline = pipeline;
        this.context = context;
    }

    /** Called when Flink CDC's coordinator takes an event into its schemas. */
    static void record(UUID pipeline, SchemaChangeEvent event) {
        SchemaGuardCoordinator coordinator = RUNNING.get(pipeline);
        if (coordinator != null) {
            coordinator.record(event);
        }
    }

    private synchronized void record(SchemaChangeEvent event) {
        if (!hasCheckpoint) {
            beforeFirstCheckpoint.add(event);
        }
    }

    @Override
    public void start() {
        RUNNING.put(pipeline, this);
    }

    @Override
    public synchronized void executionAttemptReady(int subtask, int attempt, SubtaskGateway gateway) {
        if (subtask != MySqlDataSink.WRITER) {
            return;
        }
        guard = gateway;
        if (attempt == 0 || hasCheckpoint) {
            return;
        }
        Optional<SchemaChangeEvent> irreversible = beforeFirstCheckpoint.stream()
                .filter(SchemaGuard::changesColumns)
                .findFirst();
        if (irreversible.isPresent()) {
            context.failJob(Refusals.nonRecoverable(new IOException(
                    "The job failed before its first checkpoint and after " + irreversible.get()
                            + ", which Flink CDC cannot take back."
                            + " Going on could lose the values of that column. No row is written yet: submit the pipeline again.",
                    failure)));
        } else {
            // Flink CDC will not announce these tables again, so those without rows would never be created.
            send(new SchemaGuard.KnownTables(beforeFirstCheckpoint.stream()
                    .filter(CreateTableEvent.class::isInstance)
                    .collect(toList())));
        }
    }

    @Override
    public void handleEventFromOperator(int subtask, int attempt, OperatorEvent changeArrived) {
        send(new SchemaGuard.ChangeConfirmed(System.currentTimeMillis()));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if an event is lost.
    private void send(OperatorEvent event) {
        requireNonNull(guard).sendEvent(event);
    }

    @Override
    public void executionAttemptFailed(int subtask, int attempt, @Nullable Throwable reason) {
        failure = reason == null ? failure : reason;
    }

    @Override
    public void subtaskReset(int subtask, long checkpointId) {
        if (checkpointId != NO_CHECKPOINT) {
            context.failJob(new FlinkException(
                    "Restarting the whole job, so that Flink CDC's schemas go back to the checkpoint too.", failure));
        }
    }

    @Override
    public void checkpointCoordinator(long checkpointId, CompletableFuture<byte[]> state) {
        state.complete(new byte[0]);
    }

    @Override
    public synchronized void notifyCheckpointComplete(long checkpointId) {
        hasCheckpoint = true;
        beforeFirstCheckpoint.clear();
    }

    @Override
    public void resetToCheckpoint(long checkpointId, byte @Nullable [] state) {
        if (checkpointId != NO_CHECKPOINT) {
            notifyCheckpointComplete(checkpointId);
        }
    }

    @Override
    public void close() {
        RUNNING.remove(pipeline, this);
    }
}
