package io.github.mysqlexactlyonce.change;

import io.github.mysqlexactlyonce.change.Change.Kind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Replaces two changes that follow each other by one that has the same effect on any table. */
public final class ChangeCompactor {
    public static final int NO_AUTO_INCREMENT = -1;

    private final RowLayout layout;
    private final MergeRules rules;
    private final int autoIncrement;
    private final boolean keepsUpsertBeforeDelete;
    private final int fieldsUpToKey;
    private final boolean mayBeStale;

    /**
     * @param autoIncrement a field outside the key in which 0 or NULL leaves the stored value
     * @param keepsUpsertBeforeDelete whether other rows may have referred to a row while it existed
     */
    public ChangeCompactor(RowLayout layout, int autoIncrement, boolean keepsUpsertBeforeDelete) {
        this(layout, autoIncrement, keepsUpsertBeforeDelete, layout.rules().hasVersion());
    }

    private ChangeCompactor(RowLayout layout, int autoIncrement, boolean keepsUpsertBeforeDelete, boolean mayBeStale) {
        this.mayBeStale = mayBeStale;
        this.layout = layout;
        this.rules = layout.rules();
        this.autoIncrement = autoIncrement;
        this.keepsUpsertBeforeDelete = keepsUpsertBeforeDelete;
        this.fieldsUpToKey =
                layout.key().stream().mapToInt(field -> field + 1).max().orElse(0);
    }

    /** For changes of which the first is known to be no older than the stored row. */
    public ChangeCompactor forCurrentChanges() {
        return new ChangeCompactor(layout, autoIncrement, keepsUpsertBeforeDelete, false);
    }

    /** Folds changes of one group, in order of arrival, as far as they go. */
    public List<Change> fold(List<Change> changes) {
        if (changes.size() == 1) {
            return changes;
        }
        List<Change> kept = new ArrayList<>();
        for (Change change : changes) {
            Change last = change;
            while (!kept.isEmpty()) {
                Change folded = fold(kept.get(kept.size() - 1), last);
                if (folded == null) {
                    break;
                }
                kept.remove(kept.size() - 1);
                last = folded;
            }
            kept.add(last);
        }
        return kept;
    }

    /** Null if both changes, which are of one group, must stay. */
    @Nullable
    Change fold(Change earlier, Change later) {
        if (!isByKey(earlier) || !isByKey(later) || !haveSameKey(earlier, later)) {
            return null;
        }
        if (earlier.kind() == Kind.DELETE && later.kind() == Kind.UPSERT) {
            // The delete resets the columns that Flink does not know.
            return null;
        }
        if (rules.hasVersion() && isOlder(later, earlier)) {
            return earlier;
        }
        if (later.kind() == Kind.DELETE) {
            return keepsUpsertBeforeDelete && earlier.kind() == Kind.UPSERT ? null : later;
        }
        return rules.keepsStoredValues() || autoIncrement != NO_AUTO_INCREMENT ? combine(earlier, later) : later;
    }

    public boolean haveSameKey(Change first, Change second) {
        if (first.groupIsKey() && second.groupIsKey()) {
            return first.compareGroup(second) == 0;
        }
        Literal[] firstFields = first.fields(fieldsUpToKey);
        Literal[] secondFields = second.fields(fieldsUpToKey);
        for (int field : layout.key()) {
            if (firstFields[field].compareBytes(secondFields[field]) != 0) {
                return false;
            }
        }
        return true;
    }

    private @Nullable Change combine(Change earlier, Change later) {
        Literal[] kept = earlier.fields(layout.size());
        Literal[] fields = later.fields(layout.size());
        boolean changed = false;
        for (int i = 0; i < fields.length; i++) {
            boolean overwrites = rules.overwrites(i, fields[i]) && !(i == autoIncrement && fields[i].isNullOrZero());
            if (!overwrites && kept[i].compareBytes(fields[i]) != 0) {
                if (mayBeStale && rules.updates(i)) {
                    // Whether the earlier value lands depends on the stored version.
                    return null;
                }
                fields[i] = kept[i];
                changed = true;
            }
        }
        long checked = earlier.checkedAgainst() == later.checkedAgainst() ? later.checkedAgainst() : Change.UNCHECKED;
        return changed ? later.withFields(fields, checked) : later;
    }

    private boolean isOlder(Change change, Change than) {
        Literal version = change.field(rules.version());
        Literal other = than.field(rules.version());
        if (version.isNull() || other.isNull()) {
            // Only a delete may lack a version, and then it outranks all.
            return !version.isNull();
        }
        if (version.isText()) {
            return version.compareBytes(other) < 0;
        }
        long whole = version.asLong();
        long otherWhole = other.asLong();
        if (whole != Literal.NOT_A_LONG && otherWhole != Literal.NOT_A_LONG) {
            return whole < otherWhole;
        }
        return version.asNumber().orElseThrow().compareTo(other.asNumber().orElseThrow()) < 0;
    }

    private static boolean isByKey(Change change) {
        return change.kind() == Kind.UPSERT || change.kind() == Kind.DELETE;
    }
}
