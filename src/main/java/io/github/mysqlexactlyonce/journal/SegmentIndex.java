package io.github.mysqlexactlyonce.journal;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Volume;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What a segment holds and where, so that a batch can be split into lanes without reading it. */
final class SegmentIndex {
    /** The start of a run of blocks. */
    static final class Mark {
        final long offset;
        final byte[] firstSortKey;
        final long work;

        Mark(long offset, byte[] firstSortKey, long work) {
            this.offset = offset;
            this.firstSortKey = firstSortKey;
            this.work = work;
        }
    }

    private final Volume volume;
    private final int kinds;
    private final int largestChange;
    private final long length;
    private final List<Mark> marks;

    /** {@code kinds} has a bit for the code of each kind that occurs. */
    SegmentIndex(Volume volume, int kinds, int largestChange, long length, List<Mark> marks) {
        this.volume = volume;
        this.kinds = kinds;
        this.largestChange = largestChange;
        this.length = length;
        this.marks = marks;
    }

    Volume volume() {
        return volume;
    }

    boolean has(Predicate<Change.Kind> wanted) {
        return Stream.of(Change.Kind.values()).filter(wanted).anyMatch(kind -> (kinds & (1 << kind.code())) != 0);
    }

    int largestChange() {
        return largestChange;
    }

    /** Bytes as stored. */
    long length() {
        return length;
    }

    List<Mark> marks() {
        return marks;
    }

    /** Where the blocks of a mark start; the segment's end for the mark after the last. */
    long offset(int mark) {
        return mark < marks.size() ? marks.get(mark).offset : length;
    }
}
