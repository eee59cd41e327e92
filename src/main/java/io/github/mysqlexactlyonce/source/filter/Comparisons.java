package io.github.mysqlexactlyonce.source.filter;

import static io.github.mysqlexactlyonce.source.filter.Conditions.FALSE;
import static io.github.mysqlexactlyonce.source.filter.Conditions.TRUE;
import static io.github.mysqlexactlyonce.source.filter.Conditions.all;
import static io.github.mysqlexactlyonce.source.filter.Conditions.any;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.ZeroDates;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.mysql.sql.FloatSql;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.mysql.sql.TimestampSql;
import io.github.mysqlexactlyonce.source.decode.Field;
import io.github.mysqlexactlyonce.types.ValueKind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;

/**
 * Conditions on one field that are true for just the rows for which Flink's would be. Where that takes an expression
 * around the column, a looser condition on the bare column stands beside it, so that MySQL can use an index.
 */
@Internal
public final class Comparisons {
    private static final Pattern WHOLE_NUMBER = Pattern.compile("-?\\d{1,20}");
    private static final int NANO_DIGITS = 9;
    private static final Duration DAY = Duration.ofDays(1);

    private static final LocalDateTime LATEST = LocalDateTime.of(9999, 12, 31, 23, 59, 59, 999_999_000);

    private final Field field;
    private final Column column;
    private final String name;
    private final String operand;

    public Comparisons(Field field) {
        this.field = field;
        this.column = field.column();
        this.name = column.quotedName();
        this.operand = operand(field);
    }

    /** An expression that MySQL compares as Flink compares the field. */
    private static String operand(Field field) {
        TypeFamily family = field.column().family();
        String value = field.expression();
        // An ENUM or SET in a numeric cast would give its position.
        String text = "CONVERT(" + value + " USING utf8mb4)";

        switch (field.kind()) {
            case EXACT:
            case BOOLEAN:
                if (family == TypeFamily.INTEGER || family == TypeFamily.DECIMAL || family == TypeFamily.BIT) {
                    return family == TypeFamily.BIT ? field.column().quotedName() + " + 0" : value;
                }
                int scale = field.type() instanceof DecimalType ? ((DecimalType) field.type()).getScale() : 0;
                return "CAST(" + text + " AS DECIMAL(65, " + Math.min(scale, 30) + "))";
            case FLOAT:
                boolean isBareFloat =
                        family == TypeFamily.FLOAT && field.column().scale() < 0;
                return isBareFloat
                        ? field.column().quotedName()
                        : FloatSql.asFloat(text, field.column().dialect());
            case DOUBLE:
                boolean isBareDouble =
                        family == TypeFamily.DOUBLE && field.column().scale() < 0;
                return isBareDouble ? field.column().quotedName() : FloatSql.asDouble(text);
            case STRING:
            case BYTES:
                if (family == TypeFamily.BINARY) {
                    return value;
                }
                boolean isBytes =
                        family == TypeFamily.OPAQUE || (family == TypeFamily.BIT && field.kind() == ValueKind.BYTES);
                return "CAST(" + (isBytes ? value : text) + " AS BINARY)";
            case TIME:
                return family == TypeFamily.TIME ? value : "CAST(" + text + " AS TIME(6))";
            default:
                return family.hasDate() ? value : "CAST(" + text + " AS DATETIME(6))";
        }
    }

    /** Whether MySQL has a literal for the value. Flink orders those that lack one itself. */
    public static boolean hasLiteral(Object value) {
        if (value instanceof Double) {
            return Double.isFinite((Double) value);
        }
        if (value instanceof LocalDate) {
            return hasLiteral(((LocalDate) value).atStartOfDay());
        }
        if (value instanceof Instant) {
            return hasLiteral(LocalDateTime.ofInstant((Instant) value, ZoneOffset.UTC));
        }
        if (value instanceof LocalDateTime) {
            LocalDateTime time = (LocalDateTime) value;
            return time.getYear() >= 0 && !time.isAfter(LATEST) && time.equals(time.truncatedTo(ChronoUnit.MICROS));
        }
        return true;
    }

