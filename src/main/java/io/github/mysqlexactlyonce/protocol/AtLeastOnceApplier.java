package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.KeyChangesReader;
import io.github.mysqlexactlyonce.change.RowLayout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Applies changes that are in memory, in one transaction and without a ledger. */
public final class AtLeastOnceApplier {
    private AtLeastOnceApplier() {}

    /** Returns the number of chains. */
    public static int apply(Transaction transaction, RowLayout layout, KeyChangesReader reader) throws IOException {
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
        List<KeyChanges> putOff = new ArrayList<>();
        boolean putsOffNext = false;
        for (List<KeyChanges> slice : slices) {
            List<KeyChanges> ofSlice = Lane.apply(transaction, layout, slice, putsOffNext, hasDeletes);
            putsOffNext = Lane.putsOffNext(ofSlice);
            putOff.addAll(ofSlice);
        }
        if (!putOff.isEmpty()) {
            transaction.settle(layout, visitor -> {
                for (KeyChanges chain : putOff) {
                    visitor.visit(chain);
                }
            });
        }
        return chains;
    }
}
