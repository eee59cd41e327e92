package io.github.mysqlexactlyonce.protocol;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.github.mysqlexactlyonce.journal.Journal;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Manifest;
import io.github.mysqlexactlyonce.journal.Stage;
import io.github.mysqlexactlyonce.journal.Step;
import io.github.mysqlexactlyonce.journal.Volume;
import io.github.mysqlexactlyonce.ledger.Head;
import io.github.mysqlexactlyonce.ledger.LanePosition;
import io.github.mysqlexactlyonce.ledger.Ledger;
import io.github.mysqlexactlyonce.ledger.WaitingPart;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Takes a step as far as the transaction that holds the ledger should. */
final class StepRunner {
    private final Transaction transaction;
    private final Ledger ledger;
    private final Head head;
    private final Step step;
    private final Goal goal;
    private final Throughput throughput;
    private final @Nullable JournalFolder folder;
    private Volume applied = Volume.NONE;
    private long divisibleChanges;
    private List<Lane> lanesToRun = List.of();
    private @Nullable Stage changeToMake;

    StepRunner(
            Transaction transaction,
            Ledger ledger,
            Head head,
            Step step,
            Goal goal,
            Throughput throughput,
            @Nullable JournalFolder folder) {
        this.transaction = transaction;
        this.ledger = ledger;
        this.head = head;
        this.step = step;
        this.goal = goal;
        this.throughput = throughput;
        this.folder = folder;
    }

    /** The sink's clock, as far as the step reaches. */
    long clock() {
        return step.last().map(Manifest::clock).orElse(goal.state.clock());
    }

    /** How many of the changes in this transaction could have had transactions of their own. */
    long divisibleChanges() {
        return divisibleChanges;
    }

    /** The lanes that must run before the step can go further. */
    List<Lane> lanesToRun() {
        return lanesToRun;
    }

    /** The change to a table that must be made, outside this transaction, before the step can go further. */
    @Nullable
    Stage changeToMake() {
        return changeToMake;
    }

    /** Returns whether all stages are done. Each takes up its table's waiting rows, and the other tables' come last. */
    boolean runStages() throws IOException {
        transaction.expect(step.stages().stream()
                .skip(head.stage())
                .takeWhile(stage -> stage.change().isEmpty())
                .map(Stage::table)
                .collect(toSet()));
        while (head.stage() < step.stages().size()) {
            Stage own = step.stages().get(head.stage());
            WaitingPart waiting = firstWaiting(candidate -> own.follows(candidate.part()));
            if (own.change().isPresent() && waiting == null) {
                changeToMake = own;
                return false;
            }
            Optional<Stage> both = waiting == null ? Optional.of(own) : own.behind(waiting.part());
            // Rows that cannot be merged with the later changes of their keys must not be overtaken by them.
            boolean isDone = both.isPresent()
                    ? run(both.get(), waiting, limits(waiting), true)
                    : run(alone(requireNonNull(waiting)), waiting, WaitLimits.NONE, false);
            if (!isDone) {
                return false;
            }
        }
        while (true) {
            WaitingPart waiting = firstWaiting(candidate -> candidate.step() != head.step());
            if (waiting == null || !run(alone(waiting), waiting, limits(waiting), false)) {
                return waiting == null;
            }
        }
    }

    private boolean run(Stage stage, @Nullable WaitingPart waiting, WaitLimits limits, boolean isStepsOwn)
            throws IOException {
        StageApplier applier = new StageApplier(
                stage.table(), stage.layout(), stage.hasRemovals(), stage.changesKey(), limits, throughput);
        List<Lane> lanes = unfinishedLanes(stage, applier);
        if (!lanes.isEmpty() && !step.is(Manifest.Flag.ATOMIC)) {
            applied = applied.plus(stage.volume());
            boolean isSmall = throughput.isSmall(stage.volume());
            if (!isSmall || !throughput.fitsOneSlice(applied)) {
                lanesToRun = isSmall ? List.of() : lanes;
                return false;
            }
            divisibleChanges = applied.changes();
        }
        for (Lane lane : lanes) {
            lane.runWithin(transaction, ledger);
        }
        WaitingRowsWriter kept = new WaitingRowsWriter(stage, folder, head.step());
        applier.settle(
                transaction, DeferredChanges.source(stage, !limits.splitsUpdates(), ledger.deferred()), kept::add);
        List<WaitingPart> parts = new ArrayList<>(ledger.waiting());
        parts.removeIf(part -> waiting != null && stage.follows(part.part()));
        kept.finish(clock()).ifPresent(parts::add);
        ledger.setWaiting(head, parts);
        ledger.clearStage();
        head.endStage(isStepsOwn);
        return true;
    }

    /** Asks this server's ledger: after a failover, lanes may have written to different servers. */
    private List<Lane> unfinishedLanes(Stage stage, StageApplier applier) throws IOException {
        List<Lane> lanes = new ArrayList<>();
        for (int number = 0; number < stage.lanes(); number++) {
            LanePosition position = ledger.lane(number, head);
            if (!position.isDone()) {
                lanes.add(new Lane(stage, number, position, applier));
            }
        }
        return lanes;
    }

    private @Nullable WaitingPart firstWaiting(Predicate<WaitingPart> wanted) throws IOException {
        return ledger.waiting().stream().filter(wanted).findFirst().orElse(null);
    }

    private Stage alone(WaitingPart waiting) {
        return Stage.of(new Journal(goal.state.journalRoots()), waiting.part());
    }

    private WaitLimits limits(@Nullable WaitingPart waiting) {
        return goal.limits.after(
                waiting == null ? 0 : waiting.secondsUntil(clock()),
                head.isReplaying(clock() - goal.limits.mostMillis()));
    }
}
