package io.github.mysqlexactlyonce.change;

import io.github.mysqlexactlyonce.change.Change.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** Replaces two changes that follow each other by one that has the same effect on any table. */
@Internal
public final class ChangeCompactor {
    public static final int NO_AUTO_INCREMENT = -1;

    private final RowLayout layout;
    private final MergeRules rules;
    private final int autoIncrement;
    private final Predicate<Literal> asksForId;
    private final boolean keepsUpsertBeforeDelete;
    private final int fieldsUpToKey;
    private final boolean areCurrent;

    /**
     * @param autoIncrement a field outside the key in which a value that {@code asksForId} leaves the stored one
     * @param keepsUpsertBeforeDelete whether other rows may have referred to a row while it existed
     */
    public ChangeCompactor(
            RowLayout layout, int autoIncrement, Predicate<Literal> asksForId, boolean keepsUpsertBeforeDelete) {
        this(layout, autoIncrement, asksForId, keepsUpsertBeforeDelete, false);
    }

    private ChangeCompactor(
            RowLayout layout,
            int autoIncrement,
            Predicate<Literal> asksForId,
            boolean keepsUpsertBeforeDelete,
            boolean areCurrent) {
        this.asksForId = asksForId;
        this.areCurrent = areCurrent;
        this.layout = layout;
        this.rules = layout.rules();
        this.autoIncrement = autoIncrement;
        this.keepsUpsertBeforeDelete = keepsUpsertBeforeDelete;
        this.fieldsUpToKey =
                layout.key().stream().mapToInt(field -> field + 1).max().orElse(0);
    }

    /** For changes of one key in any spelling, of which the first is known to be no older than the stored row. */
    public ChangeCompactor forCurrentChanges() {
        return new ChangeCompactor(layout, autoIncrement, asksForId, keepsUpsertBeforeDelete, true);
    }

    /** Folds changes of one sort key, in order of arrival, as far as they go. */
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

    /**
     * Turns each retraction among the changes of one key into what it means: nothing of its own if an upsert follows,
     * in whatever spelling of the key, and otherwise a delete. Returns the same list if it has no retraction.
     */
    public List<Change> resolveRetractions(List<Change> changes) {
        if (changes.stream().noneMatch(change -> change.kind() == Kind.RETRACT)) {
            return changes;
        }
        List<Change> resolved = new ArrayList<>(changes);
        for (int i = resolved.size() - 1; i >= 0; i--) {
            Change change = resolved.get(i);
            if (change.kind() == Kind.RETRACT) {
                int next = i + 1;
                while (next < resolved.size() && !isByKey(resolved.get(next))) {
                    next++;
                }
                if (next < resolved.size() && resolved.get(next).kind() == Kind.UPSERT) {
                    resolved.set(next, inheritRank(change, resolved.get(next)));
                    resolved.remove(i);
                } else {
                    resolved.set(i, change.as(Kind.DELETE));
                }
            }
        }
        return resolved;
    }

    /** Null if both changes, which are of one sort key, must stay. */
    @Nullable
    Change fold(Change earlier, Change later) {
        if (!isByKey(earlier) || !isByKey(later) || !(areCurrent || haveSameKey(earlier, later))) {
            return null;
        }
        if (earlier.kind() == Kind.RETRACT && later.kind() == Kind.UPSERT) {
            return inheritRank(earlier, later);
        }
        if (earlier.kind() != later.kind() && !(earlier.kind() == Kind.UPSERT && later.kind() == Kind.DELETE)) {
            // A delete resets the columns that Flink does not know, and a retraction may yet be part of an update.
            return null;
        }
        if (rules.hasVersion() && isOlder(later.rank(layout), earlier.field(rules.version()))) {
            return earlier;
        }
        if (later.kind().isRemoval()) {
            // A delete that only clears a row does not undo its insertion.
            boolean keepsBoth = earlier.kind() == Kind.UPSERT && (keepsUpsertBeforeDelete || rules.clearsOnDelete());
            return keepsBoth ? null : inheritRank(earlier, later);
        }
        Change folded =
                rules.keepsStoredValues() || autoIncrement != NO_AUTO_INCREMENT ? combine(earlier, later) : later;
        return folded == null ? null : inheritRank(earlier, inheritRank(later, folded));
    }

    /**
     * Two changes with the effect of an upsert and the delete that clears its row, of which the first holds none of the
     * values that are cleared, and so cannot clash over them.
     */
    public List<Change> withoutClearedValues(Change upsert, Change delete, List<Integer> clearedFields) {
        Literal[] fields = upsert.fields(layout.size());
        clearedFields.forEach(field -> fields[field] = Literal.NULL);
        Change blank = upsert.withFields(fields, upsert.checkedAgainst());
        return List.of(
                rules.hasVersion() ? blank.withRank(layout, upsert.rank(layout)) : blank, inheritRank(upsert, delete));
    }

    /** Where {@code earlier} would have taken effect, so must {@code heir}, whatever its own version. */
    private Change inheritRank(Change earlier, Change heir) {
        return rules.hasVersion() && earlier != heir && isOlder(heir.rank(layout), earlier.rank(layout))
                ? heir.withRank(layout, earlier.rank(layout))
                : heir;
    }

    public boolean haveSameKey(Change first, Change second) {
        if (first.hasOneSpelling() && second.hasOneSpelling()) {
            return first.compareSortKey(second) == 0;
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
            boolean overwrites = rules.overwrites(i, fields[i]) && !(i == autoIncrement && asksForId.test(fields[i]));
            if (!overwrites && kept[i].compareBytes(fields[i]) != 0) {
                if (!areCurrent && rules.hasVersion() && rules.updates(i)) {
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

    /** Whether a change with the first version leaves a row with the second as it is. */
    public static boolean isOlder(Literal version, Literal other) {
        if (version.isNull() || other.isNull()) {
            // Only a removal may lack a version, and then it outranks all.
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
        return change.kind() == Kind.UPSERT || change.kind().isRemoval();
    }
}
