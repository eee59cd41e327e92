package io.github.mysqlexactlyonce.change;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/**
 * One change to one row, as a view of its bytes.
 *
 * <pre>kind (1 byte), length of the sort key (2), length of the row (4), source (2), sort key, row</pre>
 *
 * <p>The row is SQL literals with commas between them, ready to be copied into a statement. Two changes have the
 * same sort key exactly if MySQL takes their keys for one. Only segments of format version 1, which hold no
 * retractions, may give one sort key to different keys.
 */
@Internal
public final class Change {
    /** What a change does. */
    public enum Kind {
        /** A new row, whatever the table holds. Applying it twice makes two. */
        INSERT(0),
        UPSERT(1),
        /** Holds only the key and the version. */
        DELETE(2),
        /** The {@code op} column made no sense. Its value follows as one more field. */
        UNKNOWN_OPERATION(3),
        /**
         * Takes a row back, and holds only the key and the version. With the key's next upsert it is one update; if
         * none follows, it is a delete.
         */
        RETRACT(4);

        private final int code;

        Kind(int code) {
            this.code = code;
        }

        /** How segments store it. */
        public int code() {
            return code;
        }

        public boolean isRemoval() {
            return this == DELETE || this == RETRACT;
        }
    }

    /** In place of a table's fingerprint: the values must be checked before they are written. */
    public static final long UNCHECKED = 0;

    private static final Kind[] KINDS =
            Stream.of(Kind.values()).sorted(Comparator.comparingInt(Kind::code)).toArray(Kind[]::new);
    /** Sources from here on are changes that wait, and count the seconds. */
    private static final int WAITING = 0x8000;

    public static final int LONGEST_WAIT_SECONDS = 0x7fff;

    private static final int HEADER = 9;
    private static final int ONE_SPELLING = 0x40;
    private static final int HAS_RANK = 0x20;
    private static final int KIND = 0x1f;

    private final byte[] data;
    private final int start;
    private final int rowStart;
    private final int end;
    private final long checkedAgainst;

    /** Views the change that begins at {@code start}. */
    public Change(byte[] data, int start, long checkedAgainst) {
        this.data = data;
        this.start = start;
        this.rowStart = start + HEADER + sortKeyLength(data, start);
        this.end = rowStart
                + ((data[start + 3] << 24)
                        | ((data[start + 4] & 0xff) << 16)
                        | ((data[start + 5] & 0xff) << 8)
                        | (data[start + 6] & 0xff));
        this.checkedAgainst = checkedAgainst;
    }

    /**
     * Makes a change in {@code scratch}, valid until that is used again.
     *
     * @param hasOneSpelling whether the key can be spelt in no other way, as a whole number cannot
     */
    public static Change of(
            Kind kind,
            ByteBuilder sortKey,
            boolean hasOneSpelling,
            ByteBuilder row,
            long checkedAgainst,
            ByteBuilder scratch) {
        scratch.truncate(0);
        scratch.appendByte(kind.code() | (hasOneSpelling ? ONE_SPELLING : 0));
        scratch.appendBits(((long) sortKey.length() << 48) | ((long) row.length() << 16));
        scratch.append(sortKey.array(), 0, sortKey.length()).append(row.array(), 0, row.length());
        return new Change(scratch.array(), 0, checkedAgainst);
    }

    static int sortKeyLength(byte[] data, int start) {
        return ((data[start + 1] & 0xff) << 8) | (data[start + 2] & 0xff);
    }

    static int sortKeyStart(int start) {
        return start + HEADER;
    }

    public Kind kind() {
        return KINDS[data[start] & KIND];
    }

    /** The fingerprint of the table whose columns the values are known to fit. */
    public long checkedAgainst() {
        return checkedAgainst;
    }

    /** How long it had waited for other changes when it was last stored; -1 if it comes straight from its writer. */
    public int waitedSeconds() {
        return source() < WAITING ? -1 : source() - WAITING;
    }

    /** A copy that has waited this long. */
    public Change afterWaiting(long seconds) {
        return copy().from(WAITING + (int) Math.min(seconds, LONGEST_WAIT_SECONDS));
    }

