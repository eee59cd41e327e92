package io.github.mysqlexactlyonce.change;

import com.fasterxml.jackson.annotation.JsonInclude;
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

    /** Left out of a manifest unless it is set, so that a build without this rule can still read the others. */
    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    private boolean clearsOnDelete;

    /** {@code insertOnly} holds the columns that only a new row takes. */
    public MergeRules(Set<Integer> insertOnly, boolean ignoresNull, int version) {
        this.insertOnly = new LinkedHashSet<>(new TreeSet<>(insertOnly));
        this.ignoresNull = ignoresNull;
        this.version = version;
    }

    /**
     * The same rules for values, with these for whole rows.
     *
     * @param skipsAbsentRows whether an upsert only updates
     * @param clearsOnDelete whether a delete keeps the row, and sets the columns that an update sets to NULL
     */
    public MergeRules forRows(boolean skipsAbsentRows, boolean clearsOnDelete) {
        MergeRules rules = new MergeRules(insertOnly, ignoresNull, version);
        rules.skipsAbsentRows = skipsAbsentRows;
        rules.clearsOnDelete = clearsOnDelete;
        return rules;
    }

    public boolean skipsAbsentRows() {
        return skipsAbsentRows;
    }

    public boolean clearsOnDelete() {
        return clearsOnDelete;
    }

    /** Whether the change is a delete that takes its row out of the table. */
    public boolean removesRow(Change change) {
        return change.kind() == Change.Kind.DELETE && !clearsOnDelete;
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
        return List.of(insertOnly, ignoresNull, version, skipsAbsentRows, clearsOnDelete);
    }
}
