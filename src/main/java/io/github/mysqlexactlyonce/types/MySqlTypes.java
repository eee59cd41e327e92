package io.github.mysqlexactlyonce.types;

import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** The MySQL type that holds a Flink type's values. */
@Internal
public final class MySqlTypes {
    /** The length of STRING and BYTES. */
    public static final int UNBOUNDED = Integer.MAX_VALUE;

    /** What InnoDB allows for all columns of one index together. */
    public static final int INDEX_BYTES = 3072;

    /** No number, date or time takes more of an index. */
    public static final int MOST_FIXED_BYTES = 30;

    static final int UTF8MB4_BYTES = 4;
    static final int MOST_DECIMAL_DIGITS = 65;
    static final int MOST_DECIMAL_SCALE = 30;
    private static final int MOST_SECOND_DIGITS = 6;

    private static final Map<LogicalTypeRoot, String> RENAMED_INTEGERS = Map.of(
            LogicalTypeRoot.INTEGER,
            "INT",
            LogicalTypeRoot.INTERVAL_YEAR_MONTH,
            "INT",
            LogicalTypeRoot.INTERVAL_DAY_TIME,
            "BIGINT");

    private MySqlTypes() {}

    /** A string that may be longer than {@code longestInline} becomes a TEXT or BLOB. */
    public static String of(LogicalType type, int longestInline) {
        TypeFamily family = ValueKind.of(type).own();
        if (isString(type)) {
            // CHAR would drop trailing spaces, and BINARY would add zeros.
            return length(type) <= longestInline
                    ? inline(isBytes(type), length(type))
                    : large(isBytes(type), (long) length(type) * bytesPerUnit(type));
        }
        if (type.is(LogicalTypeRoot.DECIMAL)) {
            return decimal(LogicalTypeChecks.getPrecision(type), decimalScale(type));
        }
        if (family == TypeFamily.INTEGER) {
            return RENAMED_INTEGERS.getOrDefault(
                    type.getTypeRoot(), type.getTypeRoot().name());
        }
        return family + (family.hasSeconds() ? "(" + secondDigits(type) + ")" : "");
    }

    static String decimal(int precision, int scale) {
        return "DECIMAL(" + precision + "," + scale + ")";
    }

    public static String inline(boolean bytes, long length) {
        return (bytes ? "VARBINARY(" : "VARCHAR(") + length + ")";
    }

    static String large(boolean bytes, long mostBytes) {
        return (mostBytes < 1 << 16 ? "" : mostBytes < 1 << 24 ? "MEDIUM" : "LONG") + (bytes ? "BLOB" : "TEXT");
    }

    public static boolean isString(LogicalType type) {
        return type.is(LogicalTypeFamily.CHARACTER_STRING) || isBytes(type);
    }

    public static boolean isBytes(LogicalType type) {
        return type.is(LogicalTypeFamily.BINARY_STRING);
    }

    /** In characters or bytes. A nested type, which is written as JSON, has no limit. */
    public static int length(LogicalType type) {
        return isString(type) ? LogicalTypeChecks.getLength(type) : UNBOUNDED;
    }

    public static int bytesPerUnit(LogicalType type) {
        return isBytes(type) ? 1 : UTF8MB4_BYTES;
    }

    static int decimalScale(LogicalType type) {
        return Math.min(MOST_DECIMAL_SCALE, LogicalTypeChecks.getScale(type));
    }

    static int secondDigits(LogicalType type) {
        return Math.min(MOST_SECOND_DIGITS, LogicalTypeChecks.getPrecision(type));
    }
}
