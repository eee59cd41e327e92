package io.github.mysqlexactlyonce.source.scan;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.mysql.sql.Collations;
import io.github.mysqlexactlyonce.mysql.sql.FloatSql;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.mysql.sql.TimestampSql;
import io.github.mysqlexactlyonce.source.decode.Selection;
import io.github.mysqlexactlyonce.source.filter.Conditions;
import io.github.mysqlexactlyonce.source.filter.DateConditions;
import io.github.mysqlexactlyonce.source.filter.Operator;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The order of a table's rows by a key that no two of them share, in which a scan is split and resumed. */
final class KeyOrder {
    private final List<Column> columns;
    private final int[] positions;

    private KeyOrder(List<Column> columns, Selection selection) {
        this.columns = columns;
        this.positions = columns.stream()
                .mapToInt(column -> selection.add(expression(column)))
                .toArray();
    }

    /** By the primary key, or else a unique key without NULLs. Adds the key to the selection. */
    static Optional<KeyOrder> of(TableDefinition table, Selection selection) {
        return table.uniqueKeys().stream()
                .filter(key -> key.expressions().isEmpty() && key.isVisible())
                .map(key -> key.columns().stream().map(table::column).collect(toList()))
                .filter(key -> key.stream()
                        .allMatch(column -> column.filter(KeyOrder::isOrdered).isPresent()))
                .findFirst()
                .map(key -> new KeyOrder(key.stream().flatMap(Optional::stream).collect(toList()), selection));
    }

    private static boolean isOrdered(Column column) {
        return !column.isNullable() && column.family() != TypeFamily.OPAQUE;
    }

    /** The key's column, if it has just one and that is an integer. */
    Optional<Column> integerColumn() {
        return Optional.of(columns.get(0)).filter(first -> columns.size() == 1 && first.family() == TypeFamily.INTEGER);
    }

    String orderBy() {
        return " ORDER BY " + columns.stream().map(KeyOrder::unpadded).collect(joining(", "));
    }

    /** Differs if rows would come in another order. */
    String signature() {
        return columns.stream()
                .map(column -> column.name() + " " + (hasMembers(column) ? column.columnType() : column.family())
                        + column.collation().map(collation -> " " + collation).orElse(""))
                .collect(joining(", "));
    }

    String after(byte[][] row) {
        return beside(row, Operator.GREATER, Operator.GREATER);
    }

    String upTo(byte[][] row) {
        return beside(row, Operator.LESS, Operator.AT_MOST);
    }

    /** Spelled out, since MySQL uses no index range for {@code (a, b) > (1, 2)}. */
    private String beside(byte[][] row, Operator onLeading, Operator onLast) {
        List<String> equalSoFar = new ArrayList<>();
        List<String> cases = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            byte[] cell = row[positions[i]];
            Operator operator = i == columns.size() - 1 ? onLast : onLeading;
            cases.add(Conditions.all(Conditions.all(equalSoFar), compare(column, operator, cell)));
            equalSoFar.add(compare(column, Operator.EQUAL, cell));
        }
        return Conditions.any(cases);
    }

    private static String compare(Column column, Operator operator, byte[] cell) {
        if (column.family() == TypeFamily.TIMESTAMP) {
            return DateConditions.instant(column, operator, new BigDecimal(new String(cell, US_ASCII)));
        }
        if (column.family().hasDate()) {
            return DateConditions.stored(column, operator, new String(cell, US_ASCII));
        }
        return operator.apply(
                column.family() == TypeFamily.SET ? expression(column) : unpadded(column), literal(column, cell));
    }

    /** Gives the column's value without loss, in a form that compares as it sorts. */
    private static String expression(Column column) {
        String name = unpadded(column);
        if (hasMembers(column) || column.family() == TypeFamily.BIT) {
            return "CAST(" + name + " AS UNSIGNED)";
        }
        if (column.family() == TypeFamily.FLOAT) {
            return FloatSql.asDouble(name);
        }
        if (column.family() == TypeFamily.TIMESTAMP) {
            return TimestampSql.seconds(name);
        }
        boolean isConverted = !column.characterSet().orElse("utf8").startsWith("utf8");
        return isConverted ? "CAST(" + name + " AS BINARY)" : name;
    }

    private static String literal(Column column, byte[] cell) {
        switch (column.family()) {
            case TEXT:
                return "_" + column.characterSet().orElseThrow() + " " + Sql.hex(cell);
            case BINARY:
                return Sql.hex(cell);
            case FLOAT:
            case DOUBLE:
                return Sql.approximate(new String(cell, US_ASCII));
            case TIME:
                return "TIME " + Sql.string(new String(cell, US_ASCII));
            default:
                return new String(cell, US_ASCII);
        }
    }

    /** Where padding counts, it would sort a key behind one that goes on with a control character. */
    private static String unpadded(Column column) {
        boolean paddingCounts = column.isSeenPadded()
                && !Collations.ignoresTrailingSpaces(column.collation().orElseThrow());
        return paddingCounts ? "RTRIM(" + column.quotedName() + ")" : column.quotedName();
    }

    private static boolean hasMembers(Column column) {
        return column.family() == TypeFamily.ENUM || column.family() == TypeFamily.SET;
    }
}
