package io.github.mysqlexactlyonce.target.encoding;

import static java.util.stream.Collectors.joining;

import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.change.RowLayout.FieldType;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.mysql.sql.TimestampSql;
import io.github.mysqlexactlyonce.types.ValueCheck;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/**
 * What a column stores for a field's literals, so that a key finds the row that it stored and no other. Sort keys and
 * statements both take it from here. It is settled in two steps: {@link #appendKey} renders a literal, and {@link
 * #comparable} wraps the rendered value in the SQL that does what only the server knows.
 */
@Internal
public final class StoredForm {
    private static final Set<String> ALL_OF_UNICODE =
            Set.of("utf8mb4", "utf16", "utf16le", "utf32", "gb18030", "binary");

    private final Column column;
    private final TypeFamily family;
    private final FieldType type;
    private final ValueCheck check;

    StoredForm(Column column, FieldType type, ValueCheck check) {
        this.column = column;
        this.family = column.family();
        this.type = type;
        this.check = check;
    }

    /** Renders NULL, which equals nothing, for a key that MySQL would bend into another one, such as the YEAR 69. */
    public void appendKey(Literal key, ByteBuilder out) {
        if (holds(key)) {
            appendSettled(key, out);
        } else {
            Literal.NULL.appendTo(out);
        }
    }

    /** Renders a value that is not a key. */
    public void appendValue(Literal value, ByteBuilder out) {
        if ((family.isCharacter() || family == TypeFamily.BINARY)
                && !value.isText()
                && !value.isBytes()
                && !value.isNull()) {
            // The column was numeric when this was encoded. Against a number, MySQL would compare it as numbers.
            out.appendQuoted(value.asBytes());
        } else {
            value.appendTo(out);
        }
    }

    /** Whether the server takes the field's instants only as wall clocks, and so cannot store every one. */
    public boolean storesByWallClock() {
        return type == FieldType.INSTANT
                && family == TypeFamily.TIMESTAMP
                && !column.dialect().readsOffsets();
    }

    /** Renders a value that goes straight into the column. */
    public void appendStorable(Literal value, ByteBuilder out) {
        if (storesByWallClock() && value.isInstant()) {
            out.append(TimestampSql.wallClockOfUtc(value.toString().replace(TimestampSql.UTC, "")));
        } else {
            appendValue(value, out);
        }
    }

    /** For assigning a rendered value to the column. */
    public String storable(String value) {
        return storesByWallClock() ? TimestampSql.wallClockOfText(value) : value;
    }

    /** Whether a rendered key can be compared with the column as it is. */
    public boolean comparesDirectly() {
        boolean isUnicode = column.characterSet().orElse("").startsWith("utf8") && type != FieldType.BYTES;
        return family == TypeFamily.INTEGER
                || family == TypeFamily.DECIMAL
                || (family == TypeFamily.TEXT && isUnicode && !dropsPadding());
    }

    /** Whether a stored row has this rendered key. The condition can use the column's index. */
    public String matches(String stored, String key) {
        String equal = ofColumn(stored) + " = " + comparable(key);
        // An index lookup keeps the offset of a bare string, but loses it in any expression.
        return family == TypeFamily.TIMESTAMP ? stored + " = " + storable(key) + " AND " + equal : equal;
    }

    /** Like {@link #matches}, for a key that stands in the condition itself, where MySQL drops an instant's offset. */
    public String matchesConstant(String stored, String key) {
        String equal = ofColumn(stored) + " = " + comparable(key);
        return family == TypeFamily.TIMESTAMP ? TimestampSql.isNear(stored, comparable(key)) + " AND " + equal : equal;
    }

    /** The column's side of a comparison. As a wall clock, a TIMESTAMP in a repeated daylight-saving hour is ambiguous. */
    public String ofColumn(String stored) {
        return family == TypeFamily.TIMESTAMP ? TimestampSql.seconds(stored) : stored;
    }

