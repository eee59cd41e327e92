package io.github.mysqlexactlyonce.types;

import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import org.apache.flink.annotation.Internal;

/** How bytes fill a BIT column. Nothing in the bytes tells: MySQL itself sends them big-endian, and mysql-cdc little-endian. */
@Internal
public enum BitByteOrder {
    BIG_ENDIAN,
    LITTLE_ENDIAN;

    public static boolean mattersFor(Column column) {
        return column.family() == TypeFamily.BIT && column.bits() > Byte.SIZE;
    }

    public byte[] toBigEndian(byte[] bytes) {
        if (this == BIG_ENDIAN) {
            return bytes;
        }
        byte[] reversed = new byte[bytes.length];
        for (int i = 0; i < bytes.length; i++) {
            reversed[i] = bytes[bytes.length - 1 - i];
        }
        return reversed;
    }
}
