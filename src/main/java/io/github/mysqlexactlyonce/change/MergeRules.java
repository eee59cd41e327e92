package io.github.mysqlexactlyonce.change;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.BitSet;
import java.util.List;

/** What a change does to a row that is already there. Columns are given by their position in the row. */
public final class MergeRules implements Serializable {
    private static final long serialVersionUID = 1L;

    public static final int NO_VERSION = -1;

    /** Every change overwrites every column. */
    private final BitSet insertOnly;

    private final boolean ignoresNull;
    private final int version;

    /** {@code insertOnly} holds the columns that only a new row takes. */
    public MergeRules(BitSet insertOnly, boolean ignoresNull, int version) {
        this.insertOnly = insertOnly;
        this.ignoresNull = ignoresNull;
        this.version = version;
    }

    /** Whether an update may leave some of the stored values. */
    boolean keepsStoredValues() {
        return ignoresNull || !insertOnly.isEmpty();
    }

    public boolean updates(int column) {
        return !insertOnly.get(column);
    }

    public boolean ignoresNull() {
        return ignoresNull;
    }

    /** Whether an update that is not too old puts this value into this column. */
    public boolean overwrites(int column, Literal value) {
        return updates(column) && !(ignoresNull && value.isNull());
    }

    public boolean hasVersion() {
        return version != NO_VERSION;
    }

    public int version() {
        return version;
    }

    List<Object> parts() {
        return List.of(insertOnly, ignoresNull, version);
    }

    void write(DataOutput out) throws IOException {
        byte[] bits = insertOnly.toByteArray();
        out.writeInt(bits.length);
        out.write(bits);
        out.writeBoolean(ignoresNull);
        out.writeInt(version);
    }

    static MergeRules read(DataInput in) throws IOException {
        byte[] bits = new byte[in.readInt()];
        in.readFully(bits);
        return new MergeRules(BitSet.valueOf(bits), in.readBoolean(), in.readInt());
    }
}
