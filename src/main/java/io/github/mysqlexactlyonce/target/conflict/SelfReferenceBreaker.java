package io.github.mysqlexactlyonce.target.conflict;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Change.Kind;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.write.RowStatement;
import io.github.mysqlexactlyonce.target.write.Statements;
import io.github.mysqlexactlyonce.target.write.TableWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * Frees rows from their parents in the same table until their own change sets the parent again. A row then points at
 * nothing, or at itself if its column takes no NULL. Every foreign key stays checked.
 */
final class SelfReferenceBreaker {
    private final TableWriter writer;
    private final Binding binding;
    /** Each field that names a parent, with the field that holds the row's own name. */
    private final Map<Integer, Optional<Integer>> references = new LinkedHashMap<>();

    SelfReferenceBreaker(TableWriter writer) {
        this.writer = writer;
        this.binding = writer.binding();
        if (!binding.layout().key().isEmpty()) {
            binding.table()
                    .selfReferences()
                    .forEach((column, referenced) -> binding.fieldOf(column)
                            .filter(field -> !binding.layout().key().contains(field))
                            // Its own children would be cut loose.
                            .filter(field -> binding.constraints()
                                    .referring(binding.table().incomingKeys(), field)
                                    .isEmpty())
                            .ifPresent(field -> references.put(field, binding.fieldOf(referenced))));
        }
    }

    boolean canDetach() {
        return !references.isEmpty();
    }

    /** Not the rows whose parent the merge rules leave as it is, since nothing would put it back. */
    List<KeyChanges> leaveParents(List<KeyChanges> keys) throws MySqlException {
        Statements statements = new Statements(binding);
        for (int field : references.keySet()) {
            List<Change> leaving = keys.stream()
                    .flatMap(key -> key.changes().stream())
                    .filter(change -> binding.layout().rules().removesRow(change)
                            || (change.kind() == Kind.UPSERT
                                    && fieldsSet(change).contains(field)))
                    .collect(toList());
            RowStatement detach =
                    statements.assign(statements.stored(field) + " = " + nobody(field), List.of(), "TRUE");
            eachIfNotAll(leaving, rows -> detach.execute(writer.session(), rows));
        }
        return List.of();
    }

    /** Creates the rows that do not exist yet, so that they can be referred to in any order. */
    List<KeyChanges> insertWithoutParents(List<KeyChanges> keys) throws MySqlException {
        List<Change> rows = keys.stream()
                .map(KeyChanges::changes)
                .filter(changes -> changes.stream().allMatch(change -> change.kind() == Kind.UPSERT))
                .map(changes -> withoutParent(binding.compactor().fold(changes).get(0)))
                .collect(toList());
        eachIfNotAll(rows, writer::insertAbsent);
        return List.of();
    }

    private String nobody(int field) {
        Column column = binding.column(field);
        String own = requireNonNull(binding.table().selfReferences().get(column.name()));
        return column.isNullable() ? "NULL" : binding.table().name().quoted() + "." + Sql.name(own);
    }

    private Change withoutParent(Change change) {
        Literal[] fields = change.fields(binding.layout().size());
        for (int field : fieldsSet(change)) {
            Optional<Integer> own = references.get(field);
            if (own != null) {
                fields[field] = binding.column(field).isNullable() ? Literal.NULL : fields[own.orElse(field)];
            }
        }
        return change.withFields(fields, change.checkedAgainst());
    }

    private List<Integer> fieldsSet(Change change) {
        return writer.fieldsSet(change.fields(binding.layout().size()));
    }

    /** A row that cannot be detached stays as it is, and its own change will show whether that matters. */
    private void eachIfNotAll(List<Change> rows, ThrowingConsumer<List<Change>, MySqlException> action)
            throws MySqlException {
        if (!rows.isEmpty() && writer.refusalOf(() -> action.accept(rows)).isPresent() && rows.size() > 1) {
            eachIfNotAll(rows.subList(0, rows.size() / 2), action);
            eachIfNotAll(rows.subList(rows.size() / 2, rows.size()), action);
        }
    }
}
