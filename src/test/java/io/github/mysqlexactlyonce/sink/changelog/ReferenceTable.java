package io.github.mysqlexactlyonce.sink.changelog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.ServerKind;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.types.Row;
import org.apache.flink.util.StringUtils;

/** A table that takes changes the slow and obvious way: one at a time, with a look before each. */
final class ReferenceTable {
    private final Statement statement;
    private final RandomSchema schema;
    private final Rules rules;

    ReferenceTable(Statement statement, RandomSchema schema, Rules rules) {
        this.statement = statement;
        this.schema = schema;
        this.rules = rules;
    }

    boolean has(Row row) throws SQLException {
        return !schema.kind.key().isEmpty()
                && holds(row)
                && !families(sameKey(row)).isEmpty();
    }

    /** Whether both keys name one stored row. */
    boolean hasAsOne(Row first, Row second) throws SQLException {
        return has(first) && storedKey(first).equals(storedKey(second));
    }

    private Optional<String> storedKey(Row row) throws SQLException {
        if (!holds(row)) {
            return Optional.empty();
        }
        try (ResultSet result =
                statement.executeQuery("SELECT " + schema.keyType.spelling() + " FROM t WHERE " + sameKey(row))) {
            return result.next() ? Optional.of(result.getString(1)) : Optional.empty();
        }
    }

    void delete(Row row) throws SQLException {
        if (!rules.ignoresDeletes && holds(row)) {
            requireInstant(row.getField(0));
            String clearing = updatedColumns().stream()
                    .filter(column -> !schema.kind.key().contains(column))
                    .map(column -> column + " = NULL")
                    .collect(joining(", "));
            statement.execute((rules.clears ? "UPDATE t SET " + clearing : "DELETE FROM t") + " WHERE " + sameKey(row)
                    + notOlder(version(row)));
        }
    }

    /** The row counts as having the {@code rank} where versions are compared. */
    void upsert(Row row, long rank) throws SQLException {
        requireStorable(row);
        if (!holds(row)) {
            if (rules.updatesOnly) {
                return;
            }
            throw new SQLException("The column cannot hold the key.", "22000");
        }
        if (schema.kind.key().isEmpty() || families(sameKey(row)).isEmpty()) {
            if (!rules.updatesOnly) {
                insert("t", row);
            }
            return;
        }
        List<String> columns = updatedColumns();
        columns.removeIf(column -> rules.ignoresNull && row.getField(RandomSchema.COLUMNS.indexOf(column)) == null);
        if (!columns.isEmpty()) {
            statement.execute("UPDATE t SET " + assignments(row, columns) + " WHERE " + sameKey(row) + notOlder(rank));
        }
    }

    void insert(String table, Row row) throws SQLException {
        requireStorable(row);
        statement.execute("INSERT INTO " + table + " SET " + assignments(row, writtenColumns()));
    }

    private List<String> writtenColumns() {
        List<String> columns = new ArrayList<>(RandomSchema.COLUMNS);
        if (schema.kind == TableKind.GENERATED_COLUMN) {
            columns.remove("b");
        }
        return columns;
    }

    private List<String> updatedColumns() {
        List<String> columns = writtenColumns();
        columns.removeIf(
                column -> rules.updatesOnlyA && !column.equals("a") && !(rules.versioned && column.equals("ver")));
        return columns;
    }

    /** The families of the other rows that may hold a unique value that a refused row wanted. */
    List<Integer> rivals(Row row) throws SQLException {
        holds(row);
        String a = schema.kind.hasUniqueA() ? "a = " + literal(row.getField(1)) : "FALSE";
        String b = schema.kind.hasUniqueB()
                ? "b = " + literal(row.getField(2)) + " OR b IN (SELECT b FROM t WHERE " + sameKey(row) + ")"
                : "FALSE";
        return families("NOT (" + sameKey(row) + ") AND (" + a + " OR " + b + ")");
    }

    List<Integer> families(String condition) throws SQLException {
        List<Integer> families = new ArrayList<>();
        try (ResultSet result = statement.executeQuery("SELECT family FROM t WHERE " + condition)) {
            while (result.next()) {
                families.add(result.getInt(1));
            }
        }
        return families;
    }

    static long version(Row row) {
        return row.<Long>getFieldAs(3);
    }

    /** Stores the key in a column of the key's type, since a key is what MySQL stores for it. */
    boolean holds(Row row) {
        try {
            statement.execute("UPDATE probe SET k = " + literal(row.getField(0)));
            return statement.getWarnings() == null;
        } catch (SQLException refused) {
            return false;
        }
    }

    private void requireStorable(Row row) throws SQLException {
        requireInstant(row.getField(0));
        requireInstant(row.getField(RandomSchema.COLUMNS.indexOf("moment")));
    }

    /** A server without offsets in its literals cannot be told one of the two instants in a repeated hour. */
    private void requireInstant(Object value) throws SQLException {
        if (value instanceof Instant && MySqlServer.chosenKind() != ServerKind.MYSQL_8) {
            try (ResultSet stored = statement.executeQuery("SELECT FLOOR(UNIX_TIMESTAMP(" + literal(value) + "))")) {
                if (stored.next() && stored.getLong(1) != ((Instant) value).getEpochSecond()) {
                    throw new SQLException("The server cannot store the instant.", "22000");
                }
            }
        }
    }

    /** An index could compare otherwise than the column does, so none is used. */
    private String sameKey(Row row) {
        String identity = schema.keyType.identity();
        return String.format("IF(%1$s = (SELECT %1$s FROM probe), TRUE, FALSE)", identity)
                + (schema.kind.key().contains("b") ? " AND b = " + literal(row.getField(2)) : "");
    }

    private String notOlder(long rank) {
        return rules.versioned ? " AND IFNULL(ver, 0) <= " + rank : "";
    }

    private static String assignments(Row row, List<String> columns) {
        return columns.stream()
                .map(column -> column + " = " + literal(row.getField(RandomSchema.COLUMNS.indexOf(column))))
                .collect(joining(", "));
    }

    /** Means the same in every SQL mode. */
    private static String literal(Object value) {
        if (value instanceof String) {
            return "_utf8mb4 x'" + StringUtils.byteToHexString(((String) value).getBytes(UTF_8)) + "'";
        }
        if (value instanceof Instant && MySqlServer.chosenKind() != ServerKind.MYSQL_8) {
            return "FROM_UNIXTIME(" + BigDecimal.valueOf(((Instant) value).toEpochMilli(), 3) + ")";
        }
        if (value instanceof Instant) {
            return "'" + value.toString().replace("T", " ").replace("Z", "+00:00") + "'";
        }
        if (value instanceof LocalDateTime) {
            return "'" + DateTimeFormatter.ISO_LOCAL_DATE_TIME.format((LocalDateTime) value) + "'";
        }
        return value instanceof LocalDate ? "'" + value + "'" : String.valueOf(value);
    }
}
