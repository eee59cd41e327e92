package io.github.mysqlexactlyonce.journal;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Describes a run of changes that one writer sealed, and either holds its bytes or names their file. */
public final class Segment {
    /** Who sealed a segment, and how much that writer had sealed in all by then. It orders a batch's segments. */
    public static final class Origin {
        final int writer;
        final Volume sealed;

        public Origin(int writer, Volume sealed) {
            this.writer = writer;
            this.sealed = sealed;
        }
    }

    static final Comparator<Segment> BY_ORIGIN = Comparator.<Segment>comparingInt(segment -> segment.origin.writer)
            .thenComparingLong(segment -> segment.origin.sealed.changes());

    private final Origin origin;
    private final boolean sorted;
    private final long checkedAgainst;
    private final SegmentIndex index;
    private final String file;
    private final byte[] inline;

    /** Either {@code file} or {@code inline} is empty. */
    Segment(Origin origin, boolean sorted, long checkedAgainst, SegmentIndex index, String file, byte[] inline) {
        this.origin = origin;
        this.sorted = sorted;
        this.checkedAgainst = checkedAgainst;
        this.index = index;
        this.file = file;
        this.inline = inline;
    }

    Origin origin() {
        return origin;
    }

    /** Whether its changes are in the order of their groups. If not, they are new rows in order of arrival. */
    boolean isSorted() {
        return sorted;
    }

    long checkedAgainst() {
        return checkedAgainst;
    }

    SegmentIndex index() {
        return index;
    }

    public Volume volume() {
        return index.volume();
    }

    public Optional<String> file() {
        return file.isEmpty() ? Optional.empty() : Optional.of(file);
    }

    byte[] inline() {
        return inline;
    }

    /** Fails unless this process sees every segment whole. */
    public static void requireReadable(List<Segment> segments) throws IOException {
        Optional<String> file = firstUnreadable(segments);
        if (file.isPresent()) {
            throw new JournalException(
                    "The journal file " + file.get() + " was written by one task, but another cannot read it. Nothing"
                            + " is lost. Set 'sink.journal.dir' to a folder that all TaskManagers share.",
                    null);
        }
    }

    /** The first file that this process does not see whole. */
    public static Optional<String> firstUnreadable(List<Segment> segments) throws IOException {
        for (Segment segment : segments) {
            if (!segment.file.isEmpty() && JournalFiles.length(segment.file) != segment.index.length()) {
                return segment.file();
            }
        }
        return Optional.empty();
    }

    public void write(DataOutput out) throws IOException {
        out.writeInt(origin.writer);
        origin.sealed.write(out);
        out.writeBoolean(sorted);
        out.writeLong(checkedAgainst);
        index.write(out);
        out.writeUTF(file);
        Binary.writeBytes(inline, out);
    }

    public static Segment read(DataInput in) throws IOException {
        Origin origin = new Origin(in.readInt(), Volume.read(in));
        return new Segment(
                origin, in.readBoolean(), in.readLong(), SegmentIndex.read(in), in.readUTF(), Binary.readBytes(in));
    }
}