    /** The rendered value's side of a comparison. On its own it has its literal's type, not the column's. */
    public String comparable(String value) {
        switch (family) {
            case TEXT:
            case ENUM:
            case SET:
                return text(value);
            case BINARY:
                return "CAST(" + value + (dropsPadding() ? " AS BINARY(" + column.length() + "))" : " AS BINARY)");
            case BIT:
                return type == FieldType.BYTES ? "CAST(CONV(HEX(" + value + "), 16, 10) AS UNSIGNED)" : value;
            case JSON:
                // MariaDB's JSON is text.
                return column.collation().isPresent() ? text(value) : "CAST(" + value + " AS JSON)";
            case TIME:
                return "CAST(" + value + " AS TIME(6))";
            case DATE:
            case DATETIME:
                return "CAST(" + value + " AS DATETIME(6))";
            case TIMESTAMP:
                return TimestampSql.secondsOfText(value);
            default:
                return value;
        }
    }

    /**
     * For assigning the column's value, or that of its like in ON DUPLICATE KEY UPDATE, to the column. Where that would
     * change an instant, it fails, and an UPDATE that leaves the column alone takes over.
     */
    public String copyOf(String stored) {
        if (family != TypeFamily.TIMESTAMP || column.dialect().passesOnInstants()) {
            return stored;
        }
        return column.dialect().readsOffsets() ? TimestampSql.withOffset(stored) : TimestampSql.failingIfLost(stored);
    }

    Column column() {
        return column;
    }

    public boolean holds(Literal value) {
        return check.problem(value) == null;
    }

    /** Whether values that differ only in trailing spaces, or in a BINARY's zero bytes, are stored alike. */
    boolean dropsPadding() {
        return family == TypeFamily.ENUM
                || family == TypeFamily.SET
                || column.dataType().equals("char")
                || column.dataType().equals("binary");
    }

    /** A SET stores each member once, in the order of its definition. */
    boolean isListOfMembers(Literal value) {
        return family == TypeFamily.SET && value.asString().contains(",");
    }

    void appendSettled(Literal key, ByteBuilder out) {
        if (isListOfMembers(key)) {
            out.append(members(key));
        } else if (!family.isNumeric()
                || key.isBytes()
                || key.isNull()
                || (!family.isFloating() && key.asLong() != Literal.NOT_A_LONG)) {
            appendValue(key, out);
        } else {
            // One literal with an exponent would have MySQL compare all of a statement's keys as doubles.
            out.append(Sql.number(number(key).orElseThrow(), family.isFloating()));
        }
    }

    /** For a numeric column; empty if the value is no number. */
    Optional<BigDecimal> number(Literal value) {

        return value.asNumber().map(number -> {
            if (!holds(value)) {
                return number;
            }
            if (family.isFloating()) {
                return BigDecimal.valueOf(column.rounded(number.doubleValue()));
            }
            // An integer column takes all of a double's digits, not only those that are printed.
            return type == FieldType.FLOATING && family != TypeFamily.DECIMAL
                    ? new BigDecimal(number.doubleValue())
                    : number;
        });
    }

    /** Text in the column's collation, or NULL where a plain conversion would put '?' for a character. */
    String converted(String value) {
        String characterSet = column.characterSet().orElseThrow();
        if (ALL_OF_UNICODE.contains(characterSet) || type == FieldType.BYTES) {
            return column.comparable(value);
        }
        return column.comparable(String.format(
                "IF(CHAR_LENGTH(REPLACE(CONVERT(%1$s USING %2$s), '?', '')) = CHAR_LENGTH(REPLACE(%1$s, '?', '')), %1$s, NULL)",
                value, characterSet));
    }

    private String text(String value) {
        if (!dropsPadding()) {
            return converted(value);
        }
        String trimmed = "RTRIM(" + converted(value) + ")";
        return column.isSeenPadded() ? "RPAD(" + trimmed + ", " + column.length() + ", ' ')" : trimmed;
    }

    /** The server finds each member, by the column's collation. A list with a stranger in it stays as it is. */
    private String members(Literal list) {
        String all = column.columnType()
                .substring("set(".length(), column.columnType().length() - 1);
        String text = list.asString().replaceFirst(" +$", "");
        String bits = Stream.of(text.split(",", -1))
                .distinct()
                .map(member -> String.format(
                        "1 << NULLIF(FIND_IN_SET(%s, %s), 0) - 1",
                        converted(Sql.string(member)), column.comparable("CONCAT_WS(',', " + all + ")")))
                .collect(joining(" | "));
        return "IFNULL(MAKE_SET(" + bits + ", " + all + "), " + Sql.string(text) + ")";
    }
}
