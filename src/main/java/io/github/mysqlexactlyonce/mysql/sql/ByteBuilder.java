package io.github.mysqlexactlyonce.mysql.sql;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.apache.flink.annotation.Internal;

/** A growing run of bytes, into which rows, their literals and statements are rendered. */
@Internal
public final class ByteBuilder {
    private static final byte[] HEX = "0123456789abcdef".getBytes(US_ASCII);

    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> 10 * power).limit(19).toArray();
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private static final long EACH_BYTE = 0x0101010101010101L;
    private static final long TOP_BITS = 0x8080808080808080L;

    private byte[] bytes = new byte[256];
    private int length;

    /** Valid up to {@link #length()}, and until the next append. */
    public byte[] array() {
        return bytes;
    }

    public byte[] toByteArray() {
        return Arrays.copyOf(bytes, length);
    }

    public int length() {
        return length;
    }

    public void truncate(int newLength) {
        length = newLength;
    }

    public ByteBuilder append(char ascii) {
        return appendByte(ascii);
    }

    public ByteBuilder appendByte(int value) {
        reserve(1);
        bytes[length++] = (byte) value;
        return this;
    }

    /** Eight bytes, the most significant first. */
    public ByteBuilder appendBits(long value) {
        reserve(Long.BYTES);
        LONGS.set(bytes, length, value);
        length += Long.BYTES;
        return this;
    }

    public ByteBuilder append(String text) {
        return append(text.getBytes(UTF_8));
    }

    public ByteBuilder append(byte[] source) {
        return append(source, 0, source.length);
    }

    public ByteBuilder append(byte[] source, int from, int to) {
        reserve(to - from);
        System.arraycopy(source, from, bytes, length, to - from);
        length += to - from;
        return this;
    }

    public ByteBuilder appendNumber(long value) {
        return value < 0 ? append(Long.toString(value)) : appendDigits(value, 1);
    }

    /** A number that is not negative, with zeros before it up to {@code fewest} digits. It makes no string on the way. */
    public ByteBuilder appendDigits(long value, int fewest) {
        int count = fewest;
        while (count < POWERS_OF_TEN.length && value >= POWERS_OF_TEN[count]) {
            count++;
        }
        reserve(count);
        long rest = value;
        for (int i = length + count - 1; i >= length; i--) {
            bytes[i] = (byte) ('0' + rest % 10);
            rest /= 10;
        }
        length += count;
        return this;
    }

    public static long powerOfTen(int exponent) {
        return POWERS_OF_TEN[exponent];
    }

    /** A string literal. */
    public ByteBuilder appendQuoted(byte[] utf8) {
        append('\'');
        int copied = 0;
        for (int i = skipPlain(utf8, 0); i < utf8.length; i = skipPlain(utf8, i + 1)) {
            if (utf8[i] == '\'' || utf8[i] == '\\' || utf8[i] == 0) {
                append(utf8, copied, i).append('\\').appendByte(utf8[i] == 0 ? '0' : utf8[i]);
                copied = i + 1;
            }
        }
        return append(utf8, copied, utf8.length).append('\'');
    }

    /** Passes over bytes that need no escape, eight at a time. It may stop early. */
    private static int skipPlain(byte[] utf8, int from) {
        int i = from;
        while (i <= utf8.length - Long.BYTES) {
            long word = (long) LONGS.get(utf8, i);
            long special =
                    zeroBytes(word) | zeroBytes(word ^ (EACH_BYTE * '\'')) | zeroBytes(word ^ (EACH_BYTE * '\\'));
            if (special != 0) {
                return i + Long.numberOfLeadingZeros(special) / Byte.SIZE;
            }
            i += Long.BYTES;
        }
        return i;
    }

    /** Sets the top bit of each byte that is zero, and perhaps of some before it. */
    private static long zeroBytes(long word) {
        return (word - EACH_BYTE) & ~word & TOP_BITS;
    }

    /** Whether any of these bytes begins a character that takes four in UTF-8. */
    public static boolean hasFourByteCharacter(byte[] utf8, int from, int to) {
        int i = from;
        for (; i <= to - Long.BYTES; i += Long.BYTES) {
            long word = (long) LONGS.get(utf8, i);
            if ((word & (word << 1) & (word << 2) & (word << 3) & TOP_BITS) != 0) {
                return true;
            }
        }
        while (i < to && (utf8[i] & 0xf0) != 0xf0) {
            i++;
        }
        return i < to;
    }

    /** A binary literal. */
    public ByteBuilder appendHex(byte[] value) {
        append('x').append('\'').reserve(2 * value.length);
        for (byte b : value) {
            bytes[length++] = HEX[(b >> 4) & 15];
            bytes[length++] = HEX[b & 15];
        }
        return append('\'');
    }

    private void reserve(int more) {
        if (more > bytes.length - length) {
            bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(length, more), bytes.length + (bytes.length >> 1)));
        }
    }

    @Override
    public String toString() {
        return new String(bytes, 0, length, UTF_8);
    }
}
