package io.github.mysqlexactlyonce.journal;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.TableChange;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/**
 * Consecutive batches that are applied together, as a list of stages. The ledger records a step by its last batch and
 * counts its stages, so the rule that makes them is part of the ledger's format.
 */
@Internal
public final class Step {
    private static final int MOST_SEGMENTS = 96;
    private static final int MOST_SEGMENTS_OF_ALL_TABLES = 20_000;
    private static final int MOST_INLINE_BYTES = 4 << 20;

    private final BatchId parent;
    private final List<Manifest> batches;
    private final List<Stage> stages = new ArrayList<>();

    /** A step without batches only tries the rows that wait. */
    public Step(Journal journal, BatchId parent, List<Manifest> batches) {
        this.parent = parent;
        this.batches = batches;
        List<List<Stage.Input>> groups = new ArrayList<>();
        Map<TableName, List<Stage.Input>> latestGroups = new HashMap<>();
        int placeOfCreates = 0;
        for (int batch = 0; batch < batches.size(); batch++) {
            for (Part part : batches.get(batch).parts()) {
                if (part.change()
                        .filter(change -> change.kind() == TableChange.Kind.CREATE_TABLE)
                        .isPresent()) {
                    // As early as may be, so that it parts neither the rows around it nor an atomic batch.
                    stages.add(placeOfCreates++, new Stage(journal, part));
                    continue;
                }
                if (part.role() != Part.Role.ROWS) {
                    addStages(journal, groups);
                    latestGroups.clear();
                }
                if (part.change().isPresent()) {
                    stages.add(new Stage(journal, part));
                    placeOfCreates = stages.size();
                    continue;
                }
                List<Stage.Input> group = latestGroups.get(part.table());
                if (group == null || !group.get(0).part.canMergeWith(part)) {
                    group = new ArrayList<>();
                    groups.add(group);
                }
                if (part.role() == Part.Role.ROWS) {
                    latestGroups.put(part.table(), group);
                }
                for (Segment segment : part.segments()) {
                    group.add(new Stage.Input(batch, part, segment));
                }
            }
        }
        addStages(journal, groups);
    }

    /** Empties the list. */
    private void addStages(Journal journal, List<List<Stage.Input>> groups) {
        for (List<Stage.Input> group : groups) {
            // Changes with a key come first, so that none overwrites a row to which MySQL has just assigned its id.
            for (boolean sorted : new boolean[] {true, false}) {
                List<Stage.Input> inputs = group.stream()
                        .filter(input -> input.segment.isSorted() == sorted)
                        .collect(toList());
                if (!inputs.isEmpty()) {
                    stages.add(new Stage(journal, inputs));
                }
            }
        }
        groups.clear();
    }

    public List<Manifest> batches() {
        return batches;
    }

    /** The batch that the step follows. */
    public BatchId parent() {
        return parent;
    }

    public Optional<Manifest> last() {
        return batches.stream().reduce((earlier, later) -> later);
    }

    /** The batch that is applied once the step is. */
    public BatchId end() {
        return last().map(Manifest::id).orElse(parent);
    }

    public boolean is(Manifest.Flag flag) {
        return batches.stream().anyMatch(batch -> batch.is(flag));
    }

    public List<Stage> stages() {
        return stages;
    }

    /** Whether a batch may join these. A step is bounded, since its manifests are in memory and its rows appear late. */
    public static boolean canTake(List<Manifest> batches, Manifest next) {
        return fill(Stream.concat(batches.stream(), Stream.of(next)).collect(toList())) <= 1;
    }

    /** What part of a step these batches take up. An atomic one takes up a whole step. */
    public static double fill(List<Manifest> batches) {
        // Each table's segments are merged apart, and the more tables there are, the more a merge saves.
        Map<TableName, Integer> segmentsByTable = new HashMap<>();
        List<Segment> segments = new ArrayList<>();
        for (Manifest batch : batches) {
            batch.parts()
                    .forEach(part ->
                            segmentsByTable.merge(part.table(), part.segments().size(), Integer::sum));
            segments.addAll(batch.segments());
        }
        return DoubleStream.of(
                        batches.stream().anyMatch(batch -> batch.is(Manifest.Flag.ATOMIC)) ? batches.size() : 0,
                        (double) batches.size() / MOST_SEGMENTS,
                        (double) segments.size() / MOST_SEGMENTS_OF_ALL_TABLES,
                        (double) segmentsByTable.values().stream().reduce(0, Math::max) / MOST_SEGMENTS,
                        (double) segments.stream()
                                        .mapToLong(Segment::inlineBytes)
                                        .sum()
                                / MOST_INLINE_BYTES)
                .max()
                .orElseThrow();
    }
}
