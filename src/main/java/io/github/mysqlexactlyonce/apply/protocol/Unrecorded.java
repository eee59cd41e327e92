package io.github.mysqlexactlyonce.apply.protocol;

import io.github.mysqlexactlyonce.change.Chain;
import io.github.mysqlexactlyonce.change.ChainReader;
import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.RowLayout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Applies changes that are in memory, in one transaction and without a ledger. */
public final class Unrecorded {
    private Unrecorded() {}

    /** Returns the number of chains. */
    public static int apply(Transaction transaction, RowLayout layout, ChainReader reader) throws IOException {
        List<List<Chain>> slices = new ArrayList<>();
        boolean hasDeletes = false;
        int chains = 0;
        while (reader.hasNext()) {
            List<Chain> slice = reader.nextSlice(CommitSettings.TRANSACTION_CHANGES, CommitSettings.TRANSACTION_BYTES);
            slices.add(slice);
            chains += slice.size();
            for (Chain chain : slice) {
                hasDeletes |= chain.changes().stream().anyMatch(change -> change.kind() == Change.Kind.DELETE);
            }
        }
        List<Chain> putOff = new ArrayList<>();
        boolean putsOffNext = false;
        for (List<Chain> slice : slices) {
            List<Chain> ofSlice = Lane.apply(transaction, layout, slice, putsOffNext, hasDeletes);
            putsOffNext = Lane.putsOffNext(ofSlice);
            putOff.addAll(ofSlice);
        }
        if (!putOff.isEmpty()) {
            transaction.settle(layout, visitor -> {
                for (Chain chain : putOff) {
                    visitor.visit(chain);
                }
            });
        }
        return chains;
    }
}
