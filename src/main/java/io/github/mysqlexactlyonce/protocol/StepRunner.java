package io.github.mysqlexactlyonce.protocol;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.github.mysqlexactlyonce.change.Volume;
import io.github.mysqlexactlyonce.journal.Journal;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Manifest;
import io.github.mysqlexactlyonce.journal.Stage;
import io.github.mysqlexactlyonce.journal.Step;
import io.github.mysqlexactlyonce.ledger.DeferredChanges;
import io.github.mysqlexactlyonce.ledger.Head;
import io.github.mysqlexactlyonce.ledger.LanePosition;
import io.github.mysqlexactlyonce.ledger.Ledger;
import io.github.mysqlexactlyonce.ledger.WaitingPart;
import io.github.mysqlexactlyonce.ledger.WaitingRowsWriter;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Takes a step as far as the transaction that holds the ledger should. */
final class StepRunner {
    /** Each is a row of the ledger, which every round locks. */
    private static final int MOST_GROUPS = 64;

    private final Transaction transaction;
    private final Ledger ledger;
    private final Head head;
    private final Step step;
    private final Goal goal;
    private final Throughput throughput;
    private final @Nullable JournalFolder folder;
    private Volume applied = Volume.NONE;
    private long divisibleChanges;
    /** The stages before this one are known to fit into this transaction. */
    private int ungroupedUntil;

    private List<LaneRunner.Share> sharesToRun = List.of();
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

    /** The lanes or groups that must run before the step can go further. */
    List<LaneRunner.Share> sharesToRun() {
        return sharesToRun;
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
        Map<Integer, Map<String, String>> appliedAhead = ledger.keepGroupsAppliedFrom(head.stage());
        while (head.stage() < step.stages().size()) {
            Stage own = step.stages().get(head.stage());
            Map<String, String> deferred = appliedAhead.get(head.stage());
            if (deferred != null) {
                ledger.deferred().putAll(deferred);
                end(own.inOneLane(), null, limits(null), true);
                continue;
            }
            if (planGroups(appliedAhead.keySet())) {
                return false;
            }
            WaitingPart waiting = firstWaiting(candidate -> own.follows(candidate.part()) || isRenamed(candidate, own));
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

    /** Has the next small stages applied side by side, if there are more than one transaction should take. */
    private boolean planGroups(Set<Integer> appliedAhead) throws IOException {
        if (head.stage() < ungroupedUntil || step.is(Manifest.Flag.ATOMIC) || ledger.hasLanes()) {
            return false;
        }
        List<List<Stage>> groups = groups(appliedAhead);
        if (groups.size() < 2) {
            ungroupedUntil = head.stage() + groups.stream().mapToInt(List::size).sum();
            return false;
        }
        sharesToRun = new ArrayList<>();
        int first = head.stage();
        for (List<Stage> group : groups) {
            sharesToRun.add(new SmallStages(ledger.planGroup(first, head), group, limits(null), throughput));
            first += group.size();
        }
        return true;
    }

    /** They end before the first stage that is large, or that must follow other changes. */
    private List<List<Stage>> groups(Set<Integer> appliedAhead) throws IOException {
        Set<TableName> taken = new HashSet<>();
        ledger.waiting()
                .forEach(
                        waiting -> taken.add(transaction.tableFor(waiting.part().table())));
        List<List<Stage>> groups = new ArrayList<>();
        Volume inLast = Volume.NONE;
        for (int i = head.stage(); i < step.stages().size() && groups.size() < MOST_GROUPS; i++) {
            Stage stage = step.stages().get(i);
            if (appliedAhead.contains(i)
                    || !stage.isIndependent()
                    || !throughput.isSmall(stage.volume())
                    || !taken.add(transaction.tableFor(stage.table()))) {
                break;
            }
            inLast = inLast.plus(stage.volume());
            if (groups.isEmpty() || !throughput.isSmall(inLast)) {
                groups.add(new ArrayList<>());
                inLast = stage.volume();
            }
            groups.get(groups.size() - 1).add(stage);
        }
        return groups;
    }

    private boolean run(Stage stage, @Nullable WaitingPart waiting, WaitLimits limits, boolean isStepsOwn)
            throws IOException {
        List<Lane> lanes = unfinishedLanes(stage, new StageApplier(stage, limits, throughput));
        if (!lanes.isEmpty() && !step.is(Manifest.Flag.ATOMIC)) {
            applied = applied.plus(stage.volume());
            if (!throughput.isSmall(applied)) {
                sharesToRun = throughput.isSmall(stage.volume()) ? List.of() : List.copyOf(lanes);
                return false;
            }
            divisibleChanges = applied.changes();
        }
        for (Lane lane : lanes) {
            lane.runWithin(transaction, ledger.deferred());
        }
        end(stage, waiting, limits, isStepsOwn);
        return true;
    }

    /** Settles what the stage's lanes have deferred. */
    private void end(Stage stage, @Nullable WaitingPart waiting, WaitLimits limits, boolean isStepsOwn)
            throws IOException {
        WaitingRowsWriter kept = new WaitingRowsWriter(stage, folder, head.step());
        new StageApplier(stage, limits, throughput)
                .settle(
                        transaction,
                        DeferredChanges.source(stage, !limits.splitsUpdates(), ledger.deferred()),
                        kept::add);
        List<WaitingPart> parts = new ArrayList<>(ledger.waiting());
        parts.removeIf(part -> waiting != null && stage.follows(part.part()));
        kept.finish(clock()).ifPresent(parts::add);
        ledger.setWaiting(head, parts);
        ledger.clearStage();
        head.endStage(isStepsOwn);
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

    /** Whether these rows are for the stage's table, but were stored under another of its names. */
    private boolean isRenamed(WaitingPart waiting, Stage stage) {
        TableName stored = waiting.part().table();
        return !stored.equals(stage.table())
                && transaction.tableFor(stored).equals(transaction.tableFor(stage.table()));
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
