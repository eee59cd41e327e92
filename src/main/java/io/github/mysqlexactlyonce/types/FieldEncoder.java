package io.github.mysqlexactlyonce.types;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.time.ZoneId;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Renders one field of a row, which is not null, as the literal that its type becomes in its column. */
@Internal
public interface FieldEncoder {
    void encode(RowData row, ByteBuilder out);

    /** Whether MySQL would round some values of the type, in a column that is not compared. */
    static boolean mayRound(Column column, LogicalType type) {
        ValueKind kind = ValueKind.of(type);
        if (kind.own().isFloating()) {
            boolean narrower = column.family() == TypeFamily.FLOAT && kind == ValueKind.DOUBLE;
            return column.family().isNumeric() && (column.scale() >= 0 || narrower);
        }
        return kind.sharesSecondsWith(column.family()) && LogicalTypeChecks.getPrecision(type) > column.scale();
    }

    /** {@code column} is null if the table does not take the field just now. */
    static FieldEncoder of(LogicalType type, int index, @Nullable Column column, ZoneId zone, BitByteOrder bitOrder) {
        ValueKind kind = ValueKind.of(type);
        TypeFamily family = column == null ? kind.own() : column.family();
        RowData.FieldGetter getter = RowData.createFieldGetter(type.copy(false), index);
        if (kind == ValueKind.STRING) {
            return column != null && family.isNumeric()
                    ? spelledNumber(index, column)
                    : (row, out) -> out.appendQuoted(utf8(row.getString(index)));
        }
        if (kind == ValueKind.BYTES) {
            BitByteOrder order = family == TypeFamily.BIT ? bitOrder : BitByteOrder.BIG_ENDIAN;
            return (row, out) -> out.appendHex(order.toBigEndian(row.getBinary(index)));
        }
        if (SetMembers.areListedBy(type, family)) {
            return SetMembers.encoder(type, index);
        }
        if (kind == ValueKind.NESTED || family == TypeFamily.JSON) {
            JsonEncoder json = new JsonEncoder(type);
            return (row, out) -> out.appendQuoted(json.encode(getter.getFieldOrNull(row)));
        }
        if (!kind.own().isNumeric()) {
            return quoted(TimeEncoders.of(type, index, family == TypeFamily.TIMESTAMP, zone));
        }
        if (family.hasDate()) {
            return (row, out) -> {
                String number = String.valueOf(getter.getFieldOrNull(row));
                out.append(TimeEncoders.dateOfNumber(number).map(Sql::string).orElse(number));
            };
        }
        FieldEncoder digits = digits(type, index, getter);
        if (!family.isNumeric()) {
            // Against a number, MySQL would compare a text column as numbers too.
            return quoted(digits);
        }
        if (kind == ValueKind.FLOAT && column != null && family == TypeFamily.FLOAT) {
            // MySQL reads every such literal as a double; only the exact one is sure to give the same float back.
            return (row, out) -> out.append(Sql.approximate(Double.toString(row.getFloat(index))));
        }
        return kind.own().isFloating()
                ? (row, out) -> out.append(Sql.approximate(String.valueOf(getter.getFieldOrNull(row))))
                : digits;
    }

    static byte[] utf8(StringData string) {
        String alreadyDecoded = string instanceof BinaryStringData ? ((BinaryStringData) string).getJavaObject() : null;
        return alreadyDecoded != null ? alreadyDecoded.getBytes(UTF_8) : string.toBytes();
    }

    private static FieldEncoder digits(LogicalType type, int index, RowData.FieldGetter getter) {
        switch (type.getTypeRoot()) {
            case BOOLEAN:
                return (row, out) -> out.append(row.getBoolean(index) ? '1' : '0');
            case INTEGER:
                return (row, out) -> out.appendNumber(row.getInt(index));
            case BIGINT:
                return (row, out) -> out.appendNumber(row.getLong(index));
            case DECIMAL:
                return (row, out) -> decimal((DecimalData) requireNonNull(getter.getFieldOrNull(row)), out);
            default:
                return (row, out) -> out.append(String.valueOf(getter.getFieldOrNull(row)));
        }
    }

    private static void decimal(DecimalData value, ByteBuilder out) {
        if (value.isCompact() && value.scale() > 0 && value.toUnscaledLong() >= 0) {
            long unit = ByteBuilder.powerOfTen(value.scale());
            out.appendNumber(value.toUnscaledLong() / unit)
                    .append('.')
                    .appendDigits(value.toUnscaledLong() % unit, value.scale());
        } else {
            out.append(value.toString());
        }
    }

    /** Against a string, MySQL would compare a numeric column as doubles. */
    private static FieldEncoder spelledNumber(int index, Column column) {
        return (row, out) -> Literal.parseNumber(row.getString(index).toString())
                .ifPresentOrElse(
                        number -> out.append(Sql.number(number, column.scale() < 0)),
                        () -> out.appendQuoted(utf8(row.getString(index))));
    }

    private static FieldEncoder quoted(FieldEncoder bare) {
        return (row, out) -> {
            bare.encode(row, out.append('\''));
            out.append('\'');
        };
    }
}
