package io.github.mysqlexactlyonce.journal;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.ChangeStream;
import io.github.mysqlexactlyonce.change.KeyChangesReader;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.change.TableChange;
import io.github.mysqlexactlyonce.change.Volume;
import io.github.mysqlexactlyonce.journal.SegmentIndex.Mark;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A step's changes to one table, split into lanes that share no row. The split follows from the manifests alone, so a
 * lane can be resumed whatever has happened to the options or the table; the rule is part of the ledger's format.
 */
@Internal
public final class Stage {
    /** A segment, and where in its step it stands. */
    static final class Input {
        final int batch;
        final Part part;
        final Segment segment;

        Input(int batch, Part part, Segment segment) {
            this.batch = batch;
            this.part = part;
            this.segment = segment;
        }
    }

    /** In place of a batch, for the rows that an earlier stage left waiting. */
    private static final int WAITING = -1;

    /** As read, as a statement, and in the driver's strings and packets. */
    private static final int COPIES_OF_A_SLICE = 5;

    private static final Comparator<Input> BY_SOURCE =
            Comparator.<Input>comparingInt(input -> input.batch).thenComparingInt(input -> input.segment.writer());

    private final Journal journal;
    private final List<Input> inputs;
    private final Part first;
    private final List<Segment> segments = new ArrayList<>();
    private final boolean sorted;

    /** A source is one writer in one batch. Only its own changes are known to be in order of arrival. */
    private final List<Integer> sourceOfSegment = new ArrayList<>();

    private final List<Integer> batchOfSource = new ArrayList<>();

    /** Sorted by sort key, or as the segments have them. */
    private final List<Mark> marks = new ArrayList<>();

    /** Lane n has the marks from entry n up to entry n + 1. */
    private final List<Integer> bounds = new ArrayList<>(List.of(0));

    Stage(Journal journal, List<Input> inputs) {
        this.journal = journal;
        this.inputs = inputs;
        this.first = inputs.get(0).part;
        this.sorted = inputs.get(0).segment.isSorted();
        inputs.sort(BY_SOURCE);
        for (int i = 0; i < inputs.size(); i++) {
            Input input = inputs.get(i);
            if (i == 0 || BY_SOURCE.compare(inputs.get(i - 1), input) != 0) {
                batchOfSource.add(input.batch);
            }
            sourceOfSegment.add(batchOfSource.size() - 1);
            segments.add(input.segment);
            marks.addAll(input.segment.index().marks());
        }
        if (sorted) {
            marks.sort((one, other) -> Arrays.compareUnsigned(one.firstSortKey, other.firstSortKey));
        }
        split(inputs.get(inputs.size() - 1).part.lanes());
    }

    /** The stage of a change to a table, which has no rows and no lanes. */
    Stage(Journal journal, Part change) {
        this.journal = journal;
        this.inputs = List.of();
        this.first = change;
        this.sorted = false;
    }

    private void split(int mostLanes) {
        long total = marks.stream().mapToLong(mark -> mark.work).sum();
        long before = 0;
        for (int i = 0; i < marks.size(); i++) {
            if (bounds.size() < mostLanes && before * mostLanes >= total * bounds.size()) {
                bounds.add(i);
            }
            before += marks.get(i).work;
        }
        bounds.add(marks.size());
    }

    /** The stage of rows that wait, with nothing behind them. */
    public static Stage of(Journal journal, Part waiting) {
        return new Stage(journal, inputs(waiting));
    }

    /** Whether this stage may change the keys of those rows, and so must not overtake them. */
    public boolean follows(Part waiting) {
        boolean isAffected = change().map(change -> change.kind() != TableChange.Kind.CREATE_TABLE)
                .orElse(sorted == waiting.segments().get(0).isSorted());
        return first.isForTableOf(waiting) && isAffected;
    }

    /** This stage behind rows that wait; empty if they have another layout or order. */
    public Optional<Stage> behind(Part waiting) {
        List<Input> both = inputs(waiting);
        both.addAll(inputs);
        return change().isEmpty() && !changesKey() && first.canMergeWith(waiting)
                ? Optional.of(new Stage(journal, both))
                : Optional.empty();
    }