    /** Numbers the writers and batches of a stage. Only the changes of one source are known to be in order of arrival. */
    int source() {
        return ((data[start + 7] & 0xff) << 8) | (data[start + 8] & 0xff);
    }

    public int size() {
        return end - start;
    }

    public byte[] sortKey() {
        return Arrays.copyOfRange(data, start + HEADER, rowStart);
    }

    public int compareSortKey(Change other) {
        return Arrays.compareUnsigned(data, start + HEADER, rowStart, other.data, other.start + HEADER, other.rowStart);
    }

    public int compareSortKey(byte[] sortKey) {
        return Arrays.compareUnsigned(data, start + HEADER, rowStart, sortKey, 0, sortKey.length);
    }

    boolean hasOneSpelling() {
        return (data[start] & ONE_SPELLING) != 0;
    }

    int sortKeyHash() {
        long hash = 0;
        for (int i = start + HEADER; i < rowStart; i++) {
            hash = hash * 257 + data[i];
        }
        return (int) ((hash * 0x9E3779B97F4A7C15L) >>> 32);
    }

    /** The first {@code count} fields of the row. */
    public Literal[] fields(int count) {
        Literal[] fields = new Literal[count];
        int from = rowStart;
        for (int i = 0; i < count; i++) {
            int to = Literal.end(data, from, end);
            fields[i] = new Literal(data, from, to);
            from = to + 1;
        }
        return fields;
    }

    public Literal field(int index) {
        return fields(index + 1)[index];
    }

    /** Whether one more field follows the row's own, and is its {@linkplain #rank rank}. */
    public boolean hasRank() {
        return (data[start] & HAS_RANK) != 0;
    }

    /**
     * The newest stored version that this change replaces, or NULL for any. It is the change's own version, unless the
     * change has absorbed the retraction of a newer one.
     */
    public Literal rank(RowLayout layout) {
        return field(hasRank() ? layout.size() : layout.rules().version());
    }

    /** The same change with a higher {@linkplain #rank rank}. */
    Change withRank(RowLayout layout, Literal rank) {
        Literal[] fields = Arrays.copyOf(fields(layout.size()), layout.size() + 1);
        fields[layout.size()] = rank;
        Change ranked = withFields(fields, checkedAgainst);
        ranked.data[ranked.start] |= HAS_RANK;
        return ranked;
    }

    /** A copy with another sort key. */
    public Change withSortKey(ByteBuilder sortKey) {
        return of(
                kind(),
                sortKey,
                false,
                new ByteBuilder().append(data, rowStart, end),
                checkedAgainst,
                new ByteBuilder());
    }

    /** A copy of another kind. */
    public Change as(Kind kind) {
        byte[] copy = Arrays.copyOfRange(data, start, end);
        copy[0] = (byte) ((copy[0] & ~KIND) | kind.code());
        return new Change(copy, 0, checkedAgainst);
    }

    /** The same change to the same key, with other values and no rank of its own. */
    public Change withFields(Literal[] fields, long fieldsCheckedAgainst) {
        ByteBuilder row = new ByteBuilder();
        for (Literal field : fields) {
            field.appendTo(row);
            row.append(',');
        }
        row.truncate(row.length() - 1);
        ByteBuilder sortKey = new ByteBuilder().append(data, start + HEADER, rowStart);
        return of(kind(), sortKey, hasOneSpelling(), row, fieldsCheckedAgainst, new ByteBuilder());
    }

    /** A copy that no longer depends on the bytes that this one views. */
    public Change copy() {
        return new Change(Arrays.copyOfRange(data, start, end), 0, checkedAgainst);
    }

    public void appendRowTo(ByteBuilder text) {
        text.append(data, rowStart, end);
    }

    public void appendTo(ByteBuilder text) {
        text.append(data, start, end);
    }

    /** Records its {@link #source()}, in the bytes that it views. */
    public Change from(int source) {
        data[start + 7] = (byte) (source >> 8);
        data[start + 8] = (byte) source;
        return this;
    }

    void copyTo(byte[] target, int offset) {
        System.arraycopy(data, start, target, offset, end - start);
    }

    @Override
    public String toString() {
        return kind() + " " + new String(data, rowStart, end - rowStart, UTF_8);
    }
}
