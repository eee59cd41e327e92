package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.journal.BatchId;
import io.github.mysqlexactlyonce.journal.Journal;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.ledger.Head;
import io.github.mysqlexactlyonce.ledger.Ledger;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.apache.flink.annotation.Internal;

/**
 * Deletes from one table's journal what the ledger proves to be unneeded, whichever job left it. Age alone proves
 * nothing: a stopped job may be restored after any time.
 */
@Internal
public final class Sweeper {
    private final Destination destination;
    private final Journal journal;
    private final String tableFolder;
    private final LongSupplier clock;

    public Sweeper(Destination destination, Journal journal, String tableFolder, LongSupplier clock) {
        this.destination = destination;
        this.journal = journal;
        this.tableFolder = tableFolder;
        this.clock = clock;
    }

    /** Call it only after a commit, which shows that the caller still owns its sink. */
    public void sweep() throws IOException {
        for (JournalFolder folder : JournalFolder.allIn(journal, tableFolder)) {
            JournalFolder.Listing listing = folder.list();
            Optional<String> sinkId = listing.sinkId();
            if (sinkId.isPresent()) {
                // Before the ledger is read: by a later time, a failover may have undone what it said.
                long now = clock.getAsLong();
                Optional<Head> head =
                        destination.transact(transaction -> Ledger.peekHead(transaction.slots(sinkId.get())));
                if (head.isPresent()) {
                    sweep(folder, listing, head.get(), now);
                }
            }
        }
    }

    private void sweep(JournalFolder folder, JournalFolder.Listing listing, Head head, long now) throws IOException {
        List<BatchId> batches = listing.batches();
        boolean hasNoWaitingRows = listing.deleteWaitingRows(step -> head.areWaitingRowsOld(step, now));
        boolean hasEnded =
                head.hasEnded(folder.run()) && head.inProgress().isEmpty() && head.isOld(head.applied(), now);
        boolean isAbandoned = isLeftBehind(folder, head) && batches.stream().allMatch(batch -> head.isOld(batch, now));
        if (hasNoWaitingRows && (hasEnded || isAbandoned)) {
            folder.deleteAll();
            return;
        }
        for (BatchId batch : batches) {
            if (head.ancestry().contains(batch) && head.isOld(batch, now)) {
                folder.delete(batch);
            }
        }
    }

    /** Whether the sink has gone on in another folder, so that what is not applied from this one never will be. */
    private static boolean isLeftBehind(JournalFolder folder, Head head) {
        return JournalFolder.at(folder.journal(), head.applied().folder())
                .filter(current -> current.run().equals(folder.run())
                        ? current.restoredCheckpoint() > folder.restoredCheckpoint()
                        : current.run().equals(head.owner().run()) && head.hasSuperseded(folder.run()))
                .isPresent();
    }
}
