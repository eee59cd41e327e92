package io.github.mysqlexactlyonce.change;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Looks at eight bytes at a time, for the few scans that every byte of every row goes through. */
final class Words {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;

    private Words() {}

    /** The first quote, backslash or zero byte at or after {@code from}, or {@code to}. */
    static int nextSpecial(byte[] bytes, int from, int to) {
        int i = from;
        for (; i <= to - Long.BYTES; i += Long.BYTES) {
            long found = specials((long) LONGS.get(bytes, i));
            if (found != 0) {
                return i + (Long.numberOfTrailingZeros(found) >> 3);
            }
        }
        if (to - from >= Long.BYTES && specials((long) LONGS.get(bytes, to - Long.BYTES)) == 0) {
            return to;
        }
        while (i < to && bytes[i] != '\'' && bytes[i] != '\\' && bytes[i] != 0) {
            i++;
        }
        return i;
    }

    static boolean hasFourByteCharacter(byte[] utf8, int from, int to) {
        int i = from;
        long found = 0;
        for (; i <= to - Long.BYTES; i += Long.BYTES) {
            long word = (long) LONGS.get(utf8, i);
            found |= word & (word << 1) & (word << 2) & (word << 3) & HIGH_BITS;
        }
        for (; i < to; i++) {
            found |= (utf8[i] & 0xf0) == 0xf0 ? 1 : 0;
        }
        return found != 0;
    }

    private static long specials(long word) {
        return zeros(word) | zeros(word ^ (ONES * '\'')) | zeros(word ^ (ONES * '\\'));
    }

    /** Its lowest set bit lies in the first byte that is zero. */
    private static long zeros(long word) {
        return (word - ONES) & ~word & HIGH_BITS;
    }
}
