package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.KeyChangesReader;
import io.github.mysqlexactlyonce.change.TableChange;
import io.github.mysqlexactlyonce.journal.BatchId;
import io.github.mysqlexactlyonce.journal.Journal;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Manifest;
import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.journal.Stage;
import io.github.mysqlexactlyonce.journal.Step;
import io.github.mysqlexactlyonce.ledger.DeferredChanges;
import io.github.mysqlexactlyonce.ledger.Head;
import io.github.mysqlexactlyonce.ledger.Ledger;
import io.github.mysqlexactlyonce.ledger.WaitingPart;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.function.ThrowingConsumer;

/** What a sink's complete checkpoints hold and MySQL lacks, for a reader that is not the sink. It changes nothing. */
@Internal
public final class Unapplied {
    /** Takes the changes in the order of their stages. Both methods return whether to go on. */
    public interface Visitor {
        boolean row(Stage stage, Change change) throws IOException;

        boolean tableChange(TableName table, TableChange change) throws IOException;
    }

    private final Journal journal;
    private final Ledger ledger;
    private final Head head;
    private final List<BatchId> batches = new ArrayList<>();
    /** For the stages that a group has applied ahead of their turn. */
    private final Map<Stage, SortedMap<String, String>> deferredOfApplied = new HashMap<>();

    private long changesInBatches;

    /** {@code folders} are the sink's own under these roots. Fails if the journal lacks a batch that the ledger needs. */
    public Unapplied(Ledger ledger, List<String> roots, List<JournalFolder> folders) throws IOException {
        this.journal = new Journal(roots);
        this.ledger = ledger;
        this.head = ledger.head().orElseThrow();
        // A job without checkpoints marks nothing, so only the step that it has begun counts.
        BatchId begun = head.inProgress().orElse(head.applied());
        BatchId last = lastMark(head, folders, state -> true)
                .map(mark -> mark.getValue().batch())
                .filter(marked -> marked.sequence() > begun.sequence()
                        || !(head.ancestry().contains(marked)
                                || head.inProgress().isPresent()))
                .orElse(begun);
        SinkState state = new SinkState("", "", last, 0, roots, List.of());
        for (PendingBatch batch : new NextStepFinder(
                        new Goal(state), new CommitSettings(false, true, Duration.ZERO), true)
                .pending(head)) {
            batches.add(batch.id);
            changesInBatches += batch.volume.changes();
        }
    }

    /** The latest complete checkpoint of a run that still has its place in the ledger, with the folder that says so. */
    static Optional<Map.Entry<JournalFolder, SinkState>> lastMark(
            Head head, List<JournalFolder> folders, Predicate<SinkState> counts) throws IOException {
        List<Map.Entry<JournalFolder, SinkState>> marks = new ArrayList<>();
        for (JournalFolder folder : folders) {
            folder.list()
                    .completed()
                    .filter(state -> counts.test(state) && !head.hasSuperseded(folder.run()))
                    .ifPresent(state -> marks.add(Map.entry(folder, state)));
        }
        return marks.stream()
                .max(Comparator.comparingLong(mark -> mark.getValue().batch().sequence()));
    }

    /** In the batches that are not wholly applied. It takes only their manifests to tell. */
    public long changesInBatches() {
        return changesInBatches;
    }

    /** Also false if only a change to a table is left, or the end of a step. */
    public boolean isEmpty() {
        return batches.isEmpty() && head.waitingRows() == 0;
    }

    /** Leaves out what the lanes and groups of the step under way have applied. */
    public void forEach(Visitor visitor) throws IOException {
        int begun = head.inProgress().map(end -> batches.indexOf(end) + 1).orElse(0);
        List<WaitingPart> waiting = new ArrayList<>(ledger.waiting());
        List<Stage> stages = new ArrayList<>(stagesOf(batches.subList(0, begun)));
        ledger.keepGroupsAppliedFrom(head.stage()).forEach((number, deferred) -> {
            if (number < stages.size()) {
                deferredOfApplied.put(stages.get(number), new TreeMap<>(deferred));
            }
        });
        stages.subList(0, Math.min(head.stage(), stages.size())).clear();
        Optional<Stage> current = head.inProgress().isPresent() ? takeCurrent(stages, waiting) : Optional.empty();
        for (WaitingPart part : waiting) {
            stages.add(0, Stage.of(journal, part.part()));
        }
        boolean goesOn = (current.isEmpty() || visit(current.get(), true, visitor)) && visit(stages, visitor);
        for (int i = begun; goesOn && i < batches.size(); i++) {
            goesOn = visit(stagesOf(batches.subList(i, i + 1)), visitor);
        }
    }

    /** Removes from the lists what makes up the stage whose lanes the ledger holds, as {@link StepRunner} chooses it. */
    private Optional<Stage> takeCurrent(List<Stage> stages, List<WaitingPart> waiting) {
        Optional<WaitingPart> first = waiting.stream()
                .filter(part -> stages.isEmpty()
                        ? part.step() != head.step()
                        : stages.get(0).follows(part.part()))
                .findFirst();
        first.ifPresent(waiting::remove);
        Optional<Stage> own = stages.stream()
                .findFirst()
                .flatMap(stage -> first.isEmpty()
                        ? Optional.of(stage)
                        : stage.behind(first.get().part()));
        own.ifPresent(taken -> stages.remove(0));
        return own.or(() -> first.map(part -> Stage.of(journal, part.part())));
    }

    private List<Stage> stagesOf(List<BatchId> ids) throws IOException {
        List<Manifest> manifests = new ArrayList<>();
        for (BatchId id : ids) {
            manifests.add(journal.load(id)
                    .orElseThrow(() -> new IOException("The batch " + id + " has just left the journal. Ask again.")));
        }
        return new Step(journal, head.applied(), manifests).stages();
    }

    private boolean visit(List<Stage> stages, Visitor visitor) throws IOException {
        for (Stage stage : stages) {
            if (!visit(stage, false, visitor)) {
                return false;
            }
        }
        return true;
    }

    private boolean visit(Stage stage, boolean isBegun, Visitor visitor) throws IOException {
        if (stage.change().isPresent()) {
            return visitor.tableChange(stage.table(), stage.change().get());
        }
        AtomicBoolean goesOn = new AtomicBoolean(true);
        ThrowingConsumer<KeyChanges, IOException> show = key -> {
            for (Change change : key.changes()) {
                goesOn.set(goesOn.get() && visitor.row(stage, change));
            }
        };
        SortedMap<String, String> left = deferredOfApplied.get(stage);
        if (left != null) {
            DeferredChanges.source(stage.inOneLane(), false, left).forEach(show);
            return goesOn.get();
        }
        if (isBegun) {
            DeferredChanges.source(stage, false, ledger.deferred()).forEach(show);
        }
        for (int lane = 0; lane < stage.lanes() && goesOn.get(); lane++) {
            try (KeyChangesReader reader = stage.open(lane, false)) {
                reader.skipTo(isBegun ? ledger.lane(lane, head).keys() : 0);
                while (goesOn.get() && reader.hasNext()) {
                    show.accept(reader.next());
                }
            }
        }
        return goesOn.get();
    }
}
