package io.github.mysqlexactlyonce.protocol;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.journal.BatchId;
import io.github.mysqlexactlyonce.journal.Journal;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Manifest;
import io.github.mysqlexactlyonce.journal.Manifest.Flag;
import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.journal.Stage;
import io.github.mysqlexactlyonce.journal.Step;
import io.github.mysqlexactlyonce.ledger.Head;
import io.github.mysqlexactlyonce.ledger.Ledger;
import io.github.mysqlexactlyonce.ledger.Owner;
import io.github.mysqlexactlyonce.ledger.WaitingPart;
import io.github.mysqlexactlyonce.ledger.WaitingRowsWriter;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Brings the table up to a sink's state. A normal commit, a restore, a retry after a lost reply, the repair of a
 * replica that missed commits and the finishing of a dead job's batches are all this one loop: lock the ledger, and do
 * what it says is left.
 *
 * <p>It assumes only that a server which has a transaction also has all that were committed before it there.
 */
@Internal
public final class CommitProtocol {
    private final Destination destination;
    private final Owner owner;
    private final CommitSettings settings;
    private final CommitResources resources;
    private final @Nullable DeadJobs deadJobs;
    private final boolean isGuest;

    public CommitProtocol(Destination destination, Owner owner, CommitSettings settings, CommitResources resources) {
        this(destination, owner, settings, resources, null, false);
    }

    private CommitProtocol(
            Destination destination,
            Owner owner,
            CommitSettings settings,
            CommitResources resources,
            @Nullable DeadJobs deadJobs,
            boolean isGuest) {
        this.deadJobs = deadJobs;
        this.destination = destination;
        this.owner = owner;
        this.settings = settings;
        this.resources = resources;
        this.isGuest = isGuest;
    }

    /**
     * Works for another sink, in the name of its ledger's owner. A guest takes nothing from anyone: it never goes back
     * to an earlier batch, and it stops as soon as the ledger has a new owner.
     */
    public CommitProtocol asGuestOf(Owner host, Destination theirs, @Nullable JournalFolder theirFolder) {
        return new CommitProtocol(theirs, host, settings, resources.in(theirFolder), null, true);
    }

    /** A protocol that applies nothing of its own while these jobs have rows left. */
    public CommitProtocol after(DeadJobs earlierJobs) {
        return new CommitProtocol(destination, owner, settings, resources, earlierJobs, isGuest);
    }

    /** Takes the ledger, and returns the state's batches that MySQL lacks, the oldest first. */
    public List<PendingBatch> claim(SinkState state) throws IOException {
        return destination.transact(transaction -> {
            Ledger ledger = new Ledger(transaction.slots(state.sinkId()));
            Head head = claim(ledger, state);
            ledger.save(head);
            return new NextStepFinder(new Goal(state), settings, false).pending(head);
        });
    }

    /** Returns the ledger's head as it then is. Tells {@code onBatch} of each batch that it works on, at least once. */
    public Head commit(Goal goal, Consumer<BatchId> onBatch) throws IOException {
        NextStepFinder finder = new NextStepFinder(goal, settings, isGuest);
        while (true) {
            AtomicReference<StepRunner> tried = new AtomicReference<>();
            Round round;
            try {
                round = destination.transact(transaction -> advance(transaction, goal, finder, onBatch, tried::set));
            } catch (MySqlException failure) {
                StepRunner runner = tried.get();
                resources.throughput.shrinkOrThrow(
                        failure, runner == null ? 0 : runner.divisibleChanges(), goal.state.table());
                continue;
            }
            if (round.isLast) {
                return round.head;
            }
            if (round.waitsForDeadJobs) {
                requireNonNull(deadJobs).finish(this, goal);
            } else if (round.change != null) {
                make(round.change, round.head, goal.state.sinkId());
            } else if (!round.shares.isEmpty()) {
                resources.lanes.runAll(
                        round.shares.stream()
                                .<LaneRunner.Task>map(
                                        share -> stop -> share.run(destination, goal.state.sinkId(), stop))
                                .collect(toList()),
                        round.shares.stream()
                                .mapToLong(LaneRunner.Share::heapBytes)
                                .max()
                                .orElseThrow());
            }
        }
    }

    /** Does nothing unless the ledger still stands at this stage under this owner, so a zombie cannot repeat it later. */
    private void make(Stage stage, Head at, String sinkId) throws IOException {

        destination.change(
                stage.table(),
                stage.change().orElseThrow(),
                transaction -> headIfDue(new Ledger(transaction.slots(sinkId)), stage, at)
                        .isPresent(),
                transaction -> {
                    Ledger ledger = new Ledger(transaction.slots(sinkId));
                    Optional<Head> head = headIfDue(ledger, stage, at);
                    if (head.isPresent()) {
                        head.get().endStage(true);
                        ledger.save(head.get());
                    }
                    return head;
                });
    }

    /** After a failover, this server may be at the same stage and still have rows that wait before it. */
    private Optional<Head> headIfDue(Ledger ledger, Stage stage, Head at) throws IOException {
        boolean followsRows = ledger.waiting().stream().anyMatch(waiting -> stage.follows(waiting.part()));
        return ledger.head()
                .filter(head -> isOwn(head)
                        && !followsRows
                        && head.inProgress().isPresent()
                        && head.stageName().equals(at.stageName()));
    }

