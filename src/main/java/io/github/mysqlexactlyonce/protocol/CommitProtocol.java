package io.github.mysqlexactlyonce.protocol;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.journal.BatchId;
import io.github.mysqlexactlyonce.journal.Journal;
import io.github.mysqlexactlyonce.journal.Manifest;
import io.github.mysqlexactlyonce.journal.Manifest.Flag;
import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.journal.Stage;
import io.github.mysqlexactlyonce.journal.Step;
import io.github.mysqlexactlyonce.journal.Volume;
import io.github.mysqlexactlyonce.ledger.Head;
import io.github.mysqlexactlyonce.ledger.LanePosition;
import io.github.mysqlexactlyonce.ledger.Ledger;
import io.github.mysqlexactlyonce.ledger.Owner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Brings the table up to a sink's state. A normal commit, a restore, a retry after a lost reply and the repair of a
 * replica that missed commits are all this one loop: lock the ledger, and do what it says is left.
 *
 * <p>It assumes only that a server which has a transaction also has all that were committed before it there.
 */
public final class CommitProtocol {
    /** Runs a stage's lanes. */
    public interface LaneRunner {
        /** One lane's work, which should end soon after {@code stop} turns true. */
        interface Task {
            void run(BooleanSupplier stop) throws IOException;
        }

        /** Returns, or throws a task's failure, only once none of them is running. */
        void runAll(List<Task> tasks) throws IOException;
    }

    /** Below this part of a full transaction, more connections cost more than they save. */
    private static final int SMALL_BATCH_DIVISOR = 8;

    private final Destination destination;
    private final Owner owner;
    private final CommitSettings settings;
    private final LaneRunner laneRunner;
    private final LongSupplier clock;

    public CommitProtocol(
            Destination destination, Owner owner, CommitSettings settings, LaneRunner laneRunner, LongSupplier clock) {
        this.destination = destination;
        this.owner = owner;
        this.settings = settings;
        this.laneRunner = laneRunner;
        this.clock = clock;
    }

    /** Returns the batches that it worked on, in order: none if all were applied, several if it was behind. */
    public Set<BatchId> commit(SinkState target) throws IOException {
        NextStepFinder finder = new NextStepFinder(target, settings);
        Set<BatchId> workedOn = new LinkedHashSet<>();
        while (true) {
            Optional<List<Lane>> lanes =
                    destination.transact(transaction -> advance(transaction, target, finder, workedOn));
            if (lanes.isEmpty()) {
                return workedOn;
            }
            laneRunner.runAll(lanes.get().stream()
                    .<LaneRunner.Task>map(lane -> stop -> lane.run(destination, target.sinkId(), stop))
                    .collect(toList()));
        }
    }

    /** Returns the lanes to run before the next call, or nothing once the target is reached. */
    private Optional<List<Lane>> advance(
            Transaction transaction, SinkState target, NextStepFinder finder, Set<BatchId> workedOn)
            throws IOException {
        Ledger ledger = new Ledger(transaction, target.sinkId());
        Head head = claim(ledger, target);
        Optional<Step> step = finder.next(head);
        List<Lane> lanes = List.of();
        if (step.isPresent()) {
            step.get().batches().forEach(batch -> workedOn.add(batch.id()));
            if (!head.isUnderWay(step.get())) {
                begin(transaction, ledger, head, step.get(), target);
            }
            lanes = runStages(transaction, ledger, head, step.get());
        }
        ledger.save(head);
        return step.isEmpty() || head.applied().equals(target.batch()) ? Optional.empty() : Optional.of(lanes);
    }

    private Head claim(Ledger ledger, SinkState target) throws IOException {
        Optional<Head> found = ledger.head();
        if (found.isEmpty()) {
            BatchId start =
                    target.manifest(target.batch()).map(Manifest::parent).orElse(target.batch());
            if (!start.equals(BatchId.ROOT)) {
                throw new IOException(String.format(
                        "The ledger has no entry for the sink %s, although the job has written %d batches before, so there is no"
                                + " telling which rows MySQL has. Check that 'url' and 'sink.ledger-table' are as they were, and"
                                + " that the ledger's rows were not deleted; or start the job without state.",
                        target.sinkId(), start.sequence()));
            }
            return new Head(owner);
        }
        Head head = found.get();
        if (!head.owner().token().equals(owner.token())) {
            head.claim(owner);
            ledger.handLanesTo(owner);
        }
        return head;
    }

    private void begin(Transaction transaction, Ledger ledger, Head head, Step step, SinkState target)
            throws IOException {
        if (!settings.checkpointed) {
            // With checkpoints the sequencer has checked. Here it cannot: a retry may find them applied and gone.
            new Journal(target.journalRoots()).requireReadable(step.last().segments());
        }
        head.begin(step);
        ledger.clearStage();
        if (step.last().is(Flag.OVERWRITE)) {
            transaction.clearTable();
        }
    }

    /** Takes a step as far as this transaction should. Returns the lanes that must run before it can go further. */
    private List<Lane> runStages(Transaction transaction, Ledger ledger, Head head, Step step) throws IOException {
        boolean isAtomic = step.last().is(Flag.ATOMIC);
        Volume applied = Volume.NONE;
        while (head.stage() < step.stages().size()) {
            Stage stage = step.stages().get(head.stage());
            List<Lane> lanes = unfinishedLanes(ledger, head, stage);
            if (!lanes.isEmpty() && !isAtomic) {
                applied = applied.plus(stage.volume());
                if (!isSmall(applied)) {
                    return isSmall(stage.volume()) ? List.of() : lanes;
                }
            }
            for (Lane lane : lanes) {
                lane.runWithin(transaction, ledger);
            }
            if (!ledger.deferred().isEmpty()) {
                if (!lanes.isEmpty() && !isAtomic) {
                    // Another sink may be waiting for these rows, while the rest wait for its rows.
                    return List.of();
                }
                transaction.settle(
                        stage.table(),
                        stage.layout(),
                        DeferredChanges.source(stage, ledger.deferred()),
                        WaitingRows.NONE);
            }
            ledger.clearStage();
            head.nextStage();
        }
        head.finish(step, clock.getAsLong(), settings.retention);
        return List.of();
    }

    /** Asks this server's ledger: after a failover, lanes may have written to different servers. */
    private List<Lane> unfinishedLanes(Ledger ledger, Head head, Stage stage) throws IOException {
        List<Lane> lanes = new ArrayList<>();
        for (int number = 0; number < stage.lanes(); number++) {
            LanePosition position = ledger.lane(number, head);
            if (!position.isDone()) {
                lanes.add(new Lane(stage, number, position, settings.transactionChanges));
            }
        }
        return lanes;
    }

    private boolean isSmall(Volume volume) {
        return volume.changes() * SMALL_BATCH_DIVISOR <= settings.transactionChanges
                && volume.bytes() * SMALL_BATCH_DIVISOR <= CommitSettings.TRANSACTION_BYTES;
    }
}
