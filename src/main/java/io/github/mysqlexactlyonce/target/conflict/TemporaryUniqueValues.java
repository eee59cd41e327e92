package io.github.mysqlexactlyonce.target.conflict;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Change.Kind;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.mysql.error.ErrorCode;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.DefinitionReader;
import io.github.mysqlexactlyonce.mysql.schema.ForeignKey;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.encoding.Constraints;
import io.github.mysqlexactlyonce.target.write.ChangeApplier;
import io.github.mysqlexactlyonce.target.write.RowStatement;
import io.github.mysqlexactlyonce.target.write.Statements;
import io.github.mysqlexactlyonce.target.write.TableWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Parks rows on spare values, so that others can take the unique values that they are about to give up. An ordinary
 * UPDATE does it, and only to a column that the row's own change overwrites, so children follow or are cut loose just
 * as that change would have it. NULL, and turning the checks off, are for columns that provably no child refers to.
 */
final class TemporaryUniqueValues {
    private static final int REFUSALS_BEFORE_GIVING_UP = 8;

    /** NULL, but only for the rows that their own changes take through it. */
    private static final String OWN_NULL = "(NULL)";

    private final ChangeApplier applier;
    private final TableWriter writer;
    private final Binding binding;
    private final Statements statements;
    private final PendingChanges pending;
    private final Map<Integer, BitSet> parked = new HashMap<>();
    private @Nullable List<Spare> spares;
    private int next;

    TemporaryUniqueValues(ChangeApplier applier, PendingChanges pending) {
        this.applier = applier;
        this.writer = applier.writer();
        this.binding = writer.binding();
        this.statements = new Statements(binding);
        this.pending = pending;
    }

    /** Forgets which rows are parked. */
    void reset() {
        parked.clear();
        next = 0;
    }

    /**
     * Parks the rows that the next usable spare value takes, and says if there were any. No row is parked twice, so one
     * that will never move cannot keep the only spare value from the others.
     */
    boolean parkSome(BitSet chosen, UnaryOperator<List<Change>> part, boolean onlyPlentiful) throws IOException {
        List<Spare> all = spares();
        boolean any = false;
        for (int tried = 0; tried < all.size(); tried++) {
            Spare spare = all.get(next);
            if (!spare.plentiful && (any || onlyPlentiful)) {
                return any;
            }
            next = (next + 1) % all.size();
            BitSet done = parked.computeIfAbsent(spare.field, field -> new BitSet());
            int before = done.cardinality();
            BitSet left = Arrangement.without(chosen, done);
            // In a line of rows, a single spare value that goes to one in the middle frees half of them.
            BitSet first = spare.plentiful
                    ? new BitSet()
                    : left.get(
                            0,
                            left.stream()
                                    .skip(left.cardinality() / 2)
                                    .findFirst()
                                    .orElse(0));
            Attempt attempt = new Attempt(spare, done);
            pending.pass(Arrangement.without(left, first), part, attempt::park);
            pending.pass(first, part, attempt::park);
            any |= done.cardinality() > before;
        }
        return any;
    }

    private List<Spare> spares() throws MySqlException {
        if (spares != null) {
            return spares;
        }
        List<Spare> all = new ArrayList<>();
        Constraints constraints = binding.constraints();
        for (int field : constraints.uniqueFields()) {
            Column column = binding.column(field);
            List<ForeignKey> children = constraints.referring(
                    DefinitionReader.incomingKeys(
                            writer.session(), binding.table().name()),
                    field);
            boolean childless = children.isEmpty()
                    && DefinitionReader.seesAllTables(
                            writer.session(), binding.table().name().database());
            boolean unchecked = childless && !constraints.parents(field).isEmpty();
            if (constraints.hasRoom(field)) {
                SpareValues.scattered(column, statements.stored(field))
                        .forEach(value -> all.add(new Spare(field, value, true, unchecked)));
            }
            if (column.isNullable()) {
                all.add(new Spare(field, childless ? "NULL" : OWN_NULL, true, false));
            }
            // Where several rows may share what children refer to, parking on a value in use would mix their children
            // up.
            if (children.stream()
                    .allMatch(key -> binding.table().uniqueKeys().stream()
                            .anyMatch(index -> key.parentColumns().containsAll(index.columns())))) {
                SpareValues.single(binding, field).forEach(value -> all.add(new Spare(field, value, false, unchecked)));
            }
        }
        all.sort(Comparator.comparing(spare -> !spare.plentiful));
        spares = all;
        return all;
    }