    public String isNull() {
        // IS NULL is also true of a zero date in a NOT NULL column.
        return any(name + " <=> NULL", field.zeroDates() == ZeroDates.NULL ? name + " = 0" : FALSE);
    }

    String isNotNull() {
        return all("NOT (" + name + " <=> NULL)", field.zeroDates() == ZeroDates.NULL ? notZeroDate() : TRUE);
    }

    public String compare(Operator operator, Object value) {
        String condition =
                field.cutsFractions() ? compareCut(operator, (Temporal) value) : compareStored(operator, value);
        boolean holdsForZeroDate = field.zeroDates() == ZeroDates.ROUNDED
                && operator.holdsFor(
                        inUtc(field.kind().comparable(field.firstDay())).compareTo(inUtc(value)));
        return holdsForZeroDate ? any(condition, name + " = 0") : condition;
    }

    private static LocalDateTime inUtc(Object time) {
        if (time instanceof Instant) {
            return LocalDateTime.ofInstant((Instant) time, ZoneOffset.UTC);
        }
        return time instanceof LocalDate ? ((LocalDate) time).atStartOfDay() : (LocalDateTime) time;
    }

    /** All the stored values from {@code first} to {@code last} are read as {@code first}. */
    private String compareCut(Operator operator, Temporal value) {
        long tickNanos = (long) Math.pow(10, NANO_DIGITS - field.secondDigits());
        Temporal first = value.minus(value.get(ChronoField.NANO_OF_SECOND) % tickNanos, ChronoUnit.NANOS);
        Temporal last = first.plus(tickNanos, ChronoUnit.NANOS).minus(1, ChronoUnit.MICROS);
        boolean holdsWithin = operator.holdsFor(first.equals(value) ? 0 : -1);
        boolean holdsBefore = operator.holdsFor(-1);
        boolean holdsAfter = operator.holdsFor(1);
        if (holdsWithin) {
            return all(
                    holdsBefore ? isNotNull() : compareStored(Operator.AT_LEAST, first),
                    holdsAfter ? TRUE : compareStored(Operator.AT_MOST, last));
        }
        return any(
                holdsBefore ? compareStored(Operator.LESS, first) : FALSE,
                holdsAfter ? compareStored(Operator.GREATER, last) : FALSE);
    }

    private String compareStored(Operator operator, Object value) {
        if (value instanceof Boolean) {
            boolean wanted = (Boolean) value == (operator == Operator.EQUAL);
            return operand + (wanted ? " <> 0" : " = 0");
        }
        if (value instanceof Instant) {
            return compareInstant(operator, (Instant) value);
        }
        if (value instanceof LocalDate) {
            return compareWallClock(operator, ((LocalDate) value).atStartOfDay());
        }
        if (value instanceof LocalDateTime) {
            return compareWallClock(operator, (LocalDateTime) value);
        }
        return operator == Operator.EQUAL ? isOneOf(List.of(value)) : operator.apply(operand, literal(value));
    }

    public String isOneOf(List<Object> values) {
        if (field.kind().hasDate() || field.cutsFractions() || field.kind() == ValueKind.BOOLEAN) {
            return any(
                    values.stream().map(value -> compare(Operator.EQUAL, value)).collect(toList()));
        }
        List<String> literals = new ArrayList<>(values.size());
        List<String> indexed = new ArrayList<>();
        for (Object value : values) {
            literals.add(literal(value));
            asStored(value).ifPresent(indexed::add);
        }
        return all(
                indexed.size() == values.size() ? Conditions.in(name, indexed) : TRUE,
                Conditions.in(operand, literals));
    }

