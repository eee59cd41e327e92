package io.github.mysqlexactlyonce.journal;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.ChangeStream;
import io.github.mysqlexactlyonce.change.Volume;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.fs.Path;

/** Describes a run of changes that one writer sealed, and either holds its bytes or names their file. */
@Internal
public final class Segment {
    private final int writer;
    private final boolean sorted;
    private final long checkedAgainst;
    private final SegmentIndex index;
    private final String file;
    private final byte[] inline;

    /** Either {@code file} or {@code inline} is empty. */
    Segment(int writer, boolean sorted, long checkedAgainst, SegmentIndex index, String file, byte[] inline) {
        this.writer = writer;
        this.sorted = sorted;
        this.checkedAgainst = checkedAgainst;
        this.index = index;
        this.file = file;
        this.inline = inline;
    }

    int writer() {
        return writer;
    }

    /** Whether its changes are in the order of their sort keys. If not, they are new rows in order of arrival. */
    public boolean isSorted() {
        return sorted;
    }

    long checkedAgainst() {
        return checkedAgainst;
    }

    SegmentIndex index() {
        return index;
    }

    Optional<String> file() {
        return file.isEmpty() ? Optional.empty() : Optional.of(file);
    }

    int inlineBytes() {
        return inline.length;
    }

    /** Opens the blocks from one mark up to another. */
    ChangeStream open(Journal journal, int fromMark, int toMark) throws IOException {
        long from = index.offset(fromMark);
        long length = index.offset(toMark) - from;
        if (file.isEmpty()) {
            InputStream bytes = new ByteArrayInputStream(inline, (int) from, (int) length);
            return new BlockReader("A segment in the checkpoint", bytes, length, checkedAgainst);
        }
        Path path = journal.locate(file);
        return new BlockReader(
                Journal.describe(path), new RangeInputStream(path, from, length), length, checkedAgainst);
    }

    public static Volume volume(List<Segment> segments) {
        return segments.stream().map(segment -> segment.index.volume()).reduce(Volume.NONE, Volume::plus);
    }

    static boolean have(List<Segment> segments, Predicate<Change.Kind> kinds) {
        return segments.stream().anyMatch(segment -> segment.index.has(kinds));
    }
}
