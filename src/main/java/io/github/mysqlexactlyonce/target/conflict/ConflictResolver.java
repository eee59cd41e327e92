package io.github.mysqlexactlyonce.target.conflict;

import static io.github.mysqlexactlyonce.target.conflict.Arrangement.either;
import static io.github.mysqlexactlyonce.target.conflict.Arrangement.without;

import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.protocol.WaitingRows;
import io.github.mysqlexactlyonce.target.write.ChangeApplier;
import io.github.mysqlexactlyonce.target.write.SqlSavepoint;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Applies the keys that a unique or foreign key refused, once all others are in, and all in one transaction. An {@link
 * Arrangement} in which a key still clashes is undone, and repeated without that key and those that relied on it. Such
 * keys are first offered to the waiting rows. Of those that may not wait, only the changes that clash are bad rows.
 */
@Internal
public final class ConflictResolver {
    /** After these, a key that clashes is no longer searched for earlier changes that fit, unless they fit on their own. */
    private static final int MOST_CAREFUL_ROUNDS = 16;

    private final ChangeApplier applier;
    private final TableDefinition table;
    private final PendingChanges pending;
    private final WaitingRows waitingRows;
    private final Arrangement arrangement;
    private final RowDependencies dependencies;

    /** The keys of which nothing is applied. */
    private final BitSet blocked = new BitSet();

    /** Those among them that another table is in the way of. */
    private final BitSet foreign = new BitSet();

    /** No statement takes more than {@code mostKeys}. */
    public ConflictResolver(ChangeApplier applier, KeyChanges.Source deferred, WaitingRows waitingRows, int mostKeys)
            throws MySqlException {
        this.applier = applier;
        this.table = applier.writer().binding().table();
        this.pending = new PendingChanges(deferred, applier, mostKeys);
        this.waitingRows = waitingRows;
        this.arrangement = new Arrangement(
                applier,
                pending,
                waitingRows.childrenComeNext() ? applier.forReplacedRows().orElse(null) : null);
        this.dependencies = new RowDependencies(pending, applier.writer());
    }

    public void settle() throws IOException {
        BitSet all = new BitSet();
        pending.forEach((number, key) -> all.set(number));
        SqlSavepoint start = savepoint("before_resolving");
        applyWholeKeys(all);
        BitSet kept = offerBlocked();
        if (!kept.equals(blocked)) {
            if (!applier.setsBadRowsAside()) {
                // The first of them will most likely end the job, so spare the search.
                pending.pass(without(foreign, kept), UnaryOperator.identity(), keys -> {
                    for (KeyChanges key : keys) {
                        applier.writeOrReject(key.changes().get(key.changes().size() - 1));
                    }
                    return List.of();
                });
            }
            start.rollBack();
            applyGoodChanges(without(all, kept));
        }
        pending.forEach((number, key) -> {
            if (!kept.get(number)) {
                pending.rejectBad(number, key);
            }
        });
    }

    private void applyWholeKeys(BitSet all) throws IOException {
        foreign.or(pending.pass(
                without(all, arrangement.replaced(all)), UnaryOperator.identity(), applier::blockedByOtherTables));
        blocked.or(foreign);
        Failure failure;
        do {
            if (!blocked.isEmpty() && table.cascadesToItself()) {
                // Any delete could reach a row that has yet to move away.
                BitSet deleting = arrangement.deleting(all);
                blocked.or(deleting);
                foreign.or(foreign.isEmpty() ? foreign : deleting);
            }
            failure = attempt(without(all, blocked));
            if (failure != null) {
                foreign.or(pending.refusedByOtherTables(failure.clashing));
                blocked.or(RowDependencies.closure(failure.clashing, failure.dependents, number -> true));
            }
        } while (failure != null);
    }

    /** Returns the keys that wait. */
    private BitSet offerBlocked() throws IOException {
        BitSet kept = new BitSet();
        if (!blocked.isEmpty()) {
            BitSet byOtherTables = foreign.equals(blocked) ? foreign : blockedByForeign();
            pending.forEach((number, key) -> kept.set(
                    number,
                    blocked.get(number)
                            && waitingRows.keep(
                                    key,
                                    byOtherTables.get(number)
                                            ? WaitingRows.Cause.FOREIGN_KEY
                                            : WaitingRows.Cause.UNIQUE_KEY)));
        }
        return kept;
    }

    /** Tries out which keys would fit if the other tables were not in the way. */
    private BitSet blockedByForeign() throws IOException {
        // A row that does not exist yet is in no other's way, except as a parent.
        BitSet inTheWay = table.selfReferences().isEmpty() ? without(foreign, arrangement.absent(foreign)) : foreign;
        if (inTheWay.isEmpty()) {
            return foreign;
        }
        BitSet tried = either(inTheWay, without(blocked, foreign));
        SqlSavepoint savepoint = savepoint("before_attempt");
        applier.writer().session().withoutForeignKeyChecks(() -> arrangement.apply(tried));
        return either(foreign, RowDependencies.closure(inTheWay, dependencies.undo(savepoint, tried), number -> true));
    }

    private void applyGoodChanges(BitSet chosen) throws IOException {
        Map<Integer, Integer> sizes = new HashMap<>();
        pending.forEach((number, key) -> {
            if (key.changes().size() > 1) {
                sizes.put(number, applier.prepare(key).changes().size());
            }
        });
        for (int round = 0; ; round++) {
            Failure failure = attempt(chosen);
            if (failure == null) {
                return;
            }
            boolean wholeKeys = round >= MOST_CAREFUL_ROUNDS;
            RowDependencies.closure(
                    failure.clashing,
                    failure.dependents,
                    number -> pending.blame(
                            number, sizes.getOrDefault(number, 1), failure.clashing.get(number), wholeKeys));
        }
    }

    /** Applies all the good changes of these keys and returns null, or else applies none. */
    private @Nullable Failure attempt(BitSet chosen) throws IOException {
        while (!chosen.isEmpty()) {
            SqlSavepoint savepoint = savepoint("before_attempt");
            long refusedValues = pending.refusedValues();
            BitSet clashing = arrangement.apply(chosen);
            if (pending.refusedValues() == refusedValues) {
                return clashing.isEmpty() ? null : new Failure(clashing, dependencies.undo(savepoint, chosen));
            }
            // A row may have stepped aside for a change that has turned out to be bad.
            savepoint.rollBack();
        }
        return null;
    }

    private SqlSavepoint savepoint(String name) throws MySqlException {
        return new SqlSavepoint(applier.writer().session(), name, applier.counts());
    }

    private static final class Failure {
        final BitSet clashing;
        final IntFunction<IntStream> dependents;

        Failure(BitSet clashing, IntFunction<IntStream> dependents) {
            this.clashing = clashing;
            this.dependents = dependents;
        }
    }
}
