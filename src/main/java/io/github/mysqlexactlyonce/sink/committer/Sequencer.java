package io.github.mysqlexactlyonce.sink.committer;

import static java.util.Objects.requireNonNull;

import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.sink.config.JobSettings;
import io.github.mysqlexactlyonce.sink.config.Refusals;
import io.github.mysqlexactlyonce.sink.config.Sibling;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.sink.writer.Committable;
import java.io.IOException;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.runtime.state.memory.MemoryBackendCheckpointStorageAccess;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableWithLineage;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * Gathers all writers' parts into one batch for each checkpoint, and is the only owner of the sink's identity.
 */
@Internal
public final class Sequencer extends AbstractStreamOperator<CommittableMessage<Committable>>
        implements OneInputStreamOperator<CommittableMessage<Committable>, CommittableMessage<Committable>> {
    private static final long serialVersionUID = 1L;

    private final SinkSpec spec;
    private final JobSettings job;
    private final List<Sibling> siblings;

    private transient @Nullable ListState<byte[]> stored;

    /** Null when writing at least once. */
    private transient @Nullable BatchCommitter committer;

    public Sequencer(SinkSpec spec, JobSettings job, List<Sibling> siblings) {
        this.spec = spec;
        this.job = job;
        this.siblings = siblings;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        stored = context.getOperatorStateStore()
                .getListState(
                        new ListStateDescriptor<>("position", PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO));
        SinkState restored = null;
        for (byte[] bytes : stored.get()) {
            restored = SinkState.FORMAT.deserialize(SinkState.FORMAT.getVersion(), bytes);
            RestoreChecks.requireUsable(restored, spec);
        }
        stored.clear();
        if (spec.isExactlyOnce()) {
            requireRoomForRows();
            committer = new BatchCommitter(spec, job, getRuntimeContext(), context.getRestoredCheckpointId(), restored);
            committer.start(siblings, this::failTask);
            if (job.isCheckpointed()) {
                scheduleProgress(committer);
            }
        }
    }

    /** Flink's JobManager holds at most 5 MB of a task's state, which a second of traffic can exceed. */
    private void requireRoomForRows() {
        if (job.isCheckpointed()
                && job.journalRoots().isEmpty()
                && getContainingTask().getEnvironment().getCheckpointStorageAccess()
                        instanceof MemoryBackendCheckpointStorageAccess) {
            throw Refusals.nonRecoverable(
                    "This job keeps its checkpoints in the JobManager's memory, which has no room for a checkpoint's rows. Nothing was written."
                            + " Set execution.checkpointing.dir, or 'sink.journal.dir', to a folder that all TaskManagers share.");
        }
    }

    /** A timer is the operator's way onto the task's thread. */
    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if the callback throws.
    private void failTask(ThrowingRunnable<IOException> throwFailure) {
        getProcessingTimeService().registerTimer(0, time -> throwFailure.run());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It runs until the task ends.
    private void scheduleProgress(BatchCommitter of) {
        long millis = ProgressPublisher.MILLIS_BETWEEN_CALLS;
        getProcessingTimeService().scheduleWithFixedDelay(time -> of.publishProgress(), millis, millis);
    }

    @Override
    public void processElement(StreamRecord<CommittableMessage<Committable>> element) {
        if (element.getValue() instanceof CommittableWithLineage) {
            requireNonNull(committer).add(((CommittableWithLineage<Committable>) element.getValue()).getCommittable());
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        super.snapshotState(context);
        if (committer != null) {
            requireNonNull(stored)
                    .update(List.of(SinkState.FORMAT.serialize(committer.snapshot(context.getCheckpointId()))));
        }
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        super.notifyCheckpointComplete(checkpointId);
        if (committer != null) {
            committer.commit(checkpointId);
        }
    }

    @Override
    public void finish() throws IOException {
        if (committer != null) {
            committer.endInput();
        }
    }

    /**
     * The place to wait for MySQL. A task that is closing declines checkpoints, whereas one that waits anywhere else lets
     * them expire, which fails the job. A failure here still fails a stop, or a job that has reached its end.
     */
    @Override
    public void close() throws Exception {
        try {
            if (committer != null) {
                StreamTask<?, ?> task = getContainingTask();
                committer.close(task.isFailing(), task::isCanceled);
            }
        } finally {
            super.close();
        }
    }
}