    /** The pattern's only wildcard is %, which means the same on bytes as on characters. */
    String like(String pattern, boolean negated) {
        String exact = operand + (negated ? " NOT LIKE " : " LIKE ") + literal(pattern);
        return all(negated ? TRUE : PrefixRange.of(column, pattern.split("%", -1)[0]), exact);
    }

    /** A literal that equals at least the stored values that are read as {@code value}, if the operand needs one. */
    private Optional<String> asStored(Object value) {
        TypeFamily family = column.family();
        if (value instanceof String) {
            String text = (String) value;
            if (family == TypeFamily.INTEGER) {
                return Optional.of(WHOLE_NUMBER.matcher(text).matches() ? text : "NULL");
            }
            // An ENUM would take digits for a position.
            boolean comparesAsText = family == TypeFamily.TEXT
                    || (family == TypeFamily.ENUM && text.chars().anyMatch(Character::isLetter));
            if (comparesAsText) {
                return Optional.of(column.comparable(Sql.string(text)));
            }
        } else if (family == TypeFamily.BIT && value instanceof byte[] && ((byte[]) value).length <= Long.BYTES) {
            return Optional.of(new BigInteger(1, (byte[]) value).toString());
        } else if (family == TypeFamily.YEAR && value instanceof BigDecimal) {
            return Optional.of(literal(value));
        }
        return Optional.empty();
    }

    /** Wall clocks before a change of offset stand for instants by the old offset, and later ones by the new. */
    private String compareInstant(Operator operator, Instant value) {
        if (column.family() == TypeFamily.TIMESTAMP) {
            // A row for which there is no telling is let through, so that reading it fails.
            String isInDoubt = field.mayBeAmbiguous()
                    ? all(
                            TimestampSql.isNear(name, Long.toString(value.getEpochSecond())),
                            field.expression() + " = " + TimestampSql.AMBIGUOUS)
                    : FALSE;
            return any(all(notZeroDate(), DateConditions.instant(column, operator, value)), isInDoubt);
        }
        ZoneRules rules = field.zone().getRules();
        ZoneOffsetTransition change = rules.nextTransition(value.minus(DAY.multipliedBy(2)));
        if (change == null || change.getInstant().isAfter(value.plus(DAY.multipliedBy(2)))) {
            return compareWallClock(operator, LocalDateTime.ofInstant(value, field.zone()));
        }
        LocalDateTime firstByNewOffset = change.isGap() ? change.getDateTimeAfter() : change.getDateTimeBefore();
        return any(
                all(
                        compareWallClock(Operator.LESS, firstByNewOffset),
                        compareWallClock(operator, LocalDateTime.ofInstant(value, change.getOffsetBefore()))),
                all(
                        compareWallClock(Operator.AT_LEAST, firstByNewOffset),
                        compareWallClock(operator, LocalDateTime.ofInstant(value, change.getOffsetAfter()))));
    }

    private String compareWallClock(Operator operator, LocalDateTime value) {
        if (value.isAfter(LATEST)) {
            return operator.boundsBelow() ? FALSE : isNotNull();
        }
        return all(
                notZeroDate(),
                column.family() == TypeFamily.TIMESTAMP
                        ? DateConditions.wallClock(column, operator, value)
                        : operator.apply(operand, literal(value)));
    }

    private String notZeroDate() {
        return field.zeroDates() == ZeroDates.REFUSED ? TRUE : name + " <> 0";
    }

    private static String literal(Object value) {
        if (value instanceof BigDecimal) {
            return ((BigDecimal) value).toPlainString();
        }
        if (value instanceof Double) {
            return Sql.approximate(value.toString());
        }
        if (value instanceof LocalTime) {
            return "TIME '" + DateTimeFormatter.ISO_LOCAL_TIME.format((LocalTime) value) + "'";
        }
        if (value instanceof LocalDateTime) {
            return "TIMESTAMP '" + DateConditions.TEXT.format((LocalDateTime) value) + "'";
        }
        return Sql.hex(value instanceof String ? ((String) value).getBytes(UTF_8) : (byte[]) value);
    }
}
