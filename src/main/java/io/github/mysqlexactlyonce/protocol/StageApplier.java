package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.journal.Stage;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.util.function.ThrowingConsumer;

/** Applies one table's changes: first in slices, and then together those that a slice had to defer. */
final class StageApplier {
    private final TableName table;
    private final RowLayout layout;
    private final boolean hasRemovals;
    private final boolean changesKey;
    final WaitLimits limits;
    final Throughput throughput;

    StageApplier(
            TableName table,
            RowLayout layout,
            boolean hasRemovals,
            boolean changesKey,
            WaitLimits limits,
            Throughput throughput) {
        this.changesKey = changesKey;
        this.table = table;
        this.layout = layout;
        this.hasRemovals = hasRemovals;
        this.limits = limits;
        this.throughput = throughput;
    }

    StageApplier(Stage stage, WaitLimits limits, Throughput throughput) {
        this(stage.table(), stage.layout(), stage.hasRemovals(), stage.changesKey(), limits, throughput);
    }

    /** Returns the keys that are deferred, in order. {@code defersFirst} if the first continues one that was. */
    List<KeyChanges> apply(Transaction transaction, List<KeyChanges> slice, boolean defersFirst) throws IOException {
        List<KeyChanges> deferred = new ArrayList<>();
        List<KeyChanges> tried = new ArrayList<>(slice.size());
        for (KeyChanges key : slice) {
            ((defersFirst && key == slice.get(0)) || limits.holdsBack(key) ? deferred : tried).add(key);
        }
        if (changesKey
                && tried.size() == 2
                && transaction.changeKey(
                        table,
                        layout,
                        tried.get(0).changes().get(0),
                        tried.get(1).changes().get(0))) {
            // The old key may still find the row, if only its letter case has changed.
            tried.remove(0);
        }
        deferred.addAll(throughput.timed(slice.size(), () -> transaction.apply(table, layout, tried, hasRemovals)));
        deferred.sort(Comparator.comparingLong(KeyChanges::ordinal));
        return deferred;
    }

    /** Whether the changes after a slice continue a key that was deferred. */
    static boolean defersNext(List<KeyChanges> deferred) {
        return !deferred.isEmpty() && deferred.get(deferred.size() - 1).isCut();
    }

    /** Applies the deferred changes, or fails, but for those that go to {@code waiting}. */
    void settle(Transaction transaction, KeyChanges.Source deferred, ThrowingConsumer<Change, IOException> waiting)
            throws IOException {
        ThrowingConsumer<KeyChanges, IOException> keep = key -> {
            for (Change change : key.changes()) {
                waiting.accept(limits.aged(change));
            }
        };
        AtomicBoolean hasOthers = new AtomicBoolean();
        visit(deferred, keep, key -> hasOthers.set(true));
        if (hasOthers.get()) {
            WaitingRows waitingRows = new WaitingRows() {
                @Override
                public boolean keep(KeyChanges key, Cause cause) throws IOException {
                    boolean waits = limits.mayWait(key, cause);
                    if (waits) {
                        keep.accept(key);
                    }
                    return waits;
                }

                @Override
                public boolean childrenComeNext() {
                    return limits.holdsDeletes();
                }
            };
            throughput.settling(mostKeys -> transaction.settle(
                    table, layout, visitor -> visit(deferred, key -> {}, visitor), waitingRows, mostKeys));
        }
    }

    private void visit(
            KeyChanges.Source deferred,
            ThrowingConsumer<KeyChanges, IOException> held,
            ThrowingConsumer<KeyChanges, IOException> others)
            throws IOException {
        AtomicBoolean continuesCutKey = new AtomicBoolean();
        deferred.forEach(
                key -> (!continuesCutKey.getAndSet(key.isCut()) && limits.holdsBack(key) ? held : others).accept(key));
    }
}
