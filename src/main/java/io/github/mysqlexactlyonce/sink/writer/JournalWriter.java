package io.github.mysqlexactlyonce.sink.writer;

import io.github.mysqlexactlyonce.change.TableChange;
import io.github.mysqlexactlyonce.change.Volume;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Part;
import io.github.mysqlexactlyonce.journal.Sealer;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.sink.config.JobSettings;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.target.ColumnHistory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Seals its rows into segments, when its memory is full and at each checkpoint. It writes no row to MySQL. */
@Internal
public final class JournalWriter<T>
        implements CommittingSinkWriter<T, Committable>, StatefulSinkWriter<T, WriterState> {
    private static final Logger LOG = LoggerFactory.getLogger(JournalWriter.class);

    private final TableName table;
    private final TaskInfo task;
    private final Intakes intakes;
    private final Router<T> router;
    private final Sealer sealer;
    private final @Nullable Pacer pacer;
    private final List<Part> parts = new ArrayList<>();
    private Volume handedOver = Volume.NONE;
    private long followedFingerprint;

    public JournalWriter(
            SinkSpec spec,
            JobSettings job,
            Router.Factory<T> routing,
            WriterInitContext context,
            Collection<WriterState> restored)
            throws IOException {
        JournalFolder folder = job.folder(context.getJobInfo().getJobId(), context.getRestoredCheckpointId());

        this.table = spec.target().table();
        this.task = context.getTaskInfo();
        this.intakes = new Intakes(spec, context, new Sealing());
        this.router = routing.create(spec, intakes, ColumnHistory.EMPTY);
        this.sealer = spec.hasManyTables()
                ? Sealer.forManyTables(folder, task.getIndexOfThisSubtask(), task.getNumberOfParallelSubtasks())
                : new Sealer(folder, task.getIndexOfThisSubtask(), task.getNumberOfParallelSubtasks());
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
        router.route(record);
        if (intakes.isFull()) {
            intakes.drainAll();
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
        router.flush();
        intakes.drainAll();
    }

    @Override
    public Collection<Committable> prepareCommit() throws IOException {
        if (!sealer.handOver().isEmpty()) {
            followTable();
        }
        handedOver = sealer.sealed();
        boolean wasPaced = pacer != null && pacer.passBarrier();
        Committable written = new Committable(List.copyOf(parts), wasPaced, null);
        parts.clear();
        return written.parts().isEmpty() && !wasPaced ? List.of() : List.of(written);
    }

    private void followTable() {
        long fingerprint = pacer == null ? followedFingerprint : pacer.read().fingerprint();
        if (fingerprint != followedFingerprint) {
            followedFingerprint = fingerprint;
            router.follow(fingerprint);
        }
    }

    @Override
    public List<WriterState> snapshotState(long checkpointId) {
        return WriterState.MARKER.spreadFor(task);
    }

    private Volume taken() {
        return sealer.sealed().plus(intakes.waiting());
    }

    @Override
    public void close() {
        intakes.close();
        try {
            sealer.discard();
        } catch (IOException e) {
            LOG.warn("Could not delete segments for {} that no checkpoint holds; a later sweep will.", table, e);
        }
    }

    private final class Sealing implements Intakes.Outlet {
        @Override
        public void take(RowIntake intake) throws IOException {
            int before = sealer.pending().size();
            intake.drainTo(sealer::seal);
            if (sealer.pending().size() > before) {
                parts.add(intake.partOf(List.copyOf(
                        sealer.pending().subList(before, sealer.pending().size()))));
            }
        }

        @Override
        public void take(TableName table, TableChange change) {
            parts.add(new Part(table, change));
        }
    }
}
