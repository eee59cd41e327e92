package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.journal.BatchId;
import io.github.mysqlexactlyonce.journal.Journal;
import io.github.mysqlexactlyonce.journal.JournalException;
import io.github.mysqlexactlyonce.journal.Manifest;
import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.journal.Step;
import io.github.mysqlexactlyonce.ledger.Head;
import io.github.mysqlexactlyonce.ledger.RefusalException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the next step on the way from what the ledger says to the state that is asked for. */
final class NextStepFinder {
    private static final Logger LOG = LoggerFactory.getLogger(NextStepFinder.class);

    private final SinkState target;
    private final Journal journal;
    private final CommitSettings settings;
    private final boolean mayGoBack;
    private final boolean retriesWaitingRows;

    /** The step that the ledger was at when the search began. Any step from there on tries the rows that wait. */
    private long firstStep;

    /** Of the ancestors seen so far, so that a long backlog is walked only once. */
    private final Map<BatchId, BatchId> parents = new HashMap<>();

    private @Nullable Manifest loaded;
    private @Nullable Step found;

    NextStepFinder(Goal goal, CommitSettings settings, boolean isGuest) {
        this.target = goal.state;
        this.mayGoBack = !isGuest;
        this.retriesWaitingRows = goal.retriesWaitingRows;
        this.journal = new Journal(target.journalRoots());
        this.settings = settings;
    }

    /** Empty when there is nothing left to do. The step may be one that requires going back to its parent. */
    Optional<Step> next(Head head) throws IOException {
        firstStep = firstStep == 0 ? head.step() : firstStep;
        if (head.hasBegunWith(head.applied())
                || (hasEnded(head) && head.inProgress().isPresent())) {
            return Optional.of(begunStep(head));
        }
        if (hasEnded(head) || isApplied(target.batch(), head)) {
            boolean retries = retriesWaitingRows
                    && head.step() <= firstStep
                    && head.waitingRows() > 0
                    && head.inProgress().isEmpty();
            return retries ? Optional.of(new Step(journal, head.applied(), List.of())) : Optional.empty();
        }
        List<BatchId> due = unappliedUpTo(target.batch(), head);
        if (head.hasBegunWith(due.get(0))) {
            // Even if it reaches past the target: starting over would repeat the rows that the two share.
            return Optional.of(begunStep(head));
        }
        List<Manifest> batches = new ArrayList<>(List.of(require(due.get(0), head)));
        if (head.isPast(batches.get(0).parent())) {
            if (!mayGoBack) {
                return Optional.empty();
            }
            requireSegments(due, head);
            permitReplay(head, batches.get(0));
        }
        for (BatchId next : due.subList(1, due.size())) {
            if (!Step.canTake(batches, require(next, head))) {
                break;
            }
            batches.add(require(next, head));
        }
        found = new Step(journal, batches.get(0).parent(), batches);
        return Optional.of(found);
    }

    List<PendingBatch> pending(Head head) throws IOException {
        List<PendingBatch> pending = new ArrayList<>();
        for (BatchId batch : unappliedUpTo(target.batch(), head)) {
            pending.add(new PendingBatch(require(batch, head)));
        }
        return pending;
    }

    /** Without checkpoints, a re-run writer may make other segments of the same input. Only the first ones count. */
    private boolean hasEnded(Head head) {
        return !settings.checkpointed && head.hasEnded(head.owner().run());
    }

    private Step begunStep(Head head) throws IOException {
        BatchId last = head.inProgress().orElseThrow();
        if (found == null || !head.isUnderWay(found)) {
            List<Manifest> batches = new ArrayList<>();
            for (BatchId batch : unappliedUpTo(last, head)) {
                batches.add(require(batch, head));
            }
            found = new Step(journal, head.applied(), batches);
        }
        return found;
    }

    /** The oldest first. */
    private List<BatchId> unappliedUpTo(BatchId last, Head head) throws IOException {
        List<BatchId> batches = new ArrayList<>();
        for (BatchId batch = last; !isApplied(batch, head); batch = parentOf(batch, head)) {
            batches.add(batch);
        }
        Collections.reverse(batches);
        return batches;
    }

    private boolean isApplied(BatchId batch, Head head) throws IOException {
        return head.ancestry().contains(batch) || (head.ancestry().predates(batch) && journal.hasSwept(batch));
    }

    /** Going back makes the ledger forget the later batches, so a job that cannot go on must not start to. */
    private void requireSegments(List<BatchId> batches, Head head) throws IOException {
        for (BatchId batch : batches) {
            Optional<?> file = journal.firstUnreadable(require(batch, head).segments());
            if (file.isPresent()) {
                throw leftBehind(file.get());
            }
        }
    }

    private void permitReplay(Head head, Manifest batch) throws RefusalException {
        String situation = String.format(
                "The job was restored from a state at batch %d, but MySQL has since received batch %d, so the job will produce rows that the table already has.",
                batch.parent().sequence(),
                head.inProgress().orElse(head.applied()).sequence());
        if (head.appends() && !settings.allowReplay) {
            throw new RefusalException(
                    situation + " They have no key, or one that MySQL assigns, so they would be duplicated."
                            + " Nothing was written. Restore the latest checkpoint or savepoint, or set 'sink.allow-replay' = 'true'.");
        }
        LOG.warn(
                "Writing {} again. {} {}",
                target.table(),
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
            Optional<Manifest> carried = target.manifest(batch);
            manifest = (carried.isPresent() ? carried : journal.load(batch)).orElseThrow(() -> gap(batch, head));
            loaded = manifest;
        }
        return manifest;
    }

    private static RefusalException leftBehind(Object missingFile) {
        return new RefusalException(
                "The job was restored from a state that the sink has since left behind, and whose file " + missingFile
                        + " is no longer in the journal ('sink.journal.retention'). Nothing was written. Restore the latest checkpoint or savepoint.");
    }

    private static IOException gap(BatchId missing, Head head) {
        if (!missing.folder().isEmpty() && missing.sequence() <= head.applied().sequence()) {
            return leftBehind(missing + ".manifest");
        }
        String why = missing.folder().isEmpty()
                ? "the job had no journal ('sink.journal.dir')"
                : "it is no longer in " + missing.folder() + " ('sink.journal.retention')";
        return new JournalException(
                String.format(
                        "MySQL's ledger ends at batch %d, as after a failover to a replica that was behind. The rows up to batch"
                                + " %d are missing from the table and cannot be replayed, because %s. Bring back the server that"
                                + " has them, or restore a savepoint from before batch %d.",
                        head.applied().sequence(),
                        missing.sequence(),
                        why,
                        head.applied().sequence() + 1),
                null);
    }
}
