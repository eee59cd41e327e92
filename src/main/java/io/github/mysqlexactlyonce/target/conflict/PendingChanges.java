package io.github.mysqlexactlyonce.target.conflict;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.protocol.KeyChangesSource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.apache.flink.util.function.FunctionWithException;

/** The put-off chains of a stage, numbered from 0. Only sets of those numbers are kept in memory. */
final class PendingChanges {
    private static final int GROUP_CHAINS = 500;
    private static final long GROUP_BYTES = 1 << 20;

    private final KeyChangesSource source;

    PendingChanges(KeyChangesSource source) {
        this.source = source;
    }

    /** Visits all chains. The pieces of one that was cut are joined, since nothing here keeps them in order. */
    void forEach(KeyChangesSource.Visitor visitor) throws IOException {
        List<Change> pieces = new ArrayList<>();
        AtomicInteger number = new AtomicInteger();
        source.forEach(chain -> {
            pieces.addAll(chain.changes());
            if (!chain.isCut()) {
                visitor.visit(new KeyChanges(number.getAndIncrement(), List.copyOf(pieces), false));
                pieces.clear();
            }
        });
    }

    /**
     * Gives the chosen chains to {@code action}, many at a time, and returns the numbers of those that it gives back.
     *
     * @param part what to take of each chain
     */
    BitSet pass(
            BitSet chosen,
            UnaryOperator<KeyChanges> part,
            FunctionWithException<List<KeyChanges>, List<KeyChanges>, IOException> action)
            throws IOException {
        BitSet givenBack = new BitSet();
        if (chosen.isEmpty()) {
            return givenBack;
        }
        List<KeyChanges> group = new ArrayList<>();
        AtomicLong bytes = new AtomicLong();
        forEach(chain -> {
            if (chosen.get((int) chain.ordinal())) {
                group.add(part.apply(chain));
                if (bytes.addAndGet(chain.size()) > GROUP_BYTES || group.size() == GROUP_CHAINS) {
                    action.apply(group).forEach(back -> givenBack.set((int) back.ordinal()));
                    group.clear();
                    bytes.set(0);
                }
            }
        });
        action.apply(group).forEach(back -> givenBack.set((int) back.ordinal()));
        return givenBack;
    }
}
