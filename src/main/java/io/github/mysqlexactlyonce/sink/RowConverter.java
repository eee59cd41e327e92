package io.github.mysqlexactlyonce.sink;

import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

/** Turns a mapper's rows into Flink's internal form, and refuses what Flink's converter would silently change. */
final class RowConverter<T> implements SerializableFunction<T, RowData> {
    private static final long serialVersionUID = 1L;

    private final SerializableFunction<T, Row> mapper;
    private final List<RowType.RowField> columns;
    private final DataStructureConverter<Object, Object> converter;
    private transient boolean opened;

    RowConverter(SerializableFunction<T, Row> mapper, DataType type) {
        this.mapper = mapper;
        this.columns = ((RowType) type.getLogicalType()).getFields();
        this.converter = DataStructureConverters.getConverter(type);
    }

    @Override
    public RowData apply(T record) {
        if (!opened) {
            converter.open(Thread.currentThread().getContextClassLoader());
            opened = true;
        }
        Row row = mapper.apply(record);
        if (row == null) {
            throw new IllegalArgumentException("The sink's mapper gave null. Filter such records out before the sink.");
        }
        Set<String> names = row.getFieldNames(false);
        if (names == null && row.getArity() != columns.size()) {
            throw new IllegalArgumentException(String.format(
                    "The sink's mapper gave a row of %d fields, but setColumns() has %s.", row.getArity(), columns));
        }
        for (int field = 0; field < columns.size(); field++) {
            RowType.RowField column = columns.get(field);
            check(names == null ? row.getField(field) : row.getField(column.getName()), column);
        }
        return (RowData) converter.toInternal(row);
    }

    private static void check(@Nullable Object value, RowType.RowField column) {
        LogicalType type = column.getType();
        // The interfaces that a nested type accepts are not listed class by class.
        if (value != null && type.getChildren().isEmpty() && !type.supportsInputConversion(value.getClass())) {
            throw refusal(
                    "a " + value.getClass().getName(),
                    column,
                    "Give a " + type.getDefaultConversion().getName());
        }
        if (value instanceof BigDecimal
                && type instanceof DecimalType
                && !fits((BigDecimal) value, (DecimalType) type)) {
            throw refusal(value.toString(), column, "Digits would be lost. Round it in the mapper");
        }
    }

    private static boolean fits(BigDecimal value, DecimalType type) {
        DecimalData converted = DecimalData.fromBigDecimal(value, type.getPrecision(), type.getScale());
        return converted != null && converted.toBigDecimal().compareTo(value) == 0;
    }

    private static IllegalArgumentException refusal(String given, RowType.RowField column, String remedy) {
        return new IllegalArgumentException(String.format(
                "The sink's mapper gave %s for the column %s %s. %s, or declare another type in setColumns().",
                given, Sql.name(column.getName()), column.getType().asSummaryString(), remedy));
    }
}
