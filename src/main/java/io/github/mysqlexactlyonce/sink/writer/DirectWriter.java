package io.github.mysqlexactlyonce.sink.writer;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.ChangeBuffer;
import io.github.mysqlexactlyonce.change.ChangeStream;
import io.github.mysqlexactlyonce.change.KeyChangesReader;
import io.github.mysqlexactlyonce.journal.Journal;
import io.github.mysqlexactlyonce.journal.Part;
import io.github.mysqlexactlyonce.journal.Sealer;
import io.github.mysqlexactlyonce.journal.Stage;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.protocol.AtLeastOnceApplier;
import io.github.mysqlexactlyonce.protocol.WaitLimits;
import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.sink.config.JobSettings;
import io.github.mysqlexactlyonce.sink.config.Refusals;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.sink.config.SinkSummary;
import io.github.mysqlexactlyonce.target.ApplyMetrics;
import io.github.mysqlexactlyonce.target.ColumnHistory;
import io.github.mysqlexactlyonce.target.MySqlDestination;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.operators.ProcessingTimeService;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies its rows itself, one transaction a flush. A restart, or a COMMIT without a reply, may repeat some. Changes
 * that wait for others go back into its buffer, and into its checkpoints.
 */
@Internal
public final class DirectWriter<T> implements CommittingSinkWriter<T, Committable>, StatefulSinkWriter<T, WriterState> {
    private static final Logger LOG = LoggerFactory.getLogger(DirectWriter.class);

    private final SinkSpec spec;
    private final JobSettings job;

    private final TaskInfo task;
    private final Intakes intakes;
    private final Router<T> router;
    private final MySqlDestination destination;
    private final AtLeastOnceApplier applier = new AtLeastOnceApplier();
    private final Map<TableName, ColumnHistory> histories = new HashMap<>();
    private final ApplyMetrics metrics;
    private final ProcessingTimeService timers;
    private final long maxRows;
    private final long intervalMillis;

    /** After a restart the table may be ahead of the input, for about as long as a row may wait. */
    private final boolean isRestarted;

    private final long startNanos = System.nanoTime();
    private long flushedAtSecond;
    private long waitingRows;
    private long followedFingerprint;
    private boolean closed;

    public DirectWriter(
            SinkSpec spec,
            JobSettings job,
            Router.Factory<T> routing,
            WriterInitContext context,
            Collection<WriterState> restored)
            throws IOException {
        ColumnHistory known = restored.stream().findFirst().orElse(WriterState.MARKER).columns;
        this.spec = spec;
        this.job = job;

        this.task = context.getTaskInfo();
        this.intakes = new Intakes(spec, context, intake -> apply(intake, WaitLimits.NONE));
        this.router = routing.create(spec, intakes, known);
        if (!spec.hasManyTables()) {
            RowIntake only = router.intakeFor(spec.target().table()).orElseThrow();
            histories.put(only.table(), known.isEmpty() ? ColumnHistory.startingWith(only.binding()) : known);
        }
        this.metrics = new ApplyMetrics(context.metricGroup());
        this.destination = new MySqlDestination(
                spec.target(),
                1,
                table -> (session, update) -> {
                    ColumnHistory history = update.apply(historyOf(table));
                    histories.put(table, history);
                    return history;
                },
                metrics);

        this.isRestarted = !restored.isEmpty() || task.getAttemptNumber() > 0;
        this.timers = context.getProcessingTimeService();
        this.maxRows = spec.get(SinkOptions.BUFFER_FLUSH_MAX_ROWS) == 0
                ? Long.MAX_VALUE
                : spec.get(SinkOptions.BUFFER_FLUSH_MAX_ROWS);
        this.intervalMillis = spec.get(SinkOptions.BUFFER_FLUSH_INTERVAL).toMillis();
        context.metricGroup().setCurrentSendTimeGauge(metrics::lastCommitMillis);
        context.metricGroup().gauge("unappliedRows", () -> intakes.waiting().changes());
        context.metricGroup().gauge("unappliedBytes", () -> intakes.waiting().bytes());
        context.metricGroup().gauge("waitingRows", () -> waitingRows);
        if (task.getIndexOfThisSubtask() == 0) {
            LOG.info("{}", SinkSummary.of(spec, job));
        }
        takeUp(restored);
        if (intervalMillis > 0) {
            scheduleFlush();
        }
    }

    /** After rescaling, the later changes of their keys go to other writers, so the waiting ones must be applied now. */
    private void takeUp(Collection<WriterState> restored) throws IOException {
        boolean isRescaled = restored.stream().anyMatch(state -> state.writers != task.getNumberOfParallelSubtasks());
        for (Part part : WriterState.waitingIn(restored)) {
            Stage stage = Stage.of(Journal.NONE, part);
            Optional<RowIntake> intake = router.intakeFor(part.table());
            if (!isRescaled
                    && intake.isPresent()
                    && part.canMergeWith(intake.get().partOf(List.of()))) {
                stage.forEachChange(change -> intake.get().keep(change, stage.isSorted()));
            } else {
                destination.transact(transaction -> applier.apply(
                        transaction, part.table(), part.layout(), stage.open(0, true), true, WaitLimits.NONE));
            }
        }
    }

