package io.github.mysqlexactlyonce.sink.changelog;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.types.Row;

/** A table that takes changes the slow and obvious way: one at a time, with a look before each. */
final class ReferenceTable {
    static final List<String> COLUMNS = List.of("k", "a", "b", "ver");

    private final Connection connection;
    private final TableKind kind;
    private final Rules rules;

    ReferenceTable(Connection connection, TableKind kind, Rules rules) {
        this.connection = connection;
        this.kind = kind;
        this.rules = rules;
    }

    boolean has(Row row) throws SQLException {
        return !kind.key().isEmpty() && run("SELECT 1 FROM reference WHERE " + sameKey(), key(row));
    }

    void delete(Row row) throws SQLException {
        if (!rules.ignoresDeletes) {
            run("DELETE FROM reference WHERE " + sameKey() + notOlder(row), key(row));
        }
    }

    void upsert(Row row) throws SQLException {
        List<String> columns = new ArrayList<>(COLUMNS);
        if (kind == TableKind.GENERATED_COLUMN) {
            columns.remove("b");
        }
        if (!has(row)) {
            run("INSERT INTO reference SET " + assignments(columns), values(row, columns));
            return;
        }
        columns.removeIf(
                column -> rules.updatesOnlyA && !column.equals("a") && !(rules.versioned && column.equals("ver")));
        columns.removeIf(column -> rules.ignoresNull && row.getField(COLUMNS.indexOf(column)) == null);
        if (!columns.isEmpty()) {
            List<Object> parameters = values(row, columns);
            parameters.addAll(key(row));
            run("UPDATE reference SET " + assignments(columns) + " WHERE " + sameKey() + notOlder(row), parameters);
        }
    }

    private String sameKey() {
        return kind.key().stream().map(column -> column + " = ?").collect(joining(" AND "));
    }

    private String notOlder(Row row) {
        return rules.versioned ? " AND ver <= " + row.getField(3) : "";
    }

    private List<Object> key(Row row) {
        return values(row, kind.key());
    }

    private static String assignments(List<String> columns) {
        return columns.stream().map(column -> column + " = ?").collect(joining(", "));
    }

    private static List<Object> values(Row row, List<String> columns) {
        return columns.stream()
                .map(column -> row.getField(COLUMNS.indexOf(column)))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private boolean run(String sql, List<Object> parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.size(); i++) {
                statement.setObject(i + 1, parameters.get(i));
            }
            return statement.execute() && statement.getResultSet().next();
        }
    }
}
