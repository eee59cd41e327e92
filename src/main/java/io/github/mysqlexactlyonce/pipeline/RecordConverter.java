package io.github.mysqlexactlyonce.pipeline;

import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.types.BitByteOrder;
import io.github.mysqlexactlyonce.types.JsonEncoder;
import io.github.mysqlexactlyonce.types.MySqlTypes;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.cdc.common.data.RecordData;
import org.apache.flink.cdc.common.schema.Schema;
import org.apache.flink.cdc.common.types.DataType;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Turns one table's records into Flink's rows. The MySQL source sends BIT as little-endian bytes and a geometry as
 * GeoJSON, under types that other columns have too, so only the target's column tells what a value means.
 */
final class RecordConverter {
    private static final DecimalType BITS = new DecimalType(20, 0);

    private final List<RowType.RowField> fields = new ArrayList<>();
    private final List<RecordData.FieldGetter> getters = new ArrayList<>();

    RecordConverter(Schema schema, Function<String, Optional<Column>> targetColumns) {
        schema.getColumns()
                .forEach(column -> add(column.getName(), column.getType(), targetColumns.apply(column.getName())));
    }

    RowType type() {
        return new RowType(fields);
    }

    GenericRowData convert(RecordData record, RowKind kind) {
        GenericRowData row = CdcValues.row(record, getters);
        row.setRowKind(kind);
        return row;
    }

    private void add(String name, DataType declared, Optional<Column> column) {
        int field = fields.size();
        LogicalType type = CdcTypes.ofColumn(declared);
        TypeFamily family = column.map(Column::family).orElse(null);
        if (family == TypeFamily.BIT && MySqlTypes.isBytes(type)) {
            add(name, BITS, record -> littleEndian(record.getBinary(field)));
        } else if (family == TypeFamily.OPAQUE && type.is(LogicalTypeFamily.CHARACTER_STRING)) {
            add(
                    name,
                    new VarBinaryType(VarBinaryType.MAX_LENGTH),
                    record -> GeoJson.toStored(record.getString(field).toBytes()));
        } else if (CdcTypes.isArrayOfStrings(declared)) {
            add(name, type, setOrArray(declared, field));
        } else {
            add(name, type, CdcValues.getter(declared, field));
        }
    }

    private void add(String name, LogicalType type, RecordData.FieldGetter getter) {
        int field = fields.size();
        fields.add(new RowType.RowField(name, type));
        getters.add(
                record -> field >= record.getArity() || record.isNullAt(field) ? null : getter.getFieldOrNull(record));
    }

    private static @Nullable Object littleEndian(byte[] bytes) {
        BigInteger number = new BigInteger(1, BitByteOrder.LITTLE_ENDIAN.toBigEndian(bytes));
        return DecimalData.fromBigDecimal(new BigDecimal(number), BITS.getPrecision(), 0);
    }

    /** A real array starts with its size in four bytes, and no member of a SET holds the zero that ends them. */
    private static RecordData.FieldGetter setOrArray(DataType type, int field) {
        RecordData.FieldGetter array = CdcValues.getter(type, field);
        JsonEncoder json = new JsonEncoder(CdcTypes.of(type));
        return record -> {
            byte[] bytes = record.getBinary(field);
            boolean isArray = bytes.length >= Integer.BYTES && bytes[Integer.BYTES - 1] == 0;
            return StringData.fromBytes(isArray ? json.encode(array.getFieldOrNull(record)) : bytes);
        };
    }
}
