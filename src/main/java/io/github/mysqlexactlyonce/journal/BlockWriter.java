package io.github.mysqlexactlyonce.journal;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.ChangeStream;
import io.github.mysqlexactlyonce.change.Volume;
import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;

/**
 * Writes changes in the segment format: a run of blocks, each of which can be read by itself.
 *
 * <pre>stored length (4 bytes), checksum of the rest (4), format version (4), raw length (4), LZ4 data</pre>
 */
final class BlockWriter {
    /** Version 2 only added a kind of change, so one reader serves both. */
    static final int VERSION = 2;

    static final int HEADER = 16;

    static final LZ4Factory LZ4 = LZ4Factory.fastestInstance();

    static final int BLOCK_BYTES = 32 << 10;
    private static final int MARKS = 64;

    private final OutputStream out;
    private final LZ4Compressor compressor = LZ4.fastCompressor();
    private final ByteBuilder block = new ByteBuilder();
    private byte[] stored = new byte[0];
    private long offset;

    private BlockWriter(OutputStream out) {
        this.out = out;
    }

    /** {@code expectedBytes} only spaces the marks. */
    static SegmentIndex write(ChangeStream changes, long expectedBytes, OutputStream out) throws IOException {
        BlockWriter writer = new BlockWriter(out);
        List<SegmentIndex.Mark> marks = new ArrayList<>();
        Volume total = Volume.NONE;
        int kinds = 0;
        int largest = 0;
        Change change = changes.next();
        while (change != null) {
            long start = writer.offset;
            byte[] firstSortKey = change.sortKey();
            long count = 0;
            long bytes = 0;
            while (change != null && bytes <= Math.max(expectedBytes / MARKS, BLOCK_BYTES / 4)) {
                writer.add(change);
                kinds |= 1 << change.kind().code();
                largest = Math.max(largest, change.size());
                count++;
                bytes += change.size();
                change = changes.next();
            }
            writer.flush();
            Volume marked = new Volume(count, bytes);
            marks.add(new SegmentIndex.Mark(start, firstSortKey, marked.work()));
            total = total.plus(marked);
        }
        return new SegmentIndex(total, kinds, largest, writer.offset, marks);
    }

    private void add(Change change) throws IOException {
        if (block.length() >= BLOCK_BYTES) {
            flush();
        }
        change.appendTo(block);
    }

    private void flush() throws IOException {
        int room = compressor.maxCompressedLength(block.length());
        if (stored.length < HEADER + room) {
            stored = new byte[HEADER + room];
        }
        int length = HEADER + compressor.compress(block.array(), 0, block.length(), stored, HEADER, room);
        ByteBuffer header =
                ByteBuffer.wrap(stored).putInt(0, length).putInt(8, VERSION).putInt(12, block.length());
        header.putInt(4, StoredFormat.checksum(stored, 8, length));
        out.write(stored, 0, length);
        offset += length;
        block.truncate(0);
    }
}
