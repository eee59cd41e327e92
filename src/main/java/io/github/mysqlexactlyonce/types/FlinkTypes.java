package io.github.mysqlexactlyonce.types;

import io.github.mysqlexactlyonce.mysql.schema.Column;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.DecimalType;

/** The Flink type that holds a MySQL column's values. */
@Internal
public final class FlinkTypes {
    public static final int FLINK_TIME_DIGITS = 3;

    private FlinkTypes() {}

    /** The type is nullable, whatever the column. */
    public static DataType of(Column column, boolean tinyInt1IsBoolean) {
        switch (column.family()) {
            case INTEGER:
                return tinyInt1IsBoolean && column.columnType().equals("tinyint(1)")
                        ? DataTypes.BOOLEAN()
                        : integer(column.bits() + (column.isUnsigned() ? 1 : 0));
            case DECIMAL:
                return column.precision() > DecimalType.MAX_PRECISION
                        ? DataTypes.STRING()
                        : DataTypes.DECIMAL(column.precision(), column.scale());
            case FLOAT:
                return DataTypes.FLOAT();
            case DOUBLE:
                return DataTypes.DOUBLE();
            case BIT:
                return column.bits() == 1 ? DataTypes.BOOLEAN() : DataTypes.BYTES();
            case YEAR:
                return DataTypes.INT();
            case TEXT:
            case ENUM:
            case SET:
            case JSON:
                // With a length, Flink could trim or pad what is written, where the sink reports it.
                return DataTypes.STRING();
            case DATE:
                return DataTypes.DATE();
            case TIME:
                return column.scale() > FLINK_TIME_DIGITS ? DataTypes.STRING() : DataTypes.TIME(column.scale());
            case DATETIME:
                return DataTypes.TIMESTAMP(column.scale());
            case TIMESTAMP:
                return DataTypes.TIMESTAMP_LTZ(column.scale());
            default:
                return DataTypes.BYTES();
        }
    }

    private static DataType integer(int signedBits) {
        if (signedBits <= Byte.SIZE) {
            return DataTypes.TINYINT();
        }
        if (signedBits <= Short.SIZE) {
            return DataTypes.SMALLINT();
        }
        if (signedBits <= Integer.SIZE) {
            return DataTypes.INT();
        }
        return signedBits <= Long.SIZE ? DataTypes.BIGINT() : DataTypes.DECIMAL(20, 0);
    }
}
