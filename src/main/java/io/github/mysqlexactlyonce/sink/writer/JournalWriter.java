package io.github.mysqlexactlyonce.sink.writer;

import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Part;
import io.github.mysqlexactlyonce.journal.Sealer;
import io.github.mysqlexactlyonce.journal.Segment;
import io.github.mysqlexactlyonce.journal.Volume;
import io.github.mysqlexactlyonce.sink.config.JobSettings;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.target.ColumnHistory;
import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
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
public final class JournalWriter<T> implements CommittingSinkWriter<T, Part>, StatefulSinkWriter<T, ColumnHistory> {
    private static final Logger LOG = LoggerFactory.getLogger(JournalWriter.class);

    private final Function<T, RowData> mapper;
    private final RowIntake intake;
    private final Sealer sealer;
    private final SinkSpec spec;
    private final int lanes;
    private final int stateCopies;
    private final @Nullable Pacer pacer;
    private long followedFingerprint;
    private String sealedScheme = "";

    public JournalWriter(SinkSpec spec, JobSettings job, Function<T, RowData> mapper, WriterInitContext context)
            throws IOException {
        TaskInfo task = context.getTaskInfo();
        JournalFolder folder = job.folder(context.getJobInfo().getJobId(), context.getRestoredCheckpointId());
        this.spec = spec;
        this.lanes = spec.connections(task.getNumberOfParallelSubtasks());
        this.mapper = mapper;
        this.intake = new RowIntake(spec, context, ColumnHistory.EMPTY);
        this.stateCopies = HistoryState.copies(task);
        this.sealer = new Sealer(folder, task.getIndexOfThisSubtask(), task.getNumberOfParallelSubtasks());
        // Without checkpoints nothing is applied before the input ends.
        this.pacer = folder == null || !job.isCheckpointed()
                ? null
                : new Pacer(
                        folder.inheritedProgress(),
                        folder::progress,
                        task.getIndexOfThisSubtask(),
                        task.getNumberOfParallelSubtasks(),
                        job.checkpointInterval(),
                        job.checkpointTimeout());
        context.metricGroup().gauge("unappliedRows", () -> unapplied().changes());
        context.metricGroup().gauge("unappliedBytes", () -> unapplied().bytes());
    }

    @Override
    public void write(T record, Context context) throws IOException, InterruptedException {
        intake.add(mapper.apply(record));
        if (intake.isFull()) {
            intake.drainTo(sealer::seal);
        }
        if (pacer != null) {
            long pause =
                    pacer.pauseNanos(sealer.sealed().work() + intake.waiting().work(), System::nanoTime);
            if (pause > 0) {
                TimeUnit.NANOSECONDS.sleep(pause);
            }
        }
    }

    @Override
    public void flush(boolean endOfInput) throws IOException {
        if (pacer != null && pacer.applied().changes() < sealer.sealed().changes()) {
            pacer.readProgress();
        }

        intake.drainTo(sealer::seal);
        sealedScheme = intake.sortKeyScheme();
        if (pacer != null && !endOfInput && pacer.progress().fingerprint() != followedFingerprint) {
            followedFingerprint = pacer.progress().fingerprint();
            intake.follow(followedFingerprint);
        }
    }

    @Override
    public Collection<Part> prepareCommit() {
        List<Segment> segments = sealer.handOver();
        return segments.isEmpty()
                ? List.of()
                : List.of(new Part(spec.target().table(), spec.layout(), sealedScheme, lanes, segments));
    }

    /** The ledger keeps the history. But only to a writer with some state does Flink say that the job was restored. */
    @Override
    public List<ColumnHistory> snapshotState(long checkpointId) {
        return Collections.nCopies(stateCopies, ColumnHistory.EMPTY);
    }

    private Volume unapplied() {
        Volume written = sealer.sealed().plus(intake.waiting());
        return pacer == null ? written : written.minus(pacer.applied());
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