    private static final class Spare {
        final int field;
        final String expression;

        /** Whether it has room for any number of rows. */
        final boolean plentiful;

        final boolean unchecked;

        Spare(int field, String expression, boolean plentiful, boolean unchecked) {
            this.field = field;
            this.expression = expression;
            this.plentiful = plentiful;
            this.unchecked = unchecked;
        }
    }

    /** Offers one spare value to many rows. */
    private final class Attempt {
        private final Spare spare;
        private final BitSet done;
        private final RowStatement statement;
        private final boolean isPartOfKey;
        private int refusalsInARow;

        Attempt(Spare spare, BitSet done) {
            this.spare = spare;
            this.done = done;
            String stored = statements.stored(spare.field);
            // A value that cannot be found, or that the row has already, must fail rather than pass for a spare one.
            String value = Set.of("NULL", OWN_NULL).contains(spare.expression)
                    ? "NULL"
                    : String.format("IF(%1$s <> %2$s, %1$s, %3$s)", spare.expression, stored, Sql.FAIL);
            this.statement = statements.assign(
                    stored + " = " + value,
                    List.of(spare.field),
                    stored + " IS NOT NULL AND " + statements.differs(spare.field));
            this.isPartOfKey = binding.otherUniqueKeys().stream()
                    .anyMatch(index -> index.parts().size() > 1);
        }

        List<KeyChanges> park(List<KeyChanges> keys) throws MySqlException {
            List<KeyChanges> moving = new ArrayList<>();
            for (KeyChanges key : keys) {
                List<Change> overwriting = key.changes().stream()
                        .filter(change -> change.kind() == Kind.UPSERT
                                && writer.fieldsSet(
                                                change.fields(binding.layout().size()))
                                        .contains(spare.field))
                        .filter(change -> !spare.expression.equals(OWN_NULL)
                                || change.field(spare.field).isNull())
                        .collect(toList());
                if (!overwriting.isEmpty()) {
                    moving.add(key.with(overwriting));
                }
            }

            if (spare.unchecked) {
                writer.session().withoutForeignKeyChecks(() -> halve(moving));
            } else {
                halve(moving);
            }
            return List.of();
        }

        private void halve(List<KeyChanges> keys) throws MySqlException {
            if (keys.isEmpty() || refusalsInARow >= REFUSALS_BEFORE_GIVING_UP) {
                return;
            }
            Optional<MySqlException> refusal = refusalOf(
                    keys.stream().flatMap(key -> key.changes().stream()).collect(toList()));
            if (refusal.isEmpty()) {
                keys.forEach(key -> done.set((int) key.ordinal()));
                refusalsInARow = 0;
            } else if (keys.size() > 1) {
                halve(keys.subList(0, keys.size() / 2));
                halve(keys.subList(keys.size() / 2, keys.size()));
            } else if (!refusal.get().isConflict() || !isPartOfKey) {
                refusalsInARow++;
            }
        }

        private Optional<MySqlException> refusalOf(List<Change> rows) throws MySqlException {
            try {
                return applier.refusalOf(statement, rows);
            } catch (MySqlException e) {
                if (!e.is(ErrorCode.DENIED)) {
                    throw e;
                }
                // The account may not search the parent table.
                refusalsInARow = REFUSALS_BEFORE_GIVING_UP;
                return Optional.of(e);
            }
        }
    }
}
