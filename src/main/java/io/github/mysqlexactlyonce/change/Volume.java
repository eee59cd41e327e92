package io.github.mysqlexactlyonce.change;

import org.apache.flink.annotation.Internal;

/** An amount of changes. */
@Internal
public final class Volume {
    public static final Volume NONE = new Volume(0, 0);

    /** A change costs MySQL about as much as this many bytes of values do. Stored marks hold the result. */
    private static final int WORK_PER_CHANGE = 1000;

    private final long changes;
    private final long bytes;

    public Volume(long changes, long bytes) {
        this.changes = changes;
        this.bytes = bytes;
    }

    public long changes() {
        return changes;
    }

    /** Before compression. */
    public long bytes() {
        return bytes;
    }

    /** One number that grows with the time that MySQL needs, for narrow and wide rows alike. */
    public long work() {
        return changes * WORK_PER_CHANGE + bytes;
    }

    public Volume plus(Volume other) {
        return new Volume(changes + other.changes, bytes + other.bytes);
    }

    public Volume minus(Volume other) {
        return new Volume(changes - other.changes, bytes - other.bytes);
    }
}
