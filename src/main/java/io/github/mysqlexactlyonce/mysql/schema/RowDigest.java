package io.github.mysqlexactlyonce.mysql.schema;

import io.github.mysqlexactlyonce.mysql.sql.TimestampSql;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import org.apache.flink.annotation.Internal;

/**
 * Has the server digest stored values. A digest depends on the values alone: not on a collation, the session's time
 * zone, the width of a type or how the server prints it.
 */
@Internal
public final class RowDigest {
    /** Text in these has the same bytes as in utf8mb4. */
    private static final Set<String> UTF8 = Set.of("utf8mb4", "utf8mb3", "utf8", "ascii");

    private static final int DIGITS_PER_VALUE = 16;

    private RowDigest() {}

    /** An expression for 64 hex digits that differ if any of these columns does. {@code table} is as it stands in the statement. */
    public static String of(List<Column> columns, String table) {
        return of(columns, columns, table);
    }

    /** For comparing with a table that has the {@code counterparts}, whose types may differ, in place of the columns. */
    public static String of(List<Column> columns, List<Column> counterparts, String table) {
        StringJoiner fields = new StringJoiner(", ", "SHA2(CONCAT_WS(',', '', ", "), 256)");
        for (int i = 0; i < columns.size(); i++) {
            fields.add("IFNULL(" + field(columns.get(i), counterparts.get(i), table) + ", 'NULL')");
        }
        return fields.toString();
    }

    /** A short text without commas for one value, or for NULL. It stays the same when the column is widened or gets another character set. */
    public static String ofValue(Column column, String table) {
        return "IFNULL(LEFT(SHA2(" + value(column, table, true) + ", 256), " + DIGITS_PER_VALUE + "), 'NULL')";
    }

    /** Holds no comma, or starts with its length, so that no value can pass for a part of its neighbour. */
    private static String field(Column column, Column counterpart, String table) {
        // Within one character set the bytes are compared as they are.
        String value = value(column, table, !column.characterSet().equals(counterpart.characterSet()));
        if (isLarge(column) || isLarge(counterpart)) {
            // Beyond max_allowed_packet, CONCAT gives NULL.
            return "SHA2(" + value + ", 256)";
        }
        return isString(column) || isString(counterpart)
                ? String.format("CONCAT(LENGTH(%1$s), ':', CAST(%1$s AS BINARY))", value)
                : "CONCAT(" + value + ")";
    }

    private static String value(Column column, String table, boolean inUtf8) {
        String stored = table + "." + column.quotedName();
        switch (column.family()) {
            case INTEGER:
            case DECIMAL:
            case YEAR:
            case BIT:
                // Arithmetic leaves out the zeros of ZEROFILL.
                return withoutFinalZeros("(" + stored + " + 0)", column);
            case FLOAT:
            case DOUBLE:
                // A FLOAT is printed with six digits, a DOUBLE with all that it needs.
                return "(" + stored + " + 0E0)";
            case DATE:
                return "CONCAT(" + stored + ", ' 00:00:00')";
            case TIME:
            case DATETIME:
                return withoutFinalZeros(stored, column);
            case TIMESTAMP:
                return withoutFinalZeros(TimestampSql.seconds(stored), column);
            default:
                String text = column.isSeenPadded() ? "RTRIM(" + stored + ")" : stored;
                boolean converts =
                        inUtf8 && !UTF8.contains(column.characterSet().orElse("utf8mb4"));
                return converts ? inUtf8(text) : text;
        }
    }

    /** MySQL turns a character that Unicode lacks into '?' without a warning, so then the stored bytes are added. */
    private static String inUtf8(String text) {
        return String.format(
                "CONCAT(%2$s, IF(CHAR_LENGTH(REPLACE(%2$s, '?', '')) = CHAR_LENGTH(REPLACE(%1$s, '?', '')), '', HEX(%1$s)))",
                text, "CONVERT(" + text + " USING utf8mb4)");
    }

    private static String withoutFinalZeros(String value, Column column) {
        return column.scale() > 0 ? "TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM " + value + "))" : value;
    }

    private static boolean isString(Column column) {
        return column.family().isCharacter() || column.family() == TypeFamily.BINARY;
    }

    private static boolean isLarge(Column column) {
        return column.family() == TypeFamily.JSON
                || column.family() == TypeFamily.OPAQUE
                || column.dataType().endsWith("text")
                || column.dataType().endsWith("blob");
    }
}
