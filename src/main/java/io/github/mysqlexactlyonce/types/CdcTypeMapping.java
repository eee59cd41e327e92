package io.github.mysqlexactlyonce.types;

import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * Flink CDC's MySQL source gives many of MySQL's types the same Flink type, such as STRING for TEXT, ENUM and JSON. A
 * copy's column therefore says more than a change event does, and is kept wherever the two agree.
 */
@Internal
public final class CdcTypeMapping {
    private static final int UNSIGNED_BIGINT_DIGITS = 20;
    private static final int LONGEST_FIXED_STRING = 255;

    private CdcTypeMapping() {}

    /** The type for a new column. CHAR and BINARY stay what they are, since they decide how values are padded. */
    public static String mySqlType(LogicalType type, int longestInline) {
        boolean isFixed = type.isAnyOf(LogicalTypeRoot.CHAR, LogicalTypeRoot.BINARY);
        return isFixed && MySqlTypes.length(type) <= Math.min(longestInline, LONGEST_FIXED_STRING)
                ? type.getTypeRoot() + "(" + MySqlTypes.length(type) + ")"
                : MySqlTypes.of(type, longestInline);
    }

    /** The type for a column whose counterpart has changed to this one. */
    public static String changedType(Column column, LogicalType type, int longestInline) {
        if (isDeclaredAs(column, type)) {
            return column.columnType();
        }
        if (column.family() == TypeFamily.INTEGER && column.isUnsigned() && isUnsignedBigint(type)) {
            return "BIGINT UNSIGNED";
        }
        if (column.family() == TypeFamily.BIT
                && type.is(LogicalTypeRoot.BINARY)
                && MySqlTypes.length(type) <= Long.BYTES) {
            return "BIT(" + MySqlTypes.length(type) * Byte.SIZE + ")";
        }
        return mySqlType(type, longestInline);
    }

    /** Whether values of the type are written for this column as they would be for one of that very type. */
    public static boolean takesAlike(Column column, LogicalType type) {
        TypeFamily family = column.family();
        if (isDeclaredAs(column, type)) {
            return true;
        }
        if (MySqlTypes.isString(type)) {
            return Widening.holdsSameStrings(column, type)
                    && !column.dataType().equals("binary")
                    && column.length() >= MySqlTypes.length(type);
        }
        if (type.is(LogicalTypeFamily.INTEGER_NUMERIC) || type.is(LogicalTypeRoot.BOOLEAN)) {
            return family == TypeFamily.INTEGER && column.bits() >= bits(type);
        }
        // A target may keep instants as the pipeline's local times.
        return family == TypeFamily.DATETIME && type.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
    }

    /** Whether the source declares such a column with this type. For most columns it agrees with the catalog. */
    static boolean isDeclaredAs(Column column, LogicalType type) {
        switch (column.family()) {
            case FLOAT:
                return type.is(column.scale() < 0 ? LogicalTypeRoot.FLOAT : LogicalTypeRoot.DOUBLE);
            case BIT:
                return column.bits() == 1
                        ? type.is(LogicalTypeRoot.BOOLEAN)
                        : type.is(LogicalTypeRoot.BINARY) && MySqlTypes.length(type) == (column.bits() + 7) / 8;
            case TEXT:
            case BINARY:
                return Widening.holdsSameStrings(column, type)
                        && (Widening.isInline(column)
                                ? column.dataType()
                                                .equalsIgnoreCase(
                                                        type.getTypeRoot().name())
                                        && column.length() == MySqlTypes.length(type)
                                : MySqlTypes.length(type) == MySqlTypes.UNBOUNDED);

            case TIME:
            case DATETIME:
            case TIMESTAMP:
                return MySqlTypes.of(type, 0).equals(column.family() + "(" + column.scale() + ")");
            case OPAQUE:
                return type.copy(true).equals(VarCharType.STRING_TYPE);
            default:
                return type.copy(true)
                        .equals(FlinkTypes.of(column, type.is(LogicalTypeRoot.BOOLEAN))
                                .getLogicalType());
        }
    }

    /** 0 unless the type is an integer. */
    private static int bits(LogicalType type) {
        return Widening.INTEGER_BITS.getOrDefault(type.getTypeRoot(), 0);
    }

    private static boolean isUnsignedBigint(LogicalType type) {
        return type.copy(true).equals(new DecimalType(UNSIGNED_BIGINT_DIGITS, 0));
    }
}
