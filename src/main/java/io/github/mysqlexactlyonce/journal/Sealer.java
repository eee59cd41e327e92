package io.github.mysqlexactlyonce.journal;

import io.github.mysqlexactlyonce.change.ChangeBuffer;
import io.github.mysqlexactlyonce.change.ChangeStream;
import io.github.mysqlexactlyonce.change.Volume;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** Turns one writer's buffers into segments. */
@Internal
public final class Sealer {
    /** Up to this many bytes from all writers together, a checkpoint's changes need no files of their own. */
    private static final int INLINE_BYTES = 512 << 10;

    /** What all writers together may put into one checkpoint where there is no journal. */
    private static final int MOST_BYTES_WITHOUT_JOURNAL = 64 << 20;

    private static final int SHARES_FOR_WAITING_ROWS = 16;

    private static final int SMALL_BYTES = 16 << 10;
    private static final int MOST_SMALL_BYTES = 8 << 20;

    private final @Nullable JournalFolder folder;
    private final int writer;
    private final int writers;
    private final String ending;
    private final int tooSmallForAFile;
    private final List<Segment> pending = new ArrayList<>();
    private long pendingInline;
    private Volume sealed = Volume.NONE;

    public Sealer(@Nullable JournalFolder folder, int writer, int writers) {
        this(folder, writer, writers, ".segment", 0);
    }

    /** Many tables, or many cascades, make many small segments. A file for each would hold up the checkpoint. */
    public static Sealer forManyTables(@Nullable JournalFolder folder, int writer, int writers) {
        return new Sealer(folder, writer, writers, ".segment", SMALL_BYTES);
    }

    /** For the rows that a step leaves waiting. What stays inline goes into the ledger, so it must be little. */
    public static Sealer forWaitingRows(@Nullable JournalFolder folder, long step) {
        return new Sealer(folder, 0, SHARES_FOR_WAITING_ROWS, "." + step + JournalFolder.WAITING, 0);
    }

    private Sealer(@Nullable JournalFolder folder, int writer, int writers, String ending, int tooSmallForAFile) {
        this.tooSmallForAFile = tooSmallForAFile;
        this.ending = ending;
        this.folder = folder;
        this.writer = writer;
        this.writers = writers;
    }

    /** Empties the buffer into a segment. */
    public void seal(ChangeBuffer buffer, boolean sorted, long checkedAgainst) throws IOException {
        copy(buffer, sorted, checkedAgainst);
        buffer.clear();
    }

    /** Like {@link #seal}, but the buffer keeps its changes. */
    public void copy(ChangeBuffer buffer, boolean sorted, long checkedAgainst) throws IOException {
        if (buffer.count() == 0) {
            return;
        }
        ChangeStream changes = (sorted ? buffer.sorted(checkedAgainst) : buffer.inOrder(checkedAgainst)).open();
        ByteArrayOutputStream inline = new ByteArrayOutputStream();
        String file = "";
        SegmentIndex index;
        if (folder == null
                || pendingInline + buffer.bytes() <= INLINE_BYTES / writers
                || (buffer.bytes() <= tooSmallForAFile && pendingInline <= MOST_SMALL_BYTES)) {
            index = BlockWriter.write(changes, buffer.bytes(), inline);
            pendingInline += index.length();
            requireWithinLimit();
        } else {
            file = folder.path() + "/" + UUID.randomUUID() + ending;
            index = folder.journal().write(file, true, out -> BlockWriter.write(changes, buffer.bytes(), out));
        }
        sealed = sealed.plus(index.volume());
        pending.add(new Segment(writer, sorted, checkedAgainst, index, file, inline.toByteArray()));
    }

    /** The segments sealed since the last hand-over. */
    public List<Segment> pending() {
        return Collections.unmodifiableList(pending);
    }

    /** All that this writer has sealed. */
    public Volume sealed() {
        return sealed;
    }

    /** Gives up the segments sealed since the last call. From here on only the ledger can say when they may go. */
    public List<Segment> handOver() {
        List<Segment> segments = List.copyOf(pending);
        pending.clear();
        pendingInline = 0;
        return segments;
    }

    /** Deletes the segments that no checkpoint can know of. */
    public void discard() throws IOException {
        if (folder != null) {
            folder.journal().delete(handOver());
        }
    }

    private void requireWithinLimit() throws JournalException {
        if (folder == null && pendingInline > MOST_BYTES_WITHOUT_JOURNAL / writers) {
            throw new JournalException(
                    "Without a journal the sink holds at most 64 MB of compressed rows for one commit, divided among its"
                            + " writers, and this job has more. Nothing is lost. Set 'sink.journal.dir', or Flink's"
                            + " execution.checkpointing.dir, to a folder that all TaskManagers share.",
                    null);
        }
    }
}
