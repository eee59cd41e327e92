package io.github.mysqlexactlyonce.pipeline;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.cdc.common.data.ArrayData;
import org.apache.flink.cdc.common.data.DateData;
import org.apache.flink.cdc.common.data.DecimalData;
import org.apache.flink.cdc.common.data.LocalZonedTimestampData;
import org.apache.flink.cdc.common.data.MapData;
import org.apache.flink.cdc.common.data.RecordData;
import org.apache.flink.cdc.common.data.StringData;
import org.apache.flink.cdc.common.data.TimeData;
import org.apache.flink.cdc.common.data.ZonedTimestampData;
import org.apache.flink.cdc.common.types.DataType;
import org.apache.flink.cdc.common.types.variant.Variant;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.TimestampData;

/** Flink CDC's values as Flink's, to go with {@link CdcTypes}. */
final class CdcValues {
    private CdcValues() {}

    /** For values other than NULL. */
    static UnaryOperator<Object> converter(DataType type) {
        switch (type.getTypeRoot()) {
            case BOOLEAN:
            case TINYINT:
            case SMALLINT:
            case INTEGER:
            case BIGINT:
            case FLOAT:
            case DOUBLE:
            case BINARY:
            case VARBINARY:
                return value -> value;
            case CHAR:
            case VARCHAR:
                return value -> org.apache.flink.table.data.StringData.fromBytes(((StringData) value).toBytes());
            case DECIMAL:
                return value -> decimal((DecimalData) value);
            case DATE:
                // Flink CDC 3.2 has no classes for dates and times.
                return value -> value instanceof Integer ? value : (Object) ((DateData) value).toEpochDay();
            case TIME_WITHOUT_TIME_ZONE:
                return value -> value instanceof Integer ? value : (Object) ((TimeData) value).toMillisOfDay();
            case TIMESTAMP_WITHOUT_TIME_ZONE:
                return value -> timestamp((org.apache.flink.cdc.common.data.TimestampData) value);
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
                return value -> TimestampData.fromInstant(((LocalZonedTimestampData) value).toInstant());
            case TIMESTAMP_WITH_TIME_ZONE:
                return value -> TimestampData.fromInstant(((ZonedTimestampData) value).toInstant());
            case ARRAY:
                Function<ArrayData, Object[]> elements =
                        elements(type.getChildren().get(0));
                return value -> new GenericArrayData(elements.apply((ArrayData) value));
            case MAP:
                return map(
                        elements(type.getChildren().get(0)),
                        elements(type.getChildren().get(1)));
            case ROW:
                List<RecordData.FieldGetter> fields = IntStream.range(
                                0, type.getChildren().size())
                        .mapToObj(field -> getter(type.getChildren().get(field), field))
                        .collect(toList());
                return value -> row((RecordData) value, fields);
            default:
                return value -> org.apache.flink.table.data.StringData.fromString(((Variant) value).toJson());
        }
    }

    /** Reads a field as Flink's value. A field that is declared NOT NULL can still be NULL, as a zero date is. */
    static RecordData.FieldGetter getter(DataType type, int field) {
        RecordData.FieldGetter raw = RecordData.createFieldGetter(type.nullable(), field);
        UnaryOperator<Object> converter = converter(type);
        return record -> {
            Object value = raw.getFieldOrNull(record);
            return value == null ? null : converter.apply(value);
        };
    }

    static GenericRowData row(RecordData record, List<RecordData.FieldGetter> fields) {
        GenericRowData row = new GenericRowData(fields.size());
        for (int field = 0; field < fields.size(); field++) {
            row.setField(field, fields.get(field).getFieldOrNull(record));
        }
        return row;
    }

    private static Object decimal(DecimalData value) {
        return value.isCompact()
                ? org.apache.flink.table.data.DecimalData.fromUnscaledLong(
                        value.toUnscaledLong(), value.precision(), value.scale())
                : requireNonNull(org.apache.flink.table.data.DecimalData.fromBigDecimal(
                        value.toBigDecimal(), value.precision(), value.scale()));
    }

    private static Object timestamp(org.apache.flink.cdc.common.data.TimestampData value) {
        return TimestampData.fromEpochMillis(value.getMillisecond(), value.getNanoOfMillisecond());
    }

    private static Function<ArrayData, Object[]> elements(DataType type) {
        ArrayData.ElementGetter getter = ArrayData.createElementGetter(type.nullable());
        UnaryOperator<Object> converter = converter(type);
        return array -> IntStream.range(0, array.size())
                .mapToObj(index -> getter.getElementOrNull(array, index))
                .map(element -> element == null ? null : converter.apply(element))
                .toArray();
    }

    private static UnaryOperator<Object> map(
            Function<ArrayData, Object[]> keysOf, Function<ArrayData, Object[]> valuesOf) {
        return value -> {
            Object[] keys = keysOf.apply(((MapData) value).keyArray());
            Object[] values = valuesOf.apply(((MapData) value).valueArray());
            Map<Object, Object> map = new LinkedHashMap<>();
            IntStream.range(0, keys.length).forEach(index -> map.put(keys[index], values[index]));
            return new GenericMapData(map);
        };
    }
}
