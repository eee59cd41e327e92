package io.github.mysqlexactlyonce.types;

import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The check for each type of column. They work on literals, so the same code serves the writer and, after an ALTER,
 * the rows that are already in the journal.
 */
@Internal
public final class ValueChecks {
    private static final Pattern MIDNIGHT_OR_NO_TIME =
            Pattern.compile("\\s*(\\d{8}0*|\\d{6}|\\d+\\D\\d+\\D\\d+)([ T][0:.]*)?\\s*");
    private static final Pattern FRACTION = Pattern.compile(":\\d+\\.(\\d*[1-9])");
    private static final Pattern DATE_AND_TIME = Pattern.compile("\\s*\\d+-\\d+-\\d+.*");

    private static final Pattern OVER_838_HOURS = Pattern.compile("\\s*-?0*([1-9]\\d{3,}|9\\d\\d|8[4-9]\\d|839):");

    private static final Literal FIRST_TIMESTAMP = Literal.of("'1970-01-01 00:00:01'");
    private static final Literal AFTER_TIMESTAMPS = Literal.of("'2038-01-19 03:14:08'");

    private ValueChecks() {}

    public static ValueCheck of(RowLayout layout, int field, TableDefinition table, Column column) {
        boolean exact = layout.isCompared(field);
        // A NULL that an existing row would not take is only wrong for a new row, as MySQL will say.
        boolean takesNull = column.isAutoIncrement()
                || (!exact
                        && (column.isNullable()
                                || table.replacesNull(column)
                                || !layout.rules().overwrites(field, Literal.NULL)));
        ValueCheck check = forValues(column, exact, !exact && layout.type(field) == RowLayout.FieldType.FLOATING);
        // Out of range, the server would take the clock in UTC for that of the session's zone.
        boolean checksRange = layout.type(field) == RowLayout.FieldType.INSTANT
                && column.family() == TypeFamily.TIMESTAMP
                && !column.dialect().readsOffsets();
        return value -> {
            if (checksRange
                    && value.isInstant()
                    && (value.compareBytes(FIRST_TIMESTAMP) < 0 || value.compareBytes(AFTER_TIMESTAMPS) >= 0)) {
                return Misfit.OUT_OF_RANGE;
            }
            if (value.isNull()) {
                return takesNull ? null : Misfit.NULL;
            }
            return value.isNotFinite() ? Misfit.NOT_FINITE : check.problem(value);
        };
    }

    private static ValueCheck forValues(Column column, boolean exact, boolean mayRound) {
        if (column.family().isNumeric()) {
            return new NumberCheck(column, mayRound);
        }
        switch (column.family()) {
            case TEXT:
                return text(column);
            case BINARY:
                return value -> value.length() - 2 <= column.length() || value.asBytes().length <= column.length()
                        ? null
                        : Misfit.TOO_LONG;
            case ENUM:
            case SET:
                return value -> member(column, value);
            case DATE:
                return value -> isOtherNumber(value) ? Misfit.NOT_A_DATE : date(value);
            case TIME:
                return value -> time(column, value, exact);
            case DATETIME:
            case TIMESTAMP:
                return value -> isOtherNumber(value) ? Misfit.NOT_A_DATE : exact ? fraction(column, value) : null;
            default:
                return value -> null;
        }
    }

    private static ValueCheck text(Column column) {
        boolean lacksEmoji =
                Set.of("utf8", "utf8mb3").contains(column.characterSet().orElse(""));
        return value -> {
            if (lacksEmoji && value.hasFourByteCharacter()) {
                return Misfit.NOT_IN_CHARACTER_SET;
            }
            // Escapes and wide characters only make a literal longer than its value.
            return value.length() - 2 <= column.length() || value.isBytes() ? null : textLength(column, value);
        };
    }

    /** MySQL would cut off trailing spaces with only a note. */
    private static @Nullable Misfit textLength(Column column, Literal value) {
        byte[] utf8 = value.asBytes();
        int end = utf8.length;
        while (column.dataType().equals("char") && end > 0 && utf8[end - 1] == ' ') {
            end--;
        }
        boolean countsBytes = column.dataType().endsWith("text")
                && column.characterSet().orElse("").startsWith("utf8");
        return (countsBytes ? end : characters(utf8, end)) <= column.length() ? null : Misfit.TOO_LONG;
    }

    private static long characters(byte[] utf8, int end) {
        return IntStream.range(0, end).filter(i -> (utf8[i] & 0xc0) != 0x80).count();
    }

    /** MySQL would take a number that is no member for a member's position. */
    private static @Nullable Misfit member(Column column, Literal value) {
        boolean mayBeNumber = value.length() > 2 && value.byteAt(1) <= '9';
        if (value.isText() && !(mayBeNumber && value.asNumber().isPresent())) {
            return null;
        }
        return value.isText() && column.columnType().contains(value.toString()) ? null : Misfit.NOT_A_MEMBER;
    }

    /** MySQL would make some date of many a count of days or seconds. */
    private static boolean isOtherNumber(Literal value) {
        return !value.isText()
                && !value.isBytes()
                && TimeEncoders.dateOfNumber(value.asString()).isEmpty();
    }

    private static @Nullable Misfit date(Literal value) {
        boolean isPlainDate = value.length() == 12 && value.byteAt(5) == '-' && value.byteAt(8) == '-';
        if (isPlainDate || MIDNIGHT_OR_NO_TIME.matcher(value.asString()).matches()) {
            return null;
        }
        // What does not start with a digit is no date at all, as MySQL will say.
        return value.asString().matches("\\s*\\d.*") ? Misfit.TIME_LOST : null;
    }

    private static @Nullable Misfit time(Column column, Literal value, boolean exact) {
        boolean hasTwoDigitHours = value.length() > 4 && value.byteAt(3) == ':';
        if (!hasTwoDigitHours && DATE_AND_TIME.matcher(value.asString()).matches()) {
            return Misfit.DATE_LOST;
        }
        if (!hasTwoDigitHours && OVER_838_HOURS.matcher(value.asString()).lookingAt()) {
            return Misfit.OUT_OF_RANGE;
        }
        return exact ? fraction(column, value) : null;
    }

    private static @Nullable Misfit fraction(Column column, Literal value) {
        // The shortest literal with too many digits has this length.
        if (value.length() < (column.family() == TypeFamily.TIME ? 9 : 16) + column.scale()) {
            return null;
        }
        Matcher digits = FRACTION.matcher(value.asString());
        return digits.find() && digits.group(1).length() > column.scale() ? Misfit.DIGITS_LOST : null;
    }
}
