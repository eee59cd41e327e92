package io.github.mysqlexactlyonce.journal;

import io.github.mysqlexactlyonce.change.Change;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/** What a segment holds and where, so that a batch can be split into lanes without reading it. */
final class SegmentIndex {
    /** The start of a run of blocks. */
    static final class Mark {
        final long offset;
        final byte[] firstGroup;
        final long work;

        Mark(long offset, byte[] firstGroup, long work) {
            this.offset = offset;
            this.firstGroup = firstGroup;
            this.work = work;
        }

        void write(DataOutput out) throws IOException {
            out.writeLong(offset);
            Binary.writeBytes(firstGroup, out);
            out.writeLong(work);
        }

        static Mark read(DataInput in) throws IOException {
            return new Mark(in.readLong(), Binary.readBytes(in), in.readLong());
        }
    }

    private final Volume volume;
    private final int kinds;
    private final long length;
    private final List<Mark> marks;

    /** {@code kinds} has a bit for the code of each kind that occurs. */
    SegmentIndex(Volume volume, int kinds, long length, List<Mark> marks) {
        this.volume = volume;
        this.kinds = kinds;
        this.length = length;
        this.marks = marks;
    }

    Volume volume() {
        return volume;
    }

    boolean has(Change.Kind kind) {
        return (kinds & (1 << kind.code())) != 0;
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

    void write(DataOutput out) throws IOException {
        volume.write(out);
        out.writeInt(kinds);
        out.writeLong(length);
        Binary.writeList(marks, Mark::write, out);
    }

    static SegmentIndex read(DataInput in) throws IOException {
        return new SegmentIndex(Volume.read(in), in.readInt(), in.readLong(), Binary.readList(Mark::read, in));
    }
}
