package io.github.mysqlexactlyonce.types;

import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.source.filter.Comparisons;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalTime;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;

/** Flink's types, grouped by how their values are read and compared. */
public enum ValueKind {
    /** Integers, decimals and intervals. */
    EXACT,
    FLOAT,
    DOUBLE,
    BOOLEAN,
    STRING,
    BYTES,
    DATE,
    TIME,
    WALL_CLOCK,
    INSTANT,
    /** Arrays, maps, multisets and rows, which are stored as JSON. */
    NESTED,
    UNSUPPORTED;

    public static ValueKind of(LogicalType type) {
        switch (type.getTypeRoot()) {
            case TINYINT:
            case SMALLINT:
            case INTEGER:
            case BIGINT:
            case DECIMAL:
            case INTERVAL_YEAR_MONTH:
            case INTERVAL_DAY_TIME:
                return EXACT;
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
                return NESTED;
            default:
                return UNSUPPORTED;
        }
    }

    public boolean reads(TypeFamily family) {
        boolean text = family.isCharacter() || family == TypeFamily.JSON || family == TypeFamily.BINARY;
        switch (this) {
            case EXACT:
            case FLOAT:
            case DOUBLE:
            case BOOLEAN:
                return family.isNumeric() || text;
            case STRING:
                return family != TypeFamily.OPAQUE;
            case BYTES:
                return text || family == TypeFamily.BIT || family == TypeFamily.OPAQUE;
            case DATE:
                return family.hasDate() || text || family == TypeFamily.YEAR;
            case WALL_CLOCK:
            case INSTANT:
                return family.hasDate() || text;
            case TIME:
                return family == TypeFamily.TIME || text;
            case NESTED:
                return text;
            default:
                return false;
        }
    }

    public boolean isComparable() {
        return this != NESTED && this != UNSUPPORTED;
    }

    public boolean hasDate() {
        return this == DATE || this == WALL_CLOCK || this == INSTANT;
    }

    /** Turns Flink's internal form into the one that {@link Comparisons} takes, in which equal values are equal. */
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
