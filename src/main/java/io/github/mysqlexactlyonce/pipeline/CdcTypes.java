package io.github.mysqlexactlyonce.pipeline;

import static java.util.stream.Collectors.toList;

import org.apache.flink.cdc.common.types.DataType;
import org.apache.flink.cdc.common.types.DataTypeRoot;
import org.apache.flink.cdc.common.types.DataTypes;
import org.apache.flink.table.types.logical.*;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;

/** Flink CDC's types as Flink's. */
final class CdcTypes {
    private CdcTypes() {}

    /** The MySQL source declares a SET as an array of strings but sends one string, so such a column takes text. */
    static LogicalType ofColumn(DataType type) {
        return isArrayOfStrings(type) ? VarCharType.STRING_TYPE.copy(type.isNullable()) : of(type);
    }

    static boolean isArrayOfStrings(DataType type) {
        return type.is(DataTypeRoot.ARRAY) && type.getChildren().get(0).is(DataTypeRoot.VARCHAR);
    }

    static LogicalType of(DataType type) {
        return nullable(type).copy(type.isNullable());
    }

    private static LogicalType nullable(DataType type) {
        // MySQL has CHAR(0) and BINARY(0), and Flink has not.
        int length = Math.max(1, DataTypes.getLength(type).orElse(1));
        int precision = DataTypes.getPrecision(type).orElse(0);
        switch (type.getTypeRoot()) {
            case BOOLEAN:
                return new BooleanType();
            case TINYINT:
                return new TinyIntType();
            case SMALLINT:
                return new SmallIntType();
            case INTEGER:
                return new IntType();
            case BIGINT:
                return new BigIntType();
            case FLOAT:
                return new FloatType();
            case DOUBLE:
                return new DoubleType();
            case DECIMAL:
                return new DecimalType(precision, DataTypes.getScale(type).orElse(0));
            case CHAR:
                return new CharType(length);
            case VARCHAR:
                return new VarCharType(length);
            case BINARY:
                return new BinaryType(length);
            case VARBINARY:
                return new VarBinaryType(length);
            case DATE:
                return new DateType();
            case TIME_WITHOUT_TIME_ZONE:
                return new TimeType(precision);
            case TIMESTAMP_WITHOUT_TIME_ZONE:
                return new TimestampType(precision);
            case TIMESTAMP_WITH_TIME_ZONE:
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
                return new LocalZonedTimestampType(precision);
            case ARRAY:
                return new ArrayType(of(type.getChildren().get(0)));
            case MAP:
                return new MapType(
                        of(type.getChildren().get(0)), of(type.getChildren().get(1)));
            case ROW:
                return new RowType(((org.apache.flink.cdc.common.types.RowType) type)
                        .getFields().stream()
                                .map(field -> new RowType.RowField(field.getName(), of(field.getType())))
                                .collect(toList()));
            default:
                // A VARIANT, which is written as its JSON.
                return VarCharType.STRING_TYPE;
        }
    }
}
