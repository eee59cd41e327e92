package io.github.mysqlexactlyonce.sink.committer;

import static java.util.Objects.requireNonNull;

import io.github.mysqlexactlyonce.journal.BatchId;
import io.github.mysqlexactlyonce.journal.BatchMaker;
import io.github.mysqlexactlyonce.journal.Journal;
import io.github.mysqlexactlyonce.journal.Manifest.Flag;
import io.github.mysqlexactlyonce.journal.Part;
import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.sink.config.FlinkRelease;
import io.github.mysqlexactlyonce.sink.config.JobSettings;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableSummary;
import org.apache.flink.streaming.api.connector.sink2.CommittableWithLineage;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Gathers all writers' segments into one batch for each checkpoint, and is the only owner of the sink's identity. It
 * emits a committable for an empty checkpoint too, so that an idle sink still notices a replica that lacks rows.
 */
public final class Sequencer extends AbstractStreamOperator<CommittableMessage<SinkState>>
        implements OneInputStreamOperator<CommittableMessage<Part>, CommittableMessage<SinkState>> {
    private static final long serialVersionUID = 1L;

    private final SinkSpec spec;
    private final JobSettings job;

    private transient @Nullable Running running;

    public Sequencer(SinkSpec spec, JobSettings job) {
        this.spec = spec;
        this.job = job;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        JobID jobId = getRuntimeContext().getJobInfo().getJobId();
        ListState<byte[]> state = context.getOperatorStateStore()
                .getListState(
                        new ListStateDescriptor<>("position", PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO));
        SinkState start = new SinkState(job.newSinkId(jobId), "", BatchId.ROOT, List.of(), List.of());
        for (byte[] restored : state.get()) {
            start = SinkState.FORMAT.deserialize(SinkState.FORMAT.getVersion(), restored);
            spec.preflight().requireKnownColumns(start.sinkId());
        }
        running = new Running(
                state,
                new BatchMaker(
                        job.run(jobId),
                        start.continuedIn(spec.target().table(), job.journalRoots()),
                        job.folder(jobId, context.getRestoredCheckpointId())));
        running.lastCheckpoint = context.getRestoredCheckpointId().orElse(0);
        LOG.info(
                "The sink for {} has the id {} and goes on from batch {}.",
                spec.target().table(),
                start.sinkId(),
                start.batch().sequence());
    }

    @Override
    public void processElement(StreamRecord<CommittableMessage<Part>> element) {
        Running now = requireNonNull(running);
        if (element.getValue() instanceof CommittableWithLineage) {
            now.parts.add(((CommittableWithLineage<Part>) element.getValue()).getCommittable());
        }
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) throws IOException {
        if (!requireNonNull(running).finished) {
            emit(checkpointId, false);
        }
    }

    @Override
    public void finish() throws IOException {
        Running now = requireNonNull(running);
        if (!job.isCheckpointed() && now.tookSnapshot) {
            FlinkRelease.requireCommitAtEndAfterSavepoint();
        }
        now.finished = true;
        emit(now.lastCheckpoint + 1, true);
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        super.snapshotState(context);
        Running now = requireNonNull(running);
        now.tookSnapshot = true;
        now.state.update(List.of(SinkState.FORMAT.serialize(now.batches.state())));
    }

    private void emit(long checkpointId, boolean isLast) throws IOException {
        Running now = requireNonNull(running);
        if (job.isCheckpointed()) {
            // Once the checkpoint is complete, it is too late to find out.
            for (Part part : now.parts) {
                new Journal(job.journalRoots()).requireReadable(part.segments());
            }
        }
        SinkState committable = now.batches.next(now.parts, flags(isLast));
        now.parts.clear();
        now.lastCheckpoint = checkpointId;
        output.collect(new StreamRecord<>(summary(checkpointId)));
        output.collect(new StreamRecord<>(new CommittableWithLineage<>(committable, checkpointId, 0)));
    }

    private Set<Flag> flags(boolean isLast) {
        Set<Flag> flags = EnumSet.noneOf(Flag.class);
        if (isLast) {
            flags.add(Flag.LAST);
        }
        if (isLast && spec.input().overwrites) {
            flags.add(Flag.OVERWRITE);
        }
        // With neither checkpoints nor a journal, a retry could not finish a batch that is half applied.
        if (spec.get(SinkOptions.ATOMIC_CHECKPOINTS)
                || spec.input().overwrites
                || (!job.isCheckpointed() && job.journalRoots().isEmpty())) {
            flags.add(Flag.ATOMIC);
        }
        return flags;
    }

    @SuppressWarnings("deprecation") // The only constructor that Flink 1.20 and 2.x share.
    private static CommittableSummary<SinkState> summary(long checkpointId) {
        return new CommittableSummary<>(0, 1, checkpointId, 1, 1, 0);
    }

    private static final class Running {
        final ListState<byte[]> state;
        final BatchMaker batches;
        final List<Part> parts = new ArrayList<>();

        long lastCheckpoint;
        boolean tookSnapshot;
        boolean finished;

        Running(ListState<byte[]> state, BatchMaker batches) {
            this.state = state;
            this.batches = batches;
        }
    }
}
