package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.KeyChangesReader;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Applies changes that are in memory, in one transaction and without a ledger. */
public final class AtLeastOnceApplier {
    private AtLeastOnceApplier() {}

    /** Returns the number of chains. */
    public static int apply(Transaction transaction, TableName table, RowLayout layout, KeyChangesReader reader)
            throws IOException {
        List<List<KeyChanges>> slices = new ArrayList<>();
        boolean hasDeletes = false;
        int chains = 0;
        while (reader.hasNext()) {
            List<KeyChanges> slice =
                    reader.nextSlice(CommitSettings.TRANSACTION_CHANGES, CommitSettings.TRANSACTION_BYTES);
            slices.add(slice);
            chains += slice.size();
            for (KeyChanges chain : slice) {
                hasDeletes |= chain.changes().stream()
                        .anyMatch(change -> change.kind().isRemoval());
            }
        }
        List<KeyChanges> deferred = new ArrayList<>();
        boolean defersNext = false;
        for (List<KeyChanges> slice : slices) {
            List<KeyChanges> ofSlice = Lane.apply(transaction, table, layout, slice, defersNext, hasDeletes);
            defersNext = Lane.defersNext(ofSlice);
            deferred.addAll(ofSlice);
        }
        if (!deferred.isEmpty()) {
            transaction.settle(
                    table,
                    layout,
                    visitor -> {
                        for (KeyChanges chain : deferred) {
                            visitor.visit(chain);
                        }
                    },
                    WaitingRows.NONE);
        }
        return chains;
    }
}
