package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.journal.BatchId;
import io.github.mysqlexactlyonce.journal.Committable;
import io.github.mysqlexactlyonce.journal.JournalException;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Manifest;
import io.github.mysqlexactlyonce.journal.Segment;
import io.github.mysqlexactlyonce.ledger.Head;
import io.github.mysqlexactlyonce.ledger.RefusalException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the next batch on the way from what the ledger says to what a committable asks for. */
final class NextBatchFinder {
    private static final Logger LOG = LoggerFactory.getLogger(NextBatchFinder.class);

    private final Committable target;
    private final CommitSettings settings;
    /** Of the ancestors seen so far, so that replaying a gap reads each manifest twice at most. */
    private final Map<BatchId, BatchId> parents = new HashMap<>();

    private @Nullable Manifest loaded;

    NextBatchFinder(Committable target, CommitSettings settings) {
        this.target = target;
        this.settings = settings;
        this.loaded = target.manifest().orElse(null);
    }

    /** Empty when there is nothing left to do. The batch may be one that requires going back to its parent. */
    Optional<Manifest> next(Head head) throws IOException {
        if (isApplied(target.batch(), head)) {
            return Optional.empty();
        }
        if (!settings.checkpointed && head.hasEnded(head.owner().run())) {
            // A re-run writer may have made other segments of the same input. Only the batch that was begun counts.
            Optional<BatchId> begun = head.inProgress();
            return begun.isPresent() ? Optional.of(require(begun.get(), head)) : Optional.empty();
        }
        BatchId first = target.batch();
        for (BatchId parent = parentOf(first, head); !isApplied(parent, head); parent = parentOf(first, head)) {
            first = parent;
        }
        Manifest batch = require(first, head);
        if (!batch.parent().equals(head.last())
                || !head.inProgress().orElse(first).equals(first)) {
            requireSegmentsBackTo(batch.parent(), head);
            permitReplay(head, batch);
        }
        return Optional.of(batch);
    }

    private static boolean isApplied(BatchId batch, Head head) throws IOException {
        return head.ancestry().contains(batch)
                || (head.ancestry().predates(batch)
                        && JournalFolder.load(batch).isEmpty()
                        && !batch.folder().isEmpty());
    }

    /** Going back makes the ledger forget the later batches, so a job that cannot go on must not start to. */
    private void requireSegmentsBackTo(BatchId ancestor, Head head) throws IOException {
        for (BatchId batch = target.batch(); !batch.equals(ancestor); batch = parentOf(batch, head)) {
            Optional<String> file = Segment.firstUnreadable(require(batch, head).segments());
            if (file.isPresent()) {
                throw new RefusalException(String.format(
                        "The job was restored from a state that the sink has since left behind, and whose file %s is"
                                + " no longer in the journal ('sink.journal.retention'). Nothing was written. Restore"
                                + " the latest checkpoint or savepoint.",
                        file.get()));
            }
        }
    }

    private void permitReplay(Head head, Manifest batch) throws RefusalException {
        String situation = String.format(
                "The job was restored from a state at batch %d, but MySQL has since received batch %d, so the job will produce rows that the table already has.",
                batch.parent().sequence(), head.inProgress().orElse(head.last()).sequence());
        if (head.appends() && !settings.allowReplay) {
            throw new RefusalException(
                    situation + " They have no key, or one that MySQL assigns, so they would be duplicated."
                            + " Nothing was written. Restore the latest checkpoint or savepoint, or set 'sink.allow-replay' = 'true'.");
        }
        LOG.warn(
                "{} {}",
                situation,
                head.appends()
                        ? "They are added again, as 'sink.allow-replay' permits."
                        : "They overwrite it, and it converges.");
    }

    private BatchId parentOf(BatchId batch, Head head) throws IOException {
        BatchId parent = parents.get(batch);
        if (parent == null) {
            parent = require(batch, head).parent();
            parents.put(batch, parent);
        }
        return parent;
    }

    private Manifest require(BatchId batch, Head head) throws IOException {
        Manifest manifest = loaded;
        if (manifest == null || !manifest.id().equals(batch)) {
            Optional<Manifest> carried =
                    target.manifest().filter(own -> own.id().equals(batch));
            manifest = (carried.isPresent() ? carried : JournalFolder.load(batch)).orElseThrow(() -> gap(batch, head));
            loaded = manifest;
        }
        return manifest;
    }

    private static JournalException gap(BatchId missing, Head head) {
        String why = missing.folder().isEmpty()
                ? "the job had no journal ('sink.journal.dir')"
                : "it is no longer in " + missing.folder() + " ('sink.journal.retention')";
        return new JournalException(
                String.format(
                        "MySQL's ledger ends at batch %d, as after a failover to a replica that was behind. The rows up to batch"
                                + " %d are missing from the table and cannot be replayed, because %s. Bring back the server that"
                                + " has them, or restore a savepoint from before batch %d.",
                        head.last().sequence(),
                        missing.sequence(),
                        why,
                        head.last().sequence() + 1),
                null);
    }
}