    private static List<Input> inputs(Part waiting) {
        return waiting.segments().stream()
                .map(segment -> new Input(WAITING, waiting, segment))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    /** A part for those of this stage's changes that are stored again. */
    public Part partOf(List<Segment> waiting) {
        return first.with(waiting);
    }

    public boolean isSorted() {
        return sorted;
    }

    /** About the heap that a lane needs to hold {@code sliceBytes} of changes, read on, and make their statements. */
    public long heapBytes(long sliceBytes) {
        long held = Math.min(volume().bytes(), sliceBytes) + largestChange();
        return ExternalMerge.heapBytes(sorted ? segments.size() : 1, largestChange()) + COPIES_OF_A_SLICE * held;
    }

    private int largestChange() {
        return segments.stream()
                .mapToInt(segment -> segment.index().largestChange())
                .max()
                .orElse(0);
    }

    public TableName table() {
        return first.table();
    }

    public Optional<TableChange> change() {
        return first.change();
    }

    public boolean changesKey() {
        return first.role() == Part.Role.KEY_CHANGE;
    }

    /** Whether it need keep no order with such stages of other tables. */
    public boolean isIndependent() {
        return first.role() == Part.Role.ROWS;
    }

    public RowLayout layout() {
        return first.layout();
    }

    /** The same changes, not split. A small stage takes fewer statements so. */
    public Stage inOneLane() {
        Stage whole = new Stage(journal, inputs);
        whole.bounds.subList(1, whole.lanes()).clear();
        return whole;
    }

    public Volume volume() {
        return Segment.volume(segments);
    }

    public boolean hasRemovals() {
        return Segment.have(segments, Change.Kind::isRemoval);
    }

    public int lanes() {
        return bounds.size() - 1;
    }

    /** Gives the same changes each time it is called. See {@link KeyChangesReader} for {@code aligned}. */
    public KeyChangesReader open(int lane, boolean aligned) throws IOException {
        int from = bounds.get(lane);
        int to = bounds.get(lane + 1);
        return new KeyChangesReader(
                sorted ? keysBetween(from, to) : blocksBetween(from, to), sorted, batchOfSource::get, aligned);
    }

    public void forEachChange(ThrowingConsumer<Change, IOException> action) throws IOException {
        try (ChangeStream changes = sorted ? keysBetween(0, marks.size()) : blocksBetween(0, marks.size())) {
            for (Change change = changes.next(); change != null; change = changes.next()) {
                action.accept(change);
            }
        }
    }

    private ChangeStream keysBetween(int from, int to) throws IOException {
        byte[] lowest = from == 0 ? new byte[0] : marks.get(from).firstSortKey;
        byte[] limit = to == marks.size() ? null : marks.get(to).firstSortKey;
        List<ChangeStream.Opener> ranges = new ArrayList<>();
        for (int i = 0; i < segments.size(); i++) {
            Segment segment = segments.get(i);
            int source = sourceOfSegment.get(i);
            int start = Math.max(0, marksBelow(segment, lowest) - 1);
            int end = limit == null ? segment.index().marks().size() : marksBelow(segment, limit);
            if (start < end) {
                ranges.add(() -> new KeyRange(segment.open(journal, start, end), source, lowest, limit));
            }
        }
        long checked = segments.get(0).checkedAgainst();
        return ExternalMerge.open(
                ranges,
                largestChange(),
                segments.stream().allMatch(segment -> segment.checkedAgainst() == checked)
                        ? checked
                        : Change.UNCHECKED);
    }

    private ChangeStream blocksBetween(int from, int to) {
        List<ChangeStream.Opener> ranges = new ArrayList<>();
        int before = 0;
        for (Segment segment : segments) {
            int count = segment.index().marks().size();
            int start = Math.max(0, from - before);
            int end = Math.min(count, to - before);
            if (start < end) {
                ranges.add(() -> segment.open(journal, start, end));
            }
            before += count;
        }
        return new Concatenation(ranges);
    }

    private static int marksBelow(Segment segment, byte[] sortKey) {
        return (int) segment.index().marks().stream()
                .filter(mark -> Arrays.compareUnsigned(mark.firstSortKey, sortKey) < 0)
                .count();
    }

    private static final class KeyRange implements ChangeStream {
        private final ChangeStream all;
        private final int source;
        private final byte[] lowest;
        private final byte @Nullable [] limit;
        private boolean reached;

        KeyRange(ChangeStream all, int source, byte[] lowest, byte @Nullable [] limit) {
            this.all = all;
            this.source = source;
            this.lowest = lowest;
            this.limit = limit;
        }

        @Override
        public @Nullable Change next() throws IOException {
            Change change = all.next();
            while (!reached && change != null && change.compareSortKey(lowest) < 0) {
                change = all.next();
            }
            reached = true;
            if (change == null || (limit != null && change.compareSortKey(limit) >= 0)) {
                return null;
            }
            return change.waitedSeconds() < 0 ? change.from(source) : change;
        }

        @Override
        public void close() throws IOException {
            all.close();
        }
    }

    private static final class Concatenation implements ChangeStream {
        private final Iterator<Opener> rest;
        private ChangeStream current = () -> null;

        Concatenation(List<Opener> parts) {
            this.rest = parts.iterator();
        }

        @Override
        public @Nullable Change next() throws IOException {
            Change change = current.next();
            while (change == null && rest.hasNext()) {
                current.close();
                current = rest.next().open();
                change = current.next();
            }
            return change;
        }

        @Override
        public void close() throws IOException {
            current.close();
        }
    }
}
