package io.github.mysqlexactlyonce.target.conflict;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Change.Kind;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.mysql.MySqlException;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.UniqueKey;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.write.RowStatement;
import io.github.mysqlexactlyonce.target.write.SqlSavepoint;
import io.github.mysqlexactlyonce.target.write.Statements;
import io.github.mysqlexactlyonce.target.write.TableWriter;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Moves rows off the unique values that they are about to give up, so that others can take them. An UPDATE does it,
 * since deleting and restoring a row would reach its children and triggers.
 */
final class TemporaryUniqueValues {
    private static final int NO_PARENT_ROW = 1452;

    private final TableWriter writer;
    private final Binding binding;
    private final Statements statements;
    private final List<Integer> uniqueFields;
    private final SpareValues spares;

    TemporaryUniqueValues(TableWriter writer) {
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

    /** Parks the values that each chain will overwrite. The old rows of the chains in {@code gone} are deleted already. */
    void park(List<KeyChanges> chains, BitSet gone) throws MySqlException {
        for (KeyChanges chain : chains) {
            for (Change change :
                    gone.get((int) chain.ordinal()) ? List.<Change>of() : writer.foldAgainstStored(chain.changes())) {
                if (change.kind() == Kind.DELETE) {
                    // The chain starts by giving up all of its values. Doing so twice does no harm.
                    SqlSavepoint.refusalOf(() -> writer.write(List.of(chain.with(List.of(change))), false));
                } else if (change.kind() == Kind.UPSERT) {
                    parkChanging(change);
                }
            }
        }
    }

    /** Parks all unique values of rows that are deleted later. */
    void parkDoomed(List<KeyChanges> chains) throws MySqlException {
        for (KeyChanges chain : chains) {
            List<Change> current = writer.foldAgainstStored(chain.changes());
            // A delete that is older than its row leaves it.
            if (!current.isEmpty() && current.get(current.size() - 1).kind() == Kind.DELETE) {
                for (int field : uniqueFields) {
                    parkField(current.get(0), field, List.of(), "TRUE");
                }
            }
        }
    }

    private void parkChanging(Change change) throws MySqlException {
        for (int field : writer.fieldsSet(change.fields(binding.layout().size()))) {
            if (uniqueFields.contains(field)) {
                parkField(change, field, List.of(field), statements.isOverwritten(field));
            }
        }
    }

    private void parkField(Change change, int field, List<Integer> compared, String condition) throws MySqlException {
        Session session = writer.session();
        Column column = binding.column(field);
        String stored = statements.stored(field);
        for (int attempt = 0; attempt < SpareValues.ATTEMPTS; attempt++) {
            RowStatement park =
                    statements.assign(stored + " = " + spares.expression(column, stored, attempt), compared, condition);
            Optional<MySqlException> refusal = SqlSavepoint.refusalOf(() -> park.execute(session, List.of(change)));
            if (refusal.isPresent() && refusal.get().code() == NO_PARENT_ROW) {
                refusal = SqlSavepoint.refusalOf(() ->
                        SqlSavepoint.withoutForeignKeyChecks(session, () -> park.execute(session, List.of(change))));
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
