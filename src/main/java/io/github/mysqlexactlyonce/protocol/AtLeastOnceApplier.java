package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.KeyChangesReader;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** Applies changes that are in memory, in one transaction and without a ledger. */
@Internal
public final class AtLeastOnceApplier {
    private final Throughput throughput = new Throughput();

    /** Returns the changes that wait. */
    public List<Change> apply(
            Transaction transaction,
            TableName table,
            RowLayout layout,
            KeyChangesReader reader,
            boolean hasRemovals,
            WaitLimits limits)
            throws IOException {
        StageApplier applier = new StageApplier(table, layout, hasRemovals, false, limits, throughput);
        List<KeyChanges> deferred = new ArrayList<>();
        boolean defersNext = false;
        while (reader.hasNext()) {
            List<KeyChanges> ofSlice =
                    applier.apply(transaction, reader.nextSlice(throughput.keys(), Throughput.MOST_BYTES), defersNext);
            defersNext = StageApplier.defersNext(ofSlice);
            deferred.addAll(ofSlice);
        }
        List<Change> waiting = new ArrayList<>();
        applier.settle(transaction, KeyChanges.Source.of(deferred), waiting::add);
        return waiting;
    }
}
