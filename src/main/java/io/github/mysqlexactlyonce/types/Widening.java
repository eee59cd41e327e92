package io.github.mysqlexactlyonce.types;

import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Finds a type of a column's own family that holds both its present values and a Flink type's. */
@Internal
public final class Widening {
    private static final int LONGEST_CHAR = 255;
    private static final Set<String> INLINE_STRINGS = Set.of("char", "varchar", "binary", "varbinary");
    static final Map<LogicalTypeRoot, Integer> INTEGER_BITS = Map.of(
            LogicalTypeRoot.TINYINT, 8,
            LogicalTypeRoot.SMALLINT, 16,
            LogicalTypeRoot.INTEGER, 32,
            LogicalTypeRoot.BIGINT, 64);
    private static final Map<String, Integer> BYTES_PER_CHARACTER =
            Map.of("ascii", 1, "latin1", 1, "utf8", 3, "utf8mb3", 3);

    private Widening() {}

    /** For all but strings. Empty if the column is wide enough, or of another family. */
    public static Optional<String> ofScalar(Column column, LogicalType type) {
        TypeFamily family = column.family();
        if (family == TypeFamily.INTEGER && INTEGER_BITS.getOrDefault(type.getTypeRoot(), 0) > column.bits()) {
            return Optional.of(MySqlTypes.of(type, 0) + signs(column));
        }
        if (family == TypeFamily.FLOAT && column.scale() < 0 && type.is(LogicalTypeRoot.DOUBLE)) {
            return Optional.of("DOUBLE" + signs(column));
        }
        if (family == TypeFamily.DECIMAL && type.is(LogicalTypeRoot.DECIMAL)) {
            return ofDecimal(column, type);
        }

        return ValueKind.of(type).sharesSecondsWith(family) && MySqlTypes.secondDigits(type) > column.scale()
                ? Optional.of(family + "(" + MySqlTypes.secondDigits(type) + ")")
                : Optional.empty();
    }

    /** STRING and BYTES say nothing about their values' lengths, so they ask for no more room. */
    public static boolean isTooShort(Column column, LogicalType type) {
        return holdsSameStrings(column, type)
                && MySqlTypes.length(type) != MySqlTypes.UNBOUNDED
                && column.length()
                        < (long) MySqlTypes.length(type) * (isInline(column) ? 1 : bytesPerCharacter(column));
    }

    public static boolean holdsSameStrings(Column column, LogicalType type) {
        return MySqlTypes.isString(type)
                && column.family() == ValueKind.of(type).own();
    }

    public static String ofString(Column column, long length, int longestInline) {
        boolean bytes = column.family() == TypeFamily.BINARY;
        if (!isInline(column) || length > longestInline) {
            return MySqlTypes.large(bytes, length * bytesPerCharacter(column));
        }
        // A longer BINARY would pad the stored values with more zeros.
        return column.dataType().equals("char") && length <= LONGEST_CHAR
                ? "CHAR(" + length + ")"
                : MySqlTypes.inline(bytes, length);
    }

    /** Whether the column's length counts characters, and against the row's limit. */
    public static boolean isInline(Column column) {
        return INLINE_STRINGS.contains(column.dataType());
    }

    /** At most. */
    public static int bytesPerCharacter(Column column) {
        return column.characterSet()
                .map(set -> BYTES_PER_CHARACTER.getOrDefault(set, MySqlTypes.UTF8MB4_BYTES))
                .orElse(1);
    }

    private static Optional<String> ofDecimal(Column column, LogicalType type) {
        int wantedWhole = LogicalTypeChecks.getPrecision(type) - LogicalTypeChecks.getScale(type);
        int whole = Math.max(
                column.precision() - column.scale(),
                Math.min(wantedWhole, MySqlTypes.MOST_DECIMAL_DIGITS - column.scale()));
        int scale = Math.max(
                column.scale(), Math.min(MySqlTypes.decimalScale(type), MySqlTypes.MOST_DECIMAL_DIGITS - whole));
        return whole + scale > column.precision()
                ? Optional.of(MySqlTypes.decimal(whole + scale, scale) + signs(column))
                : Optional.empty();
    }

    /** UNSIGNED and ZEROFILL. */
    private static String signs(Column column) {
        return column.columnType().replaceFirst("\\S+", "").toUpperCase(Locale.ROOT);
    }
}
