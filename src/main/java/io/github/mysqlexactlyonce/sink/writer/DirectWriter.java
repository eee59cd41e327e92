package io.github.mysqlexactlyonce.sink.writer;

import io.github.mysqlexactlyonce.change.ChangeBuffer;
import io.github.mysqlexactlyonce.change.ChangeStream;
import io.github.mysqlexactlyonce.change.KeyChangesReader;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.protocol.AtLeastOnceApplier;
import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.sink.committer.CommitMetrics;
import io.github.mysqlexactlyonce.sink.config.Refusals;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.target.ColumnHistory;
import io.github.mysqlexactlyonce.target.MySqlDestination;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.api.common.operators.ProcessingTimeService;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.table.data.RowData;

/** Applies its rows itself, one transaction a flush. A restart, or a COMMIT without a reply, may repeat some. */
public final class DirectWriter<T> implements StatefulSinkWriter<T, ColumnHistory> {
    private final TableName table;
    private final RowLayout layout;
    private final Function<T, RowData> mapper;
    private final RowIntake intake;
    private final MySqlDestination destination;
    private final CommitMetrics metrics;
    private final ProcessingTimeService timers;
    private final int stateCopies;
    private final long maxRows;
    private final long intervalMillis;

    private ColumnHistory history;

    private boolean closed;

    public DirectWriter(
            SinkSpec spec, Function<T, RowData> mapper, WriterInitContext context, Optional<ColumnHistory> restored)
            throws IOException {
        this.table = spec.target().table();
        this.layout = spec.layout();
        this.mapper = mapper;
        this.intake = new RowIntake(spec, context, restored.orElse(ColumnHistory.EMPTY));
        this.history = restored.filter(known -> !known.isEmpty())
                .orElseGet(() -> ColumnHistory.startingWith(intake.binding()));
        this.metrics = new CommitMetrics(context.metricGroup());
        this.destination = new MySqlDestination(
                spec.target(),
                1,
                (session, update) -> {
                    history = update.apply(history);
                    return history;
                },
                metrics.stats());
        this.stateCopies = HistoryState.copies(context.getTaskInfo());
        this.timers = context.getProcessingTimeService();
        this.maxRows = spec.get(SinkOptions.BUFFER_FLUSH_MAX_ROWS) == 0
                ? Long.MAX_VALUE
                : spec.get(SinkOptions.BUFFER_FLUSH_MAX_ROWS);
        this.intervalMillis = spec.get(SinkOptions.BUFFER_FLUSH_INTERVAL).toMillis();
        context.metricGroup().setCurrentSendTimeGauge(metrics::lastDurationMillis);
        context.metricGroup().gauge("unappliedRows", () -> intake.waiting().changes());
        context.metricGroup().gauge("unappliedBytes", () -> intake.waiting().bytes());
        if (intervalMillis > 0) {
            scheduleFlush();
        }
    }

    @Override
    public void write(T record, Context context) throws IOException {
        intake.add(mapper.apply(record));
        if (intake.waiting().changes() >= maxRows || intake.isFull()) {
            apply();
        }
    }

    @Override
    public void flush(boolean endOfInput) throws IOException {
        intake.retractions().releaseAll();
        apply();
    }

    @Override
    public List<ColumnHistory> snapshotState(long checkpointId) {
        return Collections.nCopies(stateCopies, history);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if the callback throws.
    private void scheduleFlush() {
        timers.registerTimer(timers.getCurrentProcessingTime() + intervalMillis, time -> {
            if (!closed) {
                intake.retractions().releaseThoseHeldSinceLastCall();
                apply();
                scheduleFlush();
            }
        });
    }

    private void apply() throws IOException {
        long start = System.nanoTime();
        try {
            intake.drainTo(this::apply);
        } catch (IOException e) {
            throw Refusals.unlessNonRecoverable(e);
        }
        metrics.committed(start);
        intake.follow(destination.fingerprint());
    }

    private void apply(ChangeBuffer buffer, boolean sorted, long checkedAgainst) throws IOException {
        if (buffer.count() == 0) {
            return;
        }
        ChangeStream.Opener changes = sorted ? buffer.sorted(checkedAgainst) : buffer.inOrder(checkedAgainst);
        destination.transact(transaction -> AtLeastOnceApplier.apply(
                transaction, table, layout, new KeyChangesReader(changes.open(), sorted, source -> 0)));
        buffer.clear();
    }

    @Override
    public void close() {
        closed = true;
        intake.close();
        destination.close();
    }
}
