package io.github.mysqlexactlyonce.journal;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.ChangeStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads the changes in some of a segment's blocks. */
final class BlockReader implements ChangeStream {
    private final String name;
    private final DataInputStream in;
    private final long checkedAgainst;
    private long left;
    private byte[] stored = new byte[0];
    private byte[] block = new byte[0];
    private int position;

    /** Reads {@code length} bytes of {@code in}, which stands at the start of a block. */
    BlockReader(String name, InputStream in, long length, long checkedAgainst) {
        this.name = name;
        this.in = new DataInputStream(in);
        this.left = length;
        this.checkedAgainst = checkedAgainst;
    }

    @Override
    public @Nullable Change next() throws IOException {
        if (position == block.length) {
            if (left == 0) {
                return null;
            }
            readBlock();
        }
        Change change = new Change(block, position, checkedAgainst);
        position += change.size();
        return change;
    }

    private void readBlock() throws IOException {
        int length;
        try {
            length = in.readInt();
            if (length <= BlockWriter.HEADER || length > left) {
                throw JournalException.damaged(name, null);
            }
            if (stored.length < length) {
                stored = new byte[length];
            }
            in.readFully(stored, 4, length - 4);
        } catch (EOFException cutShort) {
            throw JournalException.damaged(name, cutShort);
        }
        ByteBuffer header = ByteBuffer.wrap(stored);
        if (header.getInt(4) != StoredFormat.checksum(stored, 8, length)) {
            throw JournalException.damaged(name, null);
        }
        StoredFormat.requireKnown(name, header.getInt(8), BlockWriter.VERSION);
        // A new array each time, since changes that were handed out still view the old one.
        block = new byte[header.getInt(12)];
        BlockWriter.LZ4
                .safeDecompressor()
                .decompress(stored, BlockWriter.HEADER, length - BlockWriter.HEADER, block, 0);
        position = 0;
        left -= length;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
