package io.github.mysqlexactlyonce.types;

import static io.github.mysqlexactlyonce.mysql.schema.TypeFamily.BINARY;
import static io.github.mysqlexactlyonce.mysql.schema.TypeFamily.BIT;
import static io.github.mysqlexactlyonce.mysql.schema.TypeFamily.ENUM;
import static io.github.mysqlexactlyonce.mysql.schema.TypeFamily.JSON;
import static io.github.mysqlexactlyonce.mysql.schema.TypeFamily.OPAQUE;
import static io.github.mysqlexactlyonce.mysql.schema.TypeFamily.SET;
import static io.github.mysqlexactlyonce.mysql.schema.TypeFamily.TEXT;

import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * The one table of types, from which reading, writing and evolving all start. Each kind of Flink's types has the family
 * of the column that is created for it, and the families that hold at least some of its values.
 */
@Internal
@SuppressWarnings("ImmutableEnumChecker") // The predicates have no state.
public enum ValueKind {
    /** Integers, decimals and intervals. A decimal gets a DECIMAL. */
    EXACT(TypeFamily.INTEGER, orAsText(family -> family.isNumeric() || family.hasDate())),
    FLOAT(TypeFamily.FLOAT, orAsText(TypeFamily::isNumeric)),
    DOUBLE(TypeFamily.DOUBLE, orAsText(TypeFamily::isNumeric)),
    BOOLEAN(TypeFamily.INTEGER, orAsText(TypeFamily::isNumeric)),
    STRING(TEXT, family -> family != OPAQUE),
    BYTES(BINARY, Set.of(BINARY, TEXT, BIT, OPAQUE)::contains, ENUM, SET, JSON),
    DATE(TypeFamily.DATE, orAsText(TypeFamily::hasDate), TypeFamily.YEAR),
    TIME(TypeFamily.TIME, orAsText(TypeFamily.TIME::equals)),
    WALL_CLOCK(TypeFamily.DATETIME, orAsText(TypeFamily::hasDate)),
    INSTANT(TypeFamily.TIMESTAMP, orAsText(TypeFamily::hasDate)),
    /** Arrays, maps, multisets and rows, which are stored as JSON. */
    NESTED(JSON, Set.of(JSON, TEXT, BINARY)::contains),
    UNSUPPORTED(OPAQUE, family -> false);

    private final TypeFamily own;
    private final Predicate<TypeFamily> holders;
    private final Set<TypeFamily> onlyRead;

    ValueKind(TypeFamily own, Predicate<TypeFamily> holders, TypeFamily... onlyRead) {
        this.own = own;
        this.holders = holders;
        this.onlyRead = Set.of(onlyRead);
    }

    private static Predicate<TypeFamily> orAsText(Predicate<TypeFamily> families) {
        return families.or(family -> family.isCharacter() || family == JSON || family == BINARY);
    }

    public static ValueKind of(LogicalType type) {
        switch (type.getTypeRoot()) {
            case FLOAT:
                return FLOAT;
            case DOUBLE:
                return DOUBLE;
            case BOOLEAN:
                return BOOLEAN;
            case CHAR:
            case VARCHAR:
                return STRING;
            case BINARY:
            case VARBINARY:
                return BYTES;
            case DATE:
                return DATE;
            case TIME_WITHOUT_TIME_ZONE:
                return TIME;
            case TIMESTAMP_WITHOUT_TIME_ZONE:
                return WALL_CLOCK;
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
                return INSTANT;
            case ARRAY:
            case MAP:
            case MULTISET:
            case ROW:
            case STRUCTURED_TYPE:
                return type.getChildren().stream().anyMatch(child -> of(child) == UNSUPPORTED) ? UNSUPPORTED : NESTED;
            default:
                return type.isAnyOf(LogicalTypeFamily.EXACT_NUMERIC, LogicalTypeFamily.INTERVAL) ? EXACT : UNSUPPORTED;
        }
    }

    /** The family of a column that is created for such values. */
    public TypeFamily own() {
        return own;
    }

    public boolean writes(TypeFamily family) {
        return holders.test(family);
    }

    public boolean reads(TypeFamily family) {
        return writes(family) || onlyRead.contains(family);
    }

    /** Whether such values and a column of this family both have fractions of a second. */
    boolean sharesSecondsWith(TypeFamily family) {
        return own.hasSeconds() && family.hasSeconds() && writes(family);
    }

    public boolean isComparable() {
        return this != NESTED && this != UNSUPPORTED;
    }

    public boolean hasDate() {
        return own.hasDate();
    }

    /** Turns Flink's internal form into the one that filters and lookups take, in which equal values are equal. */
    public Object comparable(Object internal) {
        switch (this) {
            case EXACT:
                return internal instanceof DecimalData
                        ? ((DecimalData) internal).toBigDecimal().stripTrailingZeros()
                        : BigDecimal.valueOf(((Number) internal).longValue()).stripTrailingZeros();
            case FLOAT:
            case DOUBLE:
                // Adding zero turns -0.0 into 0.0.
                return ((Number) internal).doubleValue() + 0.0;
            case STRING:
                return internal.toString();
            case BYTES:
                return ((byte[]) internal).clone();
            case DATE:
                return LocalDate.ofEpochDay((Integer) internal);
            case TIME:
                return LocalTime.ofNanoOfDay((Integer) internal * 1_000_000L);
            case WALL_CLOCK:
                return ((TimestampData) internal).toLocalDateTime();
            case INSTANT:
                return ((TimestampData) internal).toInstant();
            default:
                return internal;
        }
    }
}
