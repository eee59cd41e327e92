package io.github.mysqlexactlyonce.protocol;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.journal.BatchId;
import io.github.mysqlexactlyonce.journal.Committable;
import io.github.mysqlexactlyonce.journal.Manifest;
import io.github.mysqlexactlyonce.journal.Manifest.Flag;
import io.github.mysqlexactlyonce.journal.Segment;
import io.github.mysqlexactlyonce.journal.Stage;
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
 * Brings the table up to a committable. A normal commit, a restore, a retry after a lost reply and the repair of a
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

    /** Returns the batches that it worked on, in order: none if all were applied, several if it closed a gap. */
    public Set<BatchId> commit(Committable target) throws IOException {
        NextBatchFinder route = new NextBatchFinder(target, settings);
        Set<BatchId> workedOn = new LinkedHashSet<>();
        while (true) {
            Step step = destination.transact(transaction -> step(transaction, target, route, workedOn));

            if (step.reachedTarget) {
                return workedOn;
            }
            laneRunner.runAll(step.lanes.stream()
                    .<LaneRunner.Task>map(lane -> stop -> lane.run(destination, target.sinkId(), stop))
                    .collect(toList()));
        }
    }

    private Step step(Transaction transaction, Committable target, NextBatchFinder route, Set<BatchId> workedOn)
            throws IOException {
        Ledger ledger = new Ledger(transaction, target.sinkId());
        Head head = claim(ledger, target);
        Optional<Manifest> next = route.next(head);
        Step step = new Step(true, List.of());
        if (next.isPresent()) {
            workedOn.add(next.get().id());
            List<Lane> lanes = advance(transaction, ledger, head, next.get());
            step = new Step(head.last().equals(target.batch()), lanes);
        }
        ledger.save(head);
        return step;
    }

    private Head claim(Ledger ledger, Committable target) throws IOException {
        Optional<Head> found = ledger.head();
        if (found.isEmpty()) {
            BatchId start = target.manifest().map(Manifest::parent).orElse(target.batch());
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
        if (!head.owner().equals(owner)) {
            head.claim(owner);
            ledger.handLanesTo(owner);
        }
        return head;
    }

    /** Takes a batch as far as this transaction should. Returns the lanes that must run before it can go further. */
    private List<Lane> advance(Transaction transaction, Ledger ledger, Head head, Manifest batch) throws IOException {
        if (!head.inProgress().equals(Optional.of(batch.id()))) {
            if (!settings.checkpointed) {
                // With checkpoints the sequencer has checked. Here it cannot: a retry may find them applied and gone.
                Segment.requireReadable(batch.segments());
            }
            head.begin(batch);
            ledger.clearStage();
            if (batch.is(Flag.OVERWRITE)) {
                transaction.clearTable();
            }
        }
        List<Stage> stages = batch.stages();
        while (head.stage() < stages.size()) {
            Stage stage = stages.get(head.stage());
            List<Lane> lanes = unfinishedLanes(ledger, head, batch, stage);
            if (!lanes.isEmpty() && !batch.is(Flag.ATOMIC) && !isSmall(batch.volume())) {
                return lanes;
            }
            for (Lane lane : lanes) {
                lane.runWithin(transaction, ledger);
            }
            if (!ledger.putOff().isEmpty()) {
                if (!lanes.isEmpty() && !batch.is(Flag.ATOMIC)) {
                    // Another sink may be waiting for these rows, while the rest wait for its rows.
                    return List.of();
                }
                transaction.settle(batch.layout(), DeferredChanges.source(stage, ledger.putOff()));
            }
            ledger.clearStage();
            head.nextStage();
        }
        head.finish(clock.getAsLong(), settings.retention);
        return List.of();
    }

    /** Asks this server's ledger: after a failover, lanes may have written to different servers. */
    private List<Lane> unfinishedLanes(Ledger ledger, Head head, Manifest batch, Stage stage) {
        List<Lane> lanes = new ArrayList<>();
        for (int number = 0; number < stage.lanes(); number++) {
            LanePosition position =
                    ledger.lane(number).orElseGet(() -> LanePosition.start(batch.id(), head.stage(), owner));
            ledger.put(number, position);
            if (!position.isDone()) {
                lanes.add(new Lane(batch, stage, number, position, settings.transactionChanges));
            }
        }
        return lanes;
    }

    private boolean isSmall(Volume volume) {
        return volume.changes() * SMALL_BATCH_DIVISOR <= settings.transactionChanges
                && volume.bytes() * SMALL_BATCH_DIVISOR <= CommitSettings.TRANSACTION_BYTES;
    }

    private static final class Step {
        final boolean reachedTarget;
        final List<Lane> lanes;

        Step(boolean reachedTarget, List<Lane> lanes) {
            this.reachedTarget = reachedTarget;
            this.lanes = lanes;
        }
    }
}
