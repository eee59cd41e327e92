package io.github.mysqlexactlyonce.sink.committer;

import io.github.mysqlexactlyonce.journal.BatchId;
import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.sink.config.Refusals;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.target.bookkeeping.LedgerReader;
import java.io.IOException;

/** What must hold before a job goes on from a stored state. */
final class RestoreChecks {
    private RestoreChecks() {}

    static void requireUsable(SinkState state, SinkSpec spec) throws IOException {
        if (!state.table().isEmpty() && !spec.tableNames().contains(state.table())) {
            throw Refusals.nonRecoverable(String.format(
                    "The state that was restored into the sink for %s belongs to %s. Nothing was written. If the job's INSERTs were"
                            + " reordered, put them back. If the table was renamed or moved, add %2$s to 'sink.previous-table-names'.",
                    spec.target().table(), state.table()));
        }
        if (spec.isExactlyOnce()) {
            spec.preflight().requireKnownColumns(state.sinkId());
        } else if (!state.batch().equals(BatchId.ROOT) && !isApplied(state, spec)) {
            throw Refusals.nonRecoverable(String.format(
                    "The restored state holds rows that %s lacks, and writing at least once would not apply them. Nothing is lost. Restore it"
                            + " with 'sink.delivery-guarantee' = 'exactly-once', stop the job with a savepoint, and switch then.",
                    spec.target().table()));
        }
    }

    private static boolean isApplied(SinkState state, SinkSpec spec) throws IOException {
        try (LedgerReader ledger = spec.ledgerReader()) {
            return ledger.head(state.sinkId())
                    .filter(head -> head.ancestry().contains(state.batch()) && head.waitingRows() == 0)
                    .isPresent();
        }
    }
}
