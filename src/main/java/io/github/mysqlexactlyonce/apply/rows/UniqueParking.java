package io.github.mysqlexactlyonce.apply.rows;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Chain;
import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Change.Kind;
import io.github.mysqlexactlyonce.change.Folder;
import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.change.encoding.Binding;
import io.github.mysqlexactlyonce.connection.MySqlException;
import io.github.mysqlexactlyonce.connection.Session;
import io.github.mysqlexactlyonce.schema.Column;
import io.github.mysqlexactlyonce.schema.UniqueKey;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Moves rows off the unique values that they are about to give up, so that others can take them. An UPDATE does it,
 * since deleting and restoring a row would reach its children and triggers.
 */
final class UniqueParking {
    private final TableWriter writer;
    private final Binding binding;
    private final Statements statements;
    private final List<Integer> uniqueFields;
    private final SpareValues spares;

    UniqueParking(TableWriter writer) {
        this.writer = writer;
        this.binding = writer.binding();
        this.statements = new Statements(binding);
        this.uniqueFields = binding.written().keySet().stream()
                .filter(field -> !binding.layout().key().contains(field)
                        && field != binding.layout().rules().version())
                .filter(field ->
                        binding.otherUniqueKeys().stream().anyMatch(index -> dependsOn(index, binding.column(field))))
                .collect(toList());
        this.spares = new SpareValues(writer.session(), binding.table().name());
    }

    /** Parks only the values that the chain's last change will overwrite. The rows of chains in {@code gone} are no more. */
    void park(List<Chain> chains, BitSet gone) throws MySqlException {
        Folder folder = binding.folder();
        for (Chain chain : chains) {
            List<Change> changes = gone.get((int) chain.ordinal()) ? List.of() : folder.fold(chain.changes());
            for (Change change : changes) {
                if (change.kind() == Kind.DELETE) {
                    // Its chain starts by giving up all of its values. Doing so twice does no harm.
                    Savepoint.refusalOf(() -> writer.write(List.of(chain.with(List.of(change))), false));
                } else if (change.kind() == Kind.UPSERT) {
                    parkChanging(change);
                }
            }
        }
    }

    /** Parks all unique values of rows that are deleted later. */
    void parkDoomed(List<Chain> chains) throws MySqlException {
        for (Chain chain : chains) {
            for (int field : binding.layout().rules().hasVersion() ? List.<Integer>of() : uniqueFields) {
                parkField(chain.changes().get(0), field, List.of(), "TRUE");
            }
        }
    }

    private void parkChanging(Change change) throws MySqlException {
        Literal[] values = change.fields(binding.layout().size());
        for (int field : uniqueFields) {
            boolean keepsId = binding.column(field).isAutoIncrement() && values[field].isNullOrZero();
            if (binding.layout().rules().overwrites(field, values[field]) && !keepsId) {
                parkField(change, field, List.of(field), statements.isOverwritten(field));
            }
        }
    }

    private void parkField(Change change, int field, List<Integer> compared, String condition) throws MySqlException {
        Session session = writer.session();
        String stored = statements.stored(field);
        for (int attempt = 0; attempt < SpareValues.ATTEMPTS; attempt++) {
            RowStatement park = statements.assign(
                    stored + " = " + spares.expression(binding.column(field), stored, attempt), compared, condition);
            Optional<MySqlException> refusal = Savepoint.refusalOf(() -> park.execute(session, List.of(change)));
            if (refusal.isPresent() && refusal.get().code() == 1452) {
                // A spare value has no parent row. The value that replaces it before the commit is checked as always.
                session.execute("SET foreign_key_checks = OFF");
                try {
                    refusal = Savepoint.refusalOf(() -> park.execute(session, List.of(change)));
                } finally {
                    session.execute("SET foreign_key_checks = ON");
                }
            }
            if (refusal.isEmpty()) {
                return;
            }
        }
    }

    private boolean dependsOn(UniqueKey index, Column column) {
        Stream<String> generated = index.columns().stream()
                .flatMap(name -> binding.table().column(name).stream())
                .map(Column::generationExpression);
        return index.columns().contains(column.name())
                || Stream.concat(index.expressions().stream(), generated)
                        .anyMatch(expression -> expression.contains(column.quotedName()));
    }
}
