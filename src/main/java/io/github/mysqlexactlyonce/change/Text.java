package io.github.mysqlexactlyonce.change;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** A growing run of bytes, for rendering rows and statements without making strings. */
public final class Text {
    private static final byte[] HEX = "0123456789abcdef".getBytes(US_ASCII);

    private byte[] bytes = new byte[256];
    private int length;

    /** Valid up to {@link #length()}, and until the next append. */
    public byte[] array() {
        return bytes;
    }

    public int length() {
        return length;
    }

    public void truncate(int newLength) {
        length = newLength;
    }

    public Text append(char ascii) {
        return appendByte(ascii);
    }

    public Text appendByte(int value) {
        reserve(1);
        bytes[length++] = (byte) value;
        return this;
    }

    public Text append(String text) {
        return append(text.getBytes(UTF_8));
    }

    public Text append(byte[] source) {
        return append(source, 0, source.length);
    }

    public Text append(byte[] source, int from, int to) {
        reserve(to - from);
        System.arraycopy(source, from, bytes, length, to - from);
        length += to - from;
        return this;
    }

    public Text appendNumber(long value) {
        if (value == Long.MIN_VALUE) {
            return append(Long.toString(value));
        }
        if (value < 0) {
            append('-');
        }
        long magnitude = Math.abs(value);
        int digits = 1;
        for (long limit = 10; digits < 19 && magnitude >= limit; limit *= 10) {
            digits++;
        }
        return appendDigits(magnitude, digits);
    }

    /** The last {@code digits} digits of a number that is not negative, with zeros in front. */
    public Text appendDigits(long value, int digits) {
        reserve(digits);
        long rest = value;
        for (int i = length + digits - 1; i >= length; i--) {
            long tens = rest / 10;
            bytes[i] = (byte) ('0' + (rest - tens * 10));
            rest = tens;
        }
        length += digits;
        return this;
    }

    /** A string literal. */
    public Text appendQuoted(byte[] utf8) {
        append('\'');
        int copied = 0;
        for (int i = Words.nextSpecial(utf8, 0, utf8.length);
                i < utf8.length;
                i = Words.nextSpecial(utf8, copied, utf8.length)) {
            append(utf8, copied, i).append('\\').appendByte(utf8[i] == 0 ? '0' : utf8[i]);
            copied = i + 1;
        }
        return append(utf8, copied, utf8.length).append('\'');
    }

    /** A binary literal. */
    public Text appendHex(byte[] value) {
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
