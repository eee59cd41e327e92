package io.github.mysqlexactlyonce.sink.committer;

import io.github.mysqlexactlyonce.journal.Journal;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.ledger.Head;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.protocol.CommitProtocol;
import io.github.mysqlexactlyonce.protocol.Goal;
import io.github.mysqlexactlyonce.protocol.WaitLimits;
import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.sink.config.JobSettings;
import io.github.mysqlexactlyonce.sink.config.Sibling;
import io.github.mysqlexactlyonce.target.ApplyMetrics;
import io.github.mysqlexactlyonce.target.MySqlDestination;
import io.github.mysqlexactlyonce.target.bookkeeping.LedgerReader;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A sink of the same job whose table a chain of foreign keys ties to this one's, as the ledger shows it. */
final class RelatedSink implements AutoCloseable {
    /** A sink that stands idle for this long behind a complete checkpoint will not catch up by being waited for. */
    private static final long NANOS_OF_PATIENCE = TimeUnit.SECONDS.toNanos(30);

    private final Sibling sibling;
    private final String run;
    private final LedgerReader ledger;
    private @Nullable String sinkId;
    private @Nullable MySqlDestination destination;
    private @Nullable Head head;

    private long behindAt = -1;
    private long behindSince;
    private long changesAtLastLook;
    private long retriedAt = System.nanoTime();

    RelatedSink(Sibling sibling, String run) {
        this.sibling = sibling;
        this.run = run;
        this.ledger = sibling.spec.ledgerReader();
    }

    TableName table() {
        return sibling.spec.target().table();
    }

    /** Reads its head again. A sink that had ended before a savepoint is still owned by one of {@code earlierRuns}. */
    void look(List<String> earlierRuns) throws IOException {
        if (sinkId == null) {
            sinkId = ledger.sinksOwnedBy(run).stream().findFirst().orElse(null);
        }
        for (int i = earlierRuns.size() - 1; sinkId == null && i >= 0; i--) {
            sinkId = ledger.sinksOwnedBy(JobSettings.jobOf(earlierRuns.get(i))).stream()
                    .findFirst()
                    .orElse(null);
        }
        head = sinkId == null ? null : ledger.head(sinkId).orElse(null);
    }

    /** Whether its input has ended and all its batches are applied, but for rows that wait. */
    boolean hasEnded() {
        return head != null
                && head.hasEnded(head.owner().run())
                && head.inProgress().orElse(head.applied()).equals(head.applied());
    }

    /** Up to which checkpoint it need not be waited for. */
    long checkpoint(long wanted) {
        long reached =
                hasEnded() ? Head.UNRELATED : head != null && head.owner().run().equals(run) ? head.checkpoint() : 0;
        if (reached >= wanted
                || reached != behindAt
                || (head != null && head.inProgress().isPresent())) {
            behindAt = reached >= wanted ? -1 : reached;
            behindSince = System.nanoTime();
        }
        return System.nanoTime() - behindSince > NANOS_OF_PATIENCE ? Head.UNRELATED : reached;
    }

    /** How many changes it has applied since the last call. */
    long takeNewChanges() {
        long before = changesAtLastLook;
        changesAtLastLook = head == null ? 0 : head.appliedChanges();
        return changesAtLastLook - before;
    }

    /**
     * Tries the rows that it left waiting when its input ended, since its task is gone. Returns how many still wait.
     *
     * @param isLastTry whether those that do not fit now are bad rows
     */
    long retryWaitingRows(CommitProtocol protocol, ApplyMetrics metrics, boolean isLastTry) throws IOException {
        long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - retriedAt);
        retriedAt += TimeUnit.SECONDS.toNanos(seconds);
        if (!hasEnded() || head == null || sinkId == null || head.waitingRows() == 0) {
            return 0;
        }
        if (destination == null) {
            destination = MySqlDestination.withLedger(sibling.spec.target(), sinkId, 1, metrics);
        }
        SinkState state = new SinkState(
                sinkId,
                table().toString(),
                head.applied(),
                head.clock() + 1000 * seconds,
                sibling.journalRoots,
                List.of());
        WaitLimits limits =
                isLastTry ? WaitLimits.NONE : WaitLimits.of(sibling.spec.get(SinkOptions.MAX_ROW_WAIT), false, false);
        JournalFolder folder = JournalFolder.at(
                        new Journal(sibling.journalRoots), head.applied().folder())
                .orElse(null);
        head = protocol.asGuestOf(head.owner(), destination, folder)
                .commit(new Goal(state, limits, Head.UNRELATED, true), batch -> {});
        return head.waitingRows();
    }

    @Override
    public void close() {
        ledger.close();
        if (destination != null) {
            destination.close();
        }
    }
}
