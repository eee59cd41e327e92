package io.github.mysqlexactlyonce.journal;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.ChangeStream;
import io.github.mysqlexactlyonce.change.KeyChangesReader;
import io.github.mysqlexactlyonce.journal.SegmentIndex.Mark;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A part of a batch, split into lanes that share no row. The split follows from the manifest alone, so a lane can be
 * resumed whatever has happened to the options or the table; the rule is part of the ledger's format.
 */
public final class Stage {
    private final List<Segment> segments;
    private final boolean sorted;
    /** Sorted by group, or as the segments have them. */
    private final List<Mark> marks;
    /** Lane n has the marks from entry n up to entry n + 1. */
    private final List<Integer> bounds = new ArrayList<>(List.of(0));

    Stage(List<Segment> segments, boolean sorted, int mostLanes) {
        this.segments = segments;
        this.sorted = sorted;
        this.marks = segments.stream()
                .flatMap(segment -> segment.index().marks().stream())
                .collect(toList());
        if (sorted) {
            marks.sort((first, second) -> Arrays.compareUnsigned(first.firstGroup, second.firstGroup));
        }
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

    public int lanes() {
        return bounds.size() - 1;
    }

    /** The same chains each time it is called. */
    public KeyChangesReader open(int lane) throws IOException {
        int from = bounds.get(lane);
        int to = bounds.get(lane + 1);
        return new KeyChangesReader(sorted ? groupsBetween(from, to) : blocksBetween(from, to), sorted);
    }

    private ChangeStream groupsBetween(int from, int to) throws IOException {
        byte[] lowest = from == 0 ? new byte[0] : marks.get(from).firstGroup;
        byte[] limit = to == marks.size() ? null : marks.get(to).firstGroup;
        List<ChangeStream.Opener> parts = new ArrayList<>();
        for (Segment segment : segments) {
            int first = Math.max(0, marksBelow(segment, lowest) - 1);
            int end = limit == null ? segment.index().marks().size() : marksBelow(segment, limit);
            if (first < end) {
                parts.add(() -> new GroupRange(BlockReader.open(segment, first, end), lowest, limit));
            }
        }
        long checked = segments.get(0).checkedAgainst();
        return ExternalMerge.open(
                parts,
                segments.stream().allMatch(segment -> segment.checkedAgainst() == checked)
                        ? checked
                        : Change.UNCHECKED);
    }

    private ChangeStream blocksBetween(int from, int to) {
        List<ChangeStream.Opener> parts = new ArrayList<>();
        int before = 0;
        for (Segment segment : segments) {
            int count = segment.index().marks().size();
            int first = Math.max(0, from - before);
            int end = Math.min(count, to - before);
            if (first < end) {
                parts.add(() -> BlockReader.open(segment, first, end));
            }
            before += count;
        }
        return new Concatenation(parts);
    }

    private static int marksBelow(Segment segment, byte[] group) {
        return (int) segment.index().marks().stream()
                .filter(mark -> Arrays.compareUnsigned(mark.firstGroup, group) < 0)
                .count();
    }

    private static final class GroupRange implements ChangeStream {
        private final ChangeStream all;
        private final byte[] lowest;
        private final byte @Nullable [] limit;
        private boolean reached;

        GroupRange(ChangeStream all, byte[] lowest, byte @Nullable [] limit) {
            this.all = all;
            this.lowest = lowest;
            this.limit = limit;
        }

        @Override
        public @Nullable Change next() throws IOException {
            Change change = all.next();
            while (!reached && change != null && change.compareGroup(lowest) < 0) {
                change = all.next();
            }
            reached = true;
            return change != null && limit != null && change.compareGroup(limit) >= 0 ? null : change;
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
