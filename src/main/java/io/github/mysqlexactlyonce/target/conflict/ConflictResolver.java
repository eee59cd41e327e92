package io.github.mysqlexactlyonce.target.conflict;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.ChangeCompactor;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.protocol.KeyChangesSource;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.write.ChangeApplier;
import io.github.mysqlexactlyonce.target.write.ChangeApplier.Effort;
import io.github.mysqlexactlyonce.target.write.SqlSavepoint;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * Applies the chains that a unique or foreign key rejected, once all others are in. Folding and sorting lose the order
 * between keys, so a chain may be fine and still clash. In a constant number of passes, all in one transaction:
 *
 * <ol>
 *   <li>In a table that refers to itself, rows leave their old parents, and rows that are created anew go.
 *   <li>The chains are tried again. Those that still clash step aside, which breaks any cycle, and are tried once more.
 *   <li>In a table that refers to itself, deletes come last, so that they cascade only to rows that stayed.
 * </ol>
 *
 * <p>A chain that clashes even then is a bad row. It must not stay aside, so all is undone and repeated without it.
 */
public final class ConflictResolver {
    private final ChangeApplier applier;
    private final PendingChanges chains;
    private final Binding binding;
    private final ChangeCompactor folder;
    private final TemporaryUniqueValues parking;
    private final SelfReferenceBreaker detaching;

    private final BitSet all = new BitSet();
    private final BitSet recreated = new BitSet();
    private final BitSet doomed = new BitSet();

    public ConflictResolver(ChangeApplier applier, KeyChangesSource putOff) {
        this.applier = applier;
        this.chains = new PendingChanges(putOff);
        this.binding = applier.writer().binding();
        this.folder = binding.folder();
        this.parking = new TemporaryUniqueValues(applier.writer());
        this.detaching = new SelfReferenceBreaker(applier.writer());
    }

    public void settle() throws IOException {
        chains.forEach(chain -> {
            applier.accountForLeftOut(chain);
            int number = (int) chain.ordinal();
            Lifetime lifetime = lifetime(chain);
            all.set(number);
            recreated.set(number, !lifetime.oldRowGoes().isEmpty());
            doomed.set(number, !lifetime.rowGoes().isEmpty());
        });
        BitSet bad = new BitSet();
        while (true) {
            SqlSavepoint savepoint = new SqlSavepoint(applier.writer().session(), "before_settling", applier.counts());
            // A row may need a parent that the others' deletes take away.
            BitSet stillBad = write(bad, applier::prepare, Effort.AGAIN);
            BitSet clashing = arrange(without(all, bad));
            // A row that stepped aside for a change that was then refused has not come back.
            clashing.or(without(without(applier.takeSetAside(), bad), either(recreated, doomed)));
            if (clashing.isEmpty()) {
                write(stillBad, applier::prepare, Effort.LAST);
                return;
            }
            savepoint.rollBack();
            bad.or(clashing);
        }
    }

    /** Returns the chains that clash whatever the order. */
    private BitSet arrange(BitSet chosen) throws IOException {
        BitSet going = both(chosen, doomed);
        if (chosen.intersects(recreated)) {
            prepareRows(chosen, detaching::leaveParents);
            BitSet undeletable = writeWhileItHelps(both(chosen, recreated), part(Lifetime::oldRowGoes));
            if (!undeletable.isEmpty()) {
                return undeletable;
            }
        }
        UnaryOperator<KeyChanges> upserts = part(Lifetime::rowIsWritten);
        BitSet clashing = chains.pass(chosen, upserts, group -> applier.writeRoughly(group, Effort.AGAIN));
        if (!clashing.isEmpty()) {
            prepareRows(without(clashing, going), group -> parking.park(group, recreated));
            prepareRows(going, parking::parkDoomed);
            chains.pass(clashing, upserts, detaching::insertWithoutParents);
            // What is deleted anyway need not fit.
            clashing = without(writeWhileItHelps(clashing, upserts), going);
            if (!clashing.isEmpty() && !going.isEmpty()) {
                // If it did fit, it may have taken a value from a row that stays.
                prepareRows(going, parking::parkDoomed);
                clashing = writeWhileItHelps(clashing, upserts);
            }
            if (!clashing.isEmpty() && !binding.otherUniqueKeys().isEmpty()) {
                Lifting lifting = new Lifting(applier.writer());
                prepareRows(clashing, lifting::lift);
                clashing = writeWhileItHelps(without(clashing, lifting.lifted()), upserts);
                clashing.or(lifting.putBack(applier.counts()));
            }
        }
        if (!clashing.isEmpty()) {
            return clashing;
        }
        BitSet referenced = write(going, part(Lifetime::rowGoes), Effort.AGAIN);
        prepareRows(referenced, detaching::leaveParents);
        return writeWhileItHelps(referenced, part(Lifetime::rowGoes));
    }

    private BitSet writeWhileItHelps(BitSet chosen, UnaryOperator<KeyChanges> part) throws IOException {
        BitSet clashing = write(chosen, part, Effort.AGAIN);
        for (BitSet before = chosen; !clashing.equals(before); clashing = write(before, part, Effort.AGAIN)) {
            before = clashing;
        }
        return clashing;
    }

    private BitSet write(BitSet chosen, UnaryOperator<KeyChanges> part, Effort effort) throws IOException {
        return chains.pass(chosen, part, group -> applier.write(group, effort));
    }

    private void prepareRows(BitSet chosen, ThrowingConsumer<List<KeyChanges>, IOException> step) throws IOException {
        chains.pass(chosen, applier::prepare, group -> {
            step.accept(group);
            return List.of();
        });
    }

    private UnaryOperator<KeyChanges> part(Function<Lifetime, List<Change>> part) {
        return chain -> chain.with(part.apply(lifetime(chain)));
    }

    private Lifetime lifetime(KeyChanges chain) {
        return Lifetime.of(applier.prepare(chain).changes(), binding, folder);
    }

    private static BitSet both(BitSet first, BitSet second) {
        BitSet result = (BitSet) first.clone();
        result.and(second);
        return result;
    }

    private static BitSet either(BitSet first, BitSet second) {
        BitSet result = (BitSet) first.clone();
        result.or(second);
        return result;
    }

    private static BitSet without(BitSet first, BitSet second) {
        BitSet result = (BitSet) first.clone();
        result.andNot(second);
        return result;
    }
}
