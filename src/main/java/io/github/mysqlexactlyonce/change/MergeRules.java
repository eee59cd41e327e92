package io.github.mysqlexactlyonce.change;

import java.io.Serializable;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.annotation.Internal;

/** What a change does to a row that is already there. Columns are given by their position in the row. */
@Internal
public final class MergeRules implements Serializable {
    private static final long serialVersionUID = 1L;

    public static final int NO_VERSION = -1;

    private final Set<Integer> insertOnly;

    private final boolean ignoresNull;
    private final int version;
    private boolean skipsAbsentRows;

    /** {@code insertOnly} holds the columns that only a new row takes. */
    public MergeRules(Set<Integer> insertOnly, boolean ignoresNull, int version) {
        this.insertOnly = new LinkedHashSet<>(new TreeSet<>(insertOnly));
        this.ignoresNull = ignoresNull;
        this.version = version;
    }

    /** For an UPDATE statement, which must not bring back a row that was deleted after its scan. */
    public MergeRules skippingAbsentRows() {
        MergeRules rules = new MergeRules(insertOnly, ignoresNull, version);
        rules.skipsAbsentRows = true;
        return rules;
    }

    public boolean skipsAbsentRows() {
        return skipsAbsentRows;
    }

    /** Whether an update may leave some of the stored values. */
    boolean keepsStoredValues() {
        return ignoresNull || !insertOnly.isEmpty();
    }

    public boolean updates(int column) {
        return !insertOnly.contains(column);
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
        return List.of(insertOnly, ignoresNull, version, skipsAbsentRows);
    }
}
