package io.github.mysqlexactlyonce.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import java.time.ZoneId;
import java.util.Set;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Which Flink types go into which MySQL types, and as what literal. */
public final class FieldEncoders {
    private FieldEncoders() {}

    /** Whether a column of this family can hold at least some values of the type. */
    public static boolean canHold(TypeFamily family, LogicalType type) {
        boolean anyScalar = family.isCharacter() || family == TypeFamily.JSON || family == TypeFamily.BINARY;
        switch (type.getTypeRoot()) {
            case CHAR:
            case VARCHAR:
                return family != TypeFamily.OPAQUE;
            case BINARY:
            case VARBINARY:
                return Set.of(TypeFamily.BINARY, TypeFamily.BIT, TypeFamily.TEXT, TypeFamily.OPAQUE)
                        .contains(family);
            case TIME_WITHOUT_TIME_ZONE:
                return anyScalar || family == TypeFamily.TIME;
            case DATE:
            case TIMESTAMP_WITHOUT_TIME_ZONE:
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
                return anyScalar || family.hasDate();
            case ARRAY:
            case MAP:
            case MULTISET:
            case ROW:
                return JsonEncoder.supports(type)
                        && (family == TypeFamily.JSON || family == TypeFamily.TEXT || family == TypeFamily.BINARY);
            default:
                return isNumber(type) && (anyScalar || family.isNumeric());
        }
    }

    /** Whether MySQL would round some values of the type, in a column that is not compared. */
    public static boolean mayRound(Column column, LogicalType type) {
        if (type.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
            boolean narrower = column.family() == TypeFamily.FLOAT && type.is(LogicalTypeRoot.DOUBLE);
            return column.family().isNumeric() && (column.scale() >= 0 || narrower);
        }
        boolean hasSeconds = type.isAnyOf(LogicalTypeFamily.TIME, LogicalTypeFamily.TIMESTAMP);
        boolean keepsSeconds = Set.of(TypeFamily.TIME, TypeFamily.DATETIME, TypeFamily.TIMESTAMP)
                .contains(column.family());
        return hasSeconds && keepsSeconds && LogicalTypeChecks.getPrecision(type) > column.scale();
    }

    /** {@code column} is null if the table does not take the field just now. */
    public static FieldEncoder of(
            LogicalType type, int index, @Nullable Column column, ZoneId zone, BitByteOrder bitOrder) {
        TypeFamily family = column == null ? null : column.family();
        if (type.is(LogicalTypeFamily.CHARACTER_STRING)) {
            return string(index, column);
        }
        if (type.is(LogicalTypeFamily.BINARY_STRING)) {
            BitByteOrder order = family == TypeFamily.BIT ? bitOrder : BitByteOrder.BIG_ENDIAN;
            return (row, out) -> out.appendHex(order.toBigEndian(row.getBinary(index)));
        }
        if (family == TypeFamily.JSON || !(isNumber(type) || type.is(LogicalTypeFamily.DATETIME))) {
            JsonEncoder json = new JsonEncoder(type);
            RowData.FieldGetter getter = RowData.createFieldGetter(type.copy(true), index);
            return (row, out) -> out.appendQuoted(json.encode(getter.getFieldOrNull(row)));
        }
        if (type.is(LogicalTypeFamily.DATETIME)) {
            return quoted(TimeEncoders.of(type, index, family == null || family == TypeFamily.TIMESTAMP, zone));
        }
        // Against a number, MySQL would compare a text column as numbers too.
        return family == null || family.isNumeric() ? number(type, index, family) : quoted(number(type, index, family));
    }

    public static byte[] utf8(StringData string) {
        String alreadyDecoded = string instanceof BinaryStringData ? ((BinaryStringData) string).getJavaObject() : null;
        return alreadyDecoded != null ? alreadyDecoded.getBytes(UTF_8) : string.toBytes();
    }

    private static boolean isNumber(LogicalType type) {
        return type.is(LogicalTypeRoot.BOOLEAN) || type.isAnyOf(LogicalTypeFamily.NUMERIC, LogicalTypeFamily.INTERVAL);
    }

    private static FieldEncoder string(int index, @Nullable Column column) {
        if (column == null || !column.family().isNumeric()) {
            return (row, out) -> out.appendQuoted(utf8(row.getString(index)));
        }
        // Against a string, MySQL would compare a numeric column as doubles.
        return (row, out) -> Literal.parseNumber(row.getString(index).toString())
                .ifPresentOrElse(
                        number -> out.append(column.scale() < 0 ? floating(number.toString()) : number.toPlainString()),
                        () -> out.appendQuoted(utf8(row.getString(index))));
    }

    private static FieldEncoder number(LogicalType type, int index, @Nullable TypeFamily family) {
        boolean asText = family != null && !family.isNumeric();
        RowData.FieldGetter getter = RowData.createFieldGetter(type.copy(false), index);
        if (type.is(LogicalTypeRoot.BOOLEAN)) {
            return (row, out) -> out.append(row.getBoolean(index) ? '1' : '0');
        }
        if (type.is(LogicalTypeRoot.FLOAT) && family == TypeFamily.FLOAT) {
            // MySQL reads every such literal as a double; only the exact one is sure to give the same float back.
            return (row, out) -> out.append(floating(Double.toString(row.getFloat(index))));
        }
        return type.is(LogicalTypeFamily.APPROXIMATE_NUMERIC) && !asText
                ? (row, out) -> out.append(floating(String.valueOf(getter.getFieldOrNull(row))))
                : (row, out) -> out.append(String.valueOf(getter.getFieldOrNull(row)));
    }

    /** Without an exponent MySQL takes a literal for a DECIMAL, which holds only 65 digits. */
    public static String floating(String digits) {
        return digits.indexOf('E') >= 0 || !Character.isDigit(digits.charAt(digits.length() - 1))
                ? digits
                : digits + "E0";
    }

    private static FieldEncoder quoted(FieldEncoder bare) {
        return (row, out) -> {
            bare.encode(row, out.append('\''));
            out.append('\'');
        };
    }
}
