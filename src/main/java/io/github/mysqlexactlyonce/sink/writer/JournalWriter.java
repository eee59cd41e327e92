package io.github.mysqlexactlyonce.sink.writer;

import io.github.mysqlexactlyonce.journal.Committable;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Part;
import io.github.mysqlexactlyonce.journal.Sealer;
import io.github.mysqlexactlyonce.journal.Segment;
import io.github.mysqlexactlyonce.journal.Volume;
import io.github.mysqlexactlyonce.sink.config.JobSettings;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.target.ColumnHistory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Seals its rows into segments, when its memory is full and at each checkpoint. It writes no row to MySQL. */
public final class JournalWriter<T>
        implements CommittingSinkWriter<T, Committable>, StatefulSinkWriter<T, WriterState> {
    private static final Logger LOG = LoggerFactory.getLogger(JournalWriter.class);

    private final Function<T, RowData> mapper;
    private final TaskInfo task;
    private final RowIntake intake;
    private final Sealer sealer;
    private final @Nullable Pacer pacer;
    private final List<Part> parts = new ArrayList<>();
    private Volume handedOver = Volume.NONE;
    private long followedFingerprint;

    public JournalWriter(
            SinkSpec spec,
            JobSettings job,
            Function<T, RowData> mapper,
            WriterInitContext context,
            Collection<WriterState> restored)
            throws IOException {
        JournalFolder folder = job.folder(context.getJobInfo().getJobId(), context.getRestoredCheckpointId());
        this.mapper = mapper;
        this.task = context.getTaskInfo();
        this.intake = new RowIntake(spec, context, ColumnHistory.EMPTY);
        this.sealer = new Sealer(folder, task.getIndexOfThisSubtask(), task.getNumberOfParallelSubtasks());
        // Without checkpoints nothing is applied before the input ends.
        this.pacer = folder == null || !job.isCheckpointed()
                ? null
                : new Pacer(
                        folder::progress,
                        System::nanoTime,
                        task.getIndexOfThisSubtask(),
                        task.getNumberOfParallelSubtasks(),
                        job.checkpointInterval(),
                        job.checkpointTimeout());
        // They are there if the job wrote at least once before.
        parts.addAll(WriterState.waitingIn(restored));
        context.metricGroup()
                .gauge("unappliedRows", () -> taken().minus(handedOver).changes());
        context.metricGroup()
                .gauge("unappliedBytes", () -> taken().minus(handedOver).bytes());
    }

    @Override
    public void write(T record, Context context) throws IOException, InterruptedException {
        intake.add(mapper.apply(record));
        if (intake.isFull()) {
            intake.drainTo(sealer::seal);
        }
        if (pacer != null) {
            long work = taken().work();
            for (long pause = pacer.pauseNanos(work); pause > 0; pause = pacer.pauseNanos(work)) {
                TimeUnit.NANOSECONDS.sleep(pause);
            }
        }
    }

    @Override
    public void flush(boolean endOfInput) throws IOException {
        intake.drainTo(sealer::seal);
    }

    @Override
    public Collection<Committable> prepareCommit() throws IOException {
        List<Segment> segments = sealer.handOver();
        if (!segments.isEmpty()) {
            parts.add(intake.partOf(segments));
            followTable();
        }
        handedOver = sealer.sealed();
        boolean wasPaced = pacer != null && pacer.passBarrier();
        Committable written = new Committable(List.copyOf(parts), wasPaced, null);
        parts.clear();
        return written.parts().isEmpty() && !wasPaced ? List.of() : List.of(written);
    }

    private void followTable() throws IOException {
        long fingerprint = pacer == null ? followedFingerprint : pacer.read().fingerprint();
        if (fingerprint != followedFingerprint) {
            followedFingerprint = fingerprint;
            intake.follow(fingerprint);
        }
    }

    @Override
    public List<WriterState> snapshotState(long checkpointId) {
        return WriterState.MARKER.spreadFor(task);
    }

    private Volume taken() {
        return sealer.sealed().plus(intake.waiting());
    }

    @Override
    public void close() {
        intake.close();
        try {
            sealer.discard();
        } catch (IOException e) {
            LOG.warn("Could not delete segments that no checkpoint holds; a later sweep will.", e);
        }
    }
}