    private Round advance(
            Transaction transaction,
            Goal goal,
            NextStepFinder finder,
            Consumer<BatchId> onBatch,
            Consumer<StepRunner> onRunner)
            throws IOException {
        Ledger ledger = new Ledger(transaction.slots(goal.state.sinkId()));
        Head head = claim(ledger, goal.state);
        if (deadJobs != null && deadJobs.haveRowsLeft(transaction)) {
            ledger.save(head);
            return new Round(head, List.of(), null, false, true);
        }
        Optional<Step> next = isOwn(head) ? finder.next(head) : Optional.empty();
        List<LaneRunner.Share> shares = List.of();
        Stage change = null;
        if (next.isPresent()) {
            Step step = next.get();
            step.batches().forEach(batch -> onBatch.accept(batch.id()));
            if (!head.isUnderWay(step)) {
                begin(transaction, ledger, head, step, goal);
            }
            StepRunner runner =
                    new StepRunner(transaction, ledger, head, step, goal, resources.throughput, resources.folder);
            onRunner.accept(runner);
            if (runner.runStages()) {
                ledger.clearStep();
                head.finish(step, runner.clock(), resources.clock.getAsLong(), settings.retention);
            }
            shares = runner.sharesToRun();
            change = runner.changeToMake();
        }
        boolean isLast =
                next.isEmpty() || (head.inProgress().isEmpty() && head.applied().equals(goal.state.batch()));
        if (isLast && !isGuest) {
            head.reach(goal.checkpoint);
        }
        ledger.save(head);
        return new Round(head, shares, change, isLast, false);
    }

    private Head claim(Ledger ledger, SinkState state) throws IOException {
        Optional<Head> found = ledger.head();
        if (found.isEmpty()) {
            BatchId start = state.manifest(state.batch()).map(Manifest::parent).orElse(state.batch());
            if (!start.equals(BatchId.ROOT)) {
                throw new IOException(String.format(
                        "The ledger has no entry for the sink %s, although the job has written %d batches before, so there is no"
                                + " telling which rows MySQL has. Check that 'url' and 'sink.ledger-table' are as they were, and"
                                + " that the ledger's rows were not deleted; or start the job without state.",
                        state.sinkId(), start.sequence()));
            }
            return new Head(owner);
        }
        Head head = found.get();
        if (!isOwn(head) && !isGuest) {
            head.claim(owner);
            ledger.handLanesTo(owner);
        }
        return head;
    }

    private boolean isOwn(Head head) {
        return head.owner().token().equals(owner.token());
    }

    private void begin(Transaction transaction, Ledger ledger, Head head, Step step, Goal goal) throws IOException {
        if (!settings.checkpointed && step.last().isPresent()) {
            // With checkpoints the sequencer has checked. Here it cannot: a retry may find them applied and gone.
            new Journal(goal.state.journalRoots())
                    .requireReadable(step.last().get().segments());
        }
        head.begin(step);
        ledger.clearStep();
        if (step.is(Flag.OVERWRITE)) {
            transaction.clearTable();
        }
    }

    /**
     * Moves a dead job's waiting rows to this sink, whose own changes then follow or replace them. Returns false if that
     * cannot be done now, since this sink is in the middle of a step or has waiting rows of its own.
     */
    boolean inheritWaitingRows(SinkState own, SinkState dead, Owner deadOwner) throws IOException {
        return destination.transact(transaction -> {
            Ledger ledger = new Ledger(transaction.slots(own.sinkId()));

            Head head = claim(ledger, own);
            Ledger theirLedger = new Ledger(transaction.slots(dead.sinkId()));
            Head theirs = theirLedger.head().orElse(null);
            // After a failover their batches may be undone again, which the caller finds out next.
            if (theirs == null
                    || !theirs.ancestry().contains(dead.batch())
                    || theirs.waitingRows() == 0
                    || theirs.inProgress().isPresent()
                    || !theirs.owner().token().equals(deadOwner.token())) {
                ledger.save(head);
                return true;
            }
            if (!isOwn(head) || head.waitingRows() > 0 || head.inProgress().isPresent()) {
                ledger.save(head);
                return false;
            }
            Journal journal = new Journal(dead.journalRoots());
            List<WaitingPart> copies = new ArrayList<>();
            for (WaitingPart waiting : theirLedger.waiting()) {
                Stage stage = Stage.of(journal, waiting.part());
                WaitingRowsWriter copy = new WaitingRowsWriter(stage, resources.folder, head.step());
                stage.forEachChange(copy::add);
                copy.finish(own.clock()).ifPresent(copies::add);
            }
            setWaitingRows(ledger, head, copies, own.clock());
            setWaitingRows(theirLedger, theirs, List.of(), theirs.clock());
            return true;
        });
    }

    /** It counts as a step, since the steps say when files of waiting rows may go. */
    private void setWaitingRows(Ledger ledger, Head head, List<WaitingPart> parts, long sinkClock) throws IOException {
        Step step = new Step(Journal.NONE, head.applied(), List.of());
        head.begin(step);
        ledger.setWaiting(head, parts);
        head.finish(step, sinkClock, resources.clock.getAsLong(), settings.retention);
        ledger.save(head);
    }

    private static final class Round {
        final Head head;
        final List<LaneRunner.Share> shares;
        final @Nullable Stage change;
        final boolean isLast;
        final boolean waitsForDeadJobs;

        Round(
                Head head,
                List<LaneRunner.Share> shares,
                @Nullable Stage change,
                boolean isLast,
                boolean waitsForDeadJobs) {
            this.waitsForDeadJobs = waitsForDeadJobs;
            this.head = head;
            this.shares = shares;
            this.change = change;
            this.isLast = isLast;
        }
    }
}
