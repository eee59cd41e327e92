package io.github.mysqlexactlyonce.target.write;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.DefinitionReader;
import io.github.mysqlexactlyonce.mysql.schema.ForeignKey;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * Writes rows whatever their foreign keys say. Without its checks MySQL runs no ON DELETE or ON UPDATE action either,
 * so they are off only for what it has refused, and the actions of those rows are carried out here.
 */
final class ForeignKeyBypass {
    /** As deep as MySQL's own cascades go. */
    private static final int MOST_LEVELS = 15;

    private final TableWriter writer;
    private final Session session;
    private final TableDefinition table;
    private final boolean forChildrenToo;
    private final Map<TableName, List<ForeignKey>> actingKeys = new HashMap<>();

    /** Unless {@code forChildrenToo}, an action that a further foreign key refuses is a refusal of the row. */
    ForeignKeyBypass(TableWriter writer, boolean forChildrenToo) {
        this.forChildrenToo = forChildrenToo;
        this.writer = writer;
        this.session = writer.session();
        this.table = writer.binding().table();
    }

    void write(List<KeyChanges> keys, boolean lookUp) throws MySqlException {
        if (keys.isEmpty() || passesChecks(() -> writer.write(keys, lookUp))) {
            return;
        }
        // A new row sets off no action.
        List<KeyChanges> inert = actingKeys(table.name()).isEmpty()
                        && DefinitionReader.seesAllTables(session, table.name().database())
                ? keys
                : new StoredRows(writer)
                        .absent(keys.stream()
                                .filter(key -> key.changes().size() == 1)
                                .collect(toList()));
        if (!inert.isEmpty()) {
            session.withoutForeignKeyChecks(() -> writer.write(inert, lookUp));
            Set<KeyChanges> done = new HashSet<>(inert);
            write(keys.stream().filter(key -> !done.contains(key)).collect(toList()), lookUp);
        } else if (keys.size() > 1) {
            write(keys.subList(0, keys.size() / 2), lookUp);
            write(keys.subList(keys.size() / 2, keys.size()), lookUp);
        } else {
            for (Change change : keys.get(0).changes()) {
                change(
                        change,
                        writer.binding().layout().rules().removesRow(change),
                        () -> writer.write(List.of(keys.get(0).with(List.of(change))), lookUp));
            }
        }
    }

    /** Runs statements that delete or write the one row that {@code row} names. */
    void change(Change row, boolean deletes, ThrowingRunnable<MySqlException> statements) throws MySqlException {
        if (passesChecks(statements)) {
            return;
        }
        List<ForeignKey> keys = actingKeys(table.name());
        List<String> columns = keys.stream()
                .flatMap(key -> key.parentColumns().stream())
                .distinct()
                .collect(toList());
        Map<String, String> before = remember(row, columns, "before");
        session.withoutForeignKeyChecks(statements);
        Map<String, String> after = deletes ? Map.of() : remember(row, columns, "after");
        for (ForeignKey key : keys) {
            String children = "(" + Sql.names(key.childColumns()) + ") = (" + values(key, before, "%s") + ")";
            String unchanged = deletes
                    ? "FALSE"
                    : "(" + values(key, before, "CAST(%s AS BINARY)") + ") <=> ("
                            + values(key, after, "CAST(%s AS BINARY)") + ")";
            if (!session.queryOne("SELECT " + unchanged, result -> result.getBoolean(1))) {
                act(key, children, after, 1);
            }
        }
    }

    /** Carries out a key's action on the {@code children} of parents that take {@code newValues}, or go if there are none. */
    private void act(ForeignKey key, String children, Map<String, String> newValues, int level) throws MySqlException {
        ForeignKey.Action action = newValues.isEmpty() ? key.onDelete() : key.onUpdate();
        boolean isTouched = newValues.isEmpty() || !Collections.disjoint(newValues.keySet(), key.parentColumns());
        if (action == ForeignKey.Action.RESTRICT || !isTouched) {
            return;
        }
        Map<String, String> assigned = new LinkedHashMap<>();
        for (int i = 0; i < key.childColumns().size(); i++) {
            String value = action == ForeignKey.Action.SET_NULL
                    ? "NULL"
                    : newValues.get(key.parentColumns().get(i));
            if (value != null) {
                assigned.put(key.childColumns().get(i), value);
            }
        }
        String child = key.child().quoted();
        String sql = Sql.TAG
                + (assigned.isEmpty()
                        ? "DELETE FROM " + child
                        : assigned.entrySet().stream()
                                .map(pair -> Sql.name(pair.getKey()) + " = " + pair.getValue())
                                .collect(joining(", ", "UPDATE " + child + " SET ", "")))
                + " WHERE " + children;
        if (!forChildrenToo) {
            session.execute(sql);
        } else if (!passesChecks(() -> session.execute(sql))) {
            for (ForeignKey next : level < MOST_LEVELS ? actingKeys(key.child()) : List.<ForeignKey>of()) {
                act(
                        next,
                        String.format(
                                "(%s) IN (SELECT * FROM (SELECT DISTINCT %s FROM %s WHERE %s) parents)",
                                Sql.names(next.childColumns()), Sql.names(next.parentColumns()), child, children),
                        assigned,
                        level + 1);
            }
            session.withoutForeignKeyChecks(() -> session.execute(sql));
        }
    }

    /** Copies columns of a row into variables, which stay NULL if it is absent, and returns their names by column. */
    private Map<String, String> remember(Change row, List<String> columns, String when) throws MySqlException {
        Map<String, String> variables = new LinkedHashMap<>();
        List<String> names = session.userVariables(when, columns.size());
        for (int i = 0; i < columns.size(); i++) {
            variables.put(columns.get(i), names.get(i));
        }
        if (!columns.isEmpty() && !writer.binding().layout().key().isEmpty()) {

            new Statements(writer.binding())
                    .selectInto(
                            columns.stream()
                                    .map(name -> table.column(name).orElseThrow())
                                    .collect(toList()),
                            names)
                    .execute(session, List.of(row));
        }
        return variables;
    }

    private static String values(ForeignKey key, Map<String, String> variables, String format) {
        return key.parentColumns().stream()
                .map(column -> String.format(format, variables.get(column)))
                .collect(joining(", "));
    }

    /** Read afresh, since a definition misses the keys that were added after it. */
    private List<ForeignKey> actingKeys(TableName parent) throws MySqlException {
        List<ForeignKey> keys = actingKeys.get(parent);
        if (keys == null) {
            keys = DefinitionReader.incomingKeys(session, parent).stream()
                    .filter(key -> key.onDelete() != ForeignKey.Action.RESTRICT
                            || key.onUpdate() != ForeignKey.Action.RESTRICT)
                    .collect(toList());
            actingKeys.put(parent, keys);
        }
        return keys;
    }

    /** False if a foreign key refused the statements, which are then undone. */
    private boolean passesChecks(ThrowingRunnable<MySqlException> statements) throws MySqlException {
        Optional<MySqlException> refusal = SqlSavepoint.refusalOf(session, "before_checks", statements);
        if (refusal.isPresent() && !refusal.get().isForeignKeyConflict()) {
            throw refusal.get();
        }
        return refusal.isEmpty();
    }
}
