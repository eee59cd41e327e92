package io.github.mysqlexactlyonce.target.conflict;

import static java.util.Objects.requireNonNull;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.mysql.schema.ForeignKey;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.write.ChangeApplier;
import io.github.mysqlexactlyonce.target.write.StoredRows;
import java.io.IOException;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to apply keys that clashed. Folding and sorting lose the order between keys, so it takes one that works
 * wherever any does:
 *
 * <ol>
 *   <li>Old rows go. In a table that refers to itself, the other rows first leave their parents.
 *   <li>Rows are written. Those that clash step aside, which breaks any cycle, and are tried again.
 *   <li>In a table that refers to itself, final deletes come last, so that they cascade only to rows that stayed.
 * </ol>
 */
final class Arrangement {
    private final ChangeApplier applier;
    private final PendingChanges pending;
    private final @Nullable ChangeApplier replacing;
    private final Binding binding;
    private final TemporaryUniqueValues temporaryValues;
    private final SelfReferenceBreaker selfReferences;
    private final UnaryOperator<List<Change>> oldRowGoes = part(Lifetime::oldRowGoes);
    private final UnaryOperator<List<Change>> rowIsWritten = part(Lifetime::rowIsWritten);
    private final UnaryOperator<List<Change>> rowGoes = part(Lifetime::rowGoes);
    private final UnaryOperator<List<Change>> newValues = part(Lifetime::newValues);

    /** {@code replacing} deletes the rows that are made anew, if their children are in the way. */
    Arrangement(ChangeApplier applier, PendingChanges pending, @Nullable ChangeApplier replacing) {
        this.replacing = replacing;
        this.applier = applier;
        this.pending = pending;
        this.binding = applier.writer().binding();
        this.temporaryValues = new TemporaryUniqueValues(applier, pending);
        this.selfReferences = new SelfReferenceBreaker(applier.writer());
    }

    /** Returns the keys that clash whatever the order. If there are any, rows are left aside and all must be undone. */
    BitSet apply(BitSet chosen) throws IOException {
        if (binding.table().incomingKeys().stream().anyMatch(key -> key.onUpdate() == ForeignKey.Action.SET_NULL)) {
            // A value that a row only passes through is skipped if it clashes, but must still cut the children loose.
            temporaryValues.reset();
            while (temporaryValues.parkSome(chosen, part(Lifetime::passingValues), false)) {
                // Each spare value may take only some of the rows.
            }
        }
        temporaryValues.reset();
        BitSet early = having(chosen, oldRowGoes);
        if (!early.isEmpty()) {
            leaveParents(chosen);
            BitSet undeletable = writeWhileItHelps(early, oldRowGoes);
            BitSet replaced = replaced(undeletable);
            undeletable = either(
                    without(undeletable, replaced),
                    pending.pass(
                            replaced,
                            oldRowGoes,
                            keys -> requireNonNull(replacing).tryToWrite(keys, false, pending::refused)));
            if (!undeletable.isEmpty()) {
                return undeletable;
            }
        }
        BitSet doomed = having(chosen, rowGoes);
        // New rows come last where they could take the only spare value.
        BitSet late = binding.constraints().hasScarceValues() ? absent(chosen) : new BitSet();
        BitSet clashing = place(without(chosen, late), doomed);
        if (!late.isEmpty()) {
            clashing = place(either(clashing, late), doomed);
        }
        if (doomed.isEmpty()) {
            return clashing;
        }
        // What still clashes may need the values of the rows that go. A row that a cascade took would fire no trigger.
        leaveParents(binding.table().cascadesToItself() ? either(clashing, doomed) : clashing);
        BitSet referenced = write(doomed, rowGoes, false, false);
        leaveParents(referenced);
        BitSet undeletable = writeWhileItHelps(referenced, rowGoes);
        return either(undeletable, place(clashing, doomed));
    }

    /** The chosen keys that delete a row. */
    BitSet deleting(BitSet chosen) throws IOException {
        return either(having(chosen, oldRowGoes), having(chosen, rowGoes));
    }

    /** The chosen keys whose rows are deleted and made anew, if children cannot stop that. */
    BitSet replaced(BitSet chosen) throws IOException {
        return replacing == null
                ? new BitSet()
                : without(having(having(chosen, oldRowGoes), rowIsWritten), having(chosen, rowGoes));
    }

    BitSet absent(BitSet chosen) throws IOException {
        return pending.pass(chosen, UnaryOperator.identity(), new StoredRows(applier.writer())::absent);
    }

    /** Returns the keys that do not fit, except for the {@code doomed}, which need not. */
    private BitSet place(BitSet chosen, BitSet doomed) throws IOException {
        BitSet clashing = write(chosen, rowIsWritten, true, false);
        if (clashing.isEmpty()) {
            return clashing;
        }
        // A scarce value is used only once no row is left that wants it.
        temporaryValues.parkSome(clashing, newValues, true);
        do {
            if (selfReferences.canDetach()) {
                pending.pass(clashing, rowIsWritten, selfReferences::insertWithoutParents);
            }
            clashing = writeWhileItHelps(clashing, rowIsWritten);
        } while (!without(clashing, doomed).isEmpty() && temporaryValues.parkSome(clashing, newValues, false));
        return without(clashing, doomed);
    }

    /** Every other pass goes backwards, so that rows that wait for each other in either order take two. */
    private BitSet writeWhileItHelps(BitSet chosen, UnaryOperator<List<Change>> part) throws IOException {
        BitSet clashing = chosen;
        BitSet before;
        boolean backwards = false;
        do {
            before = clashing;
            clashing = write(before, part, false, backwards);
            backwards = !backwards;
        } while (!clashing.equals(before));
        return clashing;
    }

    private BitSet write(BitSet chosen, UnaryOperator<List<Change>> part, boolean roughly, boolean backwards)
            throws IOException {
        return pending.pass(chosen, part, keys -> {
            if (backwards) {
                Collections.reverse(keys);
            }
            return applier.tryToWrite(keys, roughly, pending::refused);
        });
    }

    private void leaveParents(BitSet chosen) throws IOException {
        if (selfReferences.canDetach()) {
            pending.pass(chosen, part(Lifetime::current), selfReferences::leaveParents);
        }
    }

    private BitSet having(BitSet chosen, UnaryOperator<List<Change>> part) throws IOException {
        return pending.pass(chosen, part, keys -> keys);
    }

    private UnaryOperator<List<Change>> part(Function<Lifetime, List<Change>> part) {
        return changes -> part.apply(new Lifetime(changes, binding));
    }

    static BitSet either(BitSet first, BitSet second) {
        BitSet result = (BitSet) first.clone();
        result.or(second);
        return result;
    }

    static BitSet without(BitSet first, BitSet second) {
        BitSet result = (BitSet) first.clone();
        result.andNot(second);
        return result;
    }
}
