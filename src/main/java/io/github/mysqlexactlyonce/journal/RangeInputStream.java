package io.github.mysqlexactlyonce.journal;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.apache.flink.core.fs.Path;

/**
 * Reads part of a file a chunk at a time, and holds no stream in between. An object store has few connections, and a
 * merge would otherwise keep one for each of its segments.
 */
final class RangeInputStream extends InputStream {
    static final int CHUNK_BYTES = 512 << 10;

    private final Path path;
    private final long end;
    private final ByteBuffer chunk;
    private long next;

    RangeInputStream(Path path, long from, long length) {
        this.path = path;
        this.next = from;
        this.end = from + length;
        this.chunk = ByteBuffer.allocate((int) Math.min(length, CHUNK_BYTES)).limit(0);
    }

    @Override
    public int read() throws IOException {
        return fill() ? chunk.get() & 0xff : -1;
    }

    @Override
    public int read(byte[] into, int offset, int most) throws IOException {
        if (!fill()) {
            return -1;
        }
        int count = Math.min(most, chunk.remaining());
        chunk.get(into, offset, count);
        return count;
    }

    private boolean fill() throws IOException {
        if (!chunk.hasRemaining() && next < end) {
            int count = Journal.read(path, in -> {
                        in.seek(next);
                        return in.readNBytes(chunk.array(), 0, (int) Math.min(end - next, chunk.capacity()));
                    })
                    .orElseThrow(() -> JournalException.missing(Journal.describe(path)));
            chunk.position(0).limit(count);
            next += chunk.limit();
        }
        return chunk.hasRemaining();
    }
}