    @Override
    public void write(T record, Context context) throws IOException {
        router.route(record);
        // Each flush goes through the waiting rows again, so the more there are, the rarer it is.
        if (intakes.waiting().changes() - waitingRows >= Math.max(maxRows, waitingRows) || intakes.isFull()) {
            apply(limits(true));
        }
    }

    @Override
    public void flush(boolean endOfInput) throws IOException {
        apply(endOfInput ? WaitLimits.NONE : limits(job.splitsUpdates()));
    }

    @Override
    public Collection<Committable> prepareCommit() {
        return List.of();
    }

    @Override
    public List<WriterState> snapshotState(long checkpointId) throws IOException {
        List<Part> waiting = new ArrayList<>();
        for (RowIntake intake : intakes.holding()) {
            intake.drainTo((buffer, sorted, checkedAgainst) -> {
                Sealer sealer = new Sealer(null, 0, 1);
                sealer.copy(buffer, sorted, checkedAgainst);
                sealer.handOver()
                        .forEach(segment ->
                                waiting.add(intake.partOf(List.of(segment)).inOneLane()));
            });
        }
        return new WriterState(historyOf(spec.target().table()), task.getNumberOfParallelSubtasks(), waiting)
                .spreadFor(task);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if the callback throws.
    private void scheduleFlush() {
        timers.registerTimer(timers.getCurrentProcessingTime() + intervalMillis, time -> {
            if (!closed) {
                apply(limits(true));
                scheduleFlush();
            }
        });
    }

    private WaitLimits limits(boolean splitsUpdates) {
        Duration longest = spec.get(SinkOptions.MAX_ROW_WAIT);
        long second = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNanos);
        long elapsed = second - flushedAtSecond;
        flushedAtSecond = second;
        return WaitLimits.of(longest, splitsUpdates, false).after(elapsed, isRestarted && second < longest.toSeconds());
    }

    private void apply(WaitLimits limits) throws IOException {
        long start = System.nanoTime();
        for (RowIntake intake : intakes.holding()) {
            apply(intake, limits);
        }
        waitingRows = intakes.waiting().changes();
        metrics.committed(start);
        // The time that MySQL took is no time in which anything else could have arrived.
        flushedAtSecond = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNanos);
        if (intakes.isHalfFull()) {
            apply(WaitLimits.NONE);
        } else if (destination.fingerprint() != followedFingerprint) {
            followedFingerprint = destination.fingerprint();
            router.follow(followedFingerprint);
        }
    }

    private void apply(RowIntake intake, WaitLimits limits) throws IOException {
        List<Change> sortedWaiting = new ArrayList<>();
        List<Change> unsortedWaiting = new ArrayList<>();
        try {
            intake.drainTo((buffer, sorted, checkedAgainst) -> (sorted ? sortedWaiting : unsortedWaiting)
                    .addAll(apply(intake, buffer, sorted, checkedAgainst, limits)));
        } catch (IOException e) {
            throw Refusals.unlessNonRecoverable(e);
        }
        sortedWaiting.forEach(change -> intake.keep(change, true));
        unsortedWaiting.forEach(change -> intake.keep(change, false));
    }

    private ColumnHistory historyOf(TableName table) {
        return histories.getOrDefault(table, ColumnHistory.EMPTY);
    }

    /** Empties the buffer, and returns the changes that wait. */
    private List<Change> apply(
            RowIntake intake, ChangeBuffer buffer, boolean sorted, long checkedAgainst, WaitLimits limits)
            throws IOException {
        if (buffer.count() == 0) {
            return List.of();
        }
        ChangeStream.Opener changes = sorted ? buffer.sorted(checkedAgainst) : buffer.inOrder(checkedAgainst);
        boolean hasRemovals = sorted && hasRemovals(changes.open());
        List<Change> waiting = destination.transact(transaction -> applier.apply(
                transaction,
                intake.table(),
                intake.binding().layout(),
                new KeyChangesReader(changes.open(), sorted, source -> 0, false),
                hasRemovals,
                limits));
        buffer.clear();
        return waiting;
    }

    private static boolean hasRemovals(ChangeStream changes) throws IOException {
        Change change = changes.next();
        while (change != null && !change.kind().isRemoval()) {
            change = changes.next();
        }
        return change != null;
    }

    @Override
    public void close() {
        closed = true;
        intakes.close();
        destination.close();
    }
}
