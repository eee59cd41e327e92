package io.github.mysqlexactlyonce.change;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.StringUtils;

/** One field of an encoded row: NULL, a number, {@code 'text'}, {@code x'bytes'}, or nothing at all in a delete. */
@Internal
public final class Literal {
    /** What {@link #asLong()} gives for anything but a whole number of ordinary size. */
    public static final long NOT_A_LONG = Long.MIN_VALUE;

    public static final Literal NULL = of("NULL");

    private final byte[] data;
    private final int from;
    private final int to;

    public Literal(byte[] data, int from, int to) {
        this.data = data;
        this.from = from;
        this.to = to;
    }

    public static Literal of(String sql) {
        byte[] bytes = sql.getBytes(UTF_8);
        return new Literal(bytes, 0, bytes.length);
    }

    /** Where the literal that starts at {@code from} ends, in a row that ends at {@code limit}. */
    static int end(byte[] data, int from, int limit) {
        int i = from;
        if (i < limit && data[i] == '\'') {
            i++;
            while (data[i] != '\'') {
                i += data[i] == '\\' ? 2 : 1;
            }
        }
        while (i < limit && data[i] != ',') {
            i++;
        }
        return i;
    }

    /** Bytes as it stands in a statement. */
    public int length() {
        return to - from;
    }

    public byte byteAt(int index) {
        return data[from + index];
    }

    public boolean isAbsent() {
        return from == to;
    }

    public boolean isNull() {
        return to - from == 4 && data[from] == 'N';
    }

    public boolean isText() {
        return to > from && data[from] == '\'';
    }

    public boolean isBytes() {
        return to > from && data[from] == 'x';
    }

    /** For a date and time: whether it ends with an offset. */
    public boolean isInstant() {
        return length() > 8 && data[to - 7] == '+';
    }

    /** NaN and the infinities are kept so that they can be reported. They are not SQL. */
    public boolean isNotFinite() {
        return to > from && (data[to - 1] == 'N' || data[to - 1] == 'y');
    }

    public boolean hasFourByteCharacter() {
        return ByteBuilder.hasFourByteCharacter(data, from, to);
    }

    public boolean isZero() {
        long whole = asLong();
        if (whole != NOT_A_LONG) {
            return whole == 0;
        }
        return !isNull() && asNumber().map(number -> number.signum() == 0).orElse(false);
    }

    public long asLong() {
        boolean negative = to > from && data[from] == '-';
        int first = negative ? from + 1 : from;
        if (first == to || to - first > 19) {
            return NOT_A_LONG;
        }
        long value = 0;
        for (int i = first; i < to; i++) {
            int digit = data[i] - '0';
            if (digit < 0 || digit > 9) {
                return NOT_A_LONG;
            }
            value = value * 10 + digit;
        }
        return value < 0 ? NOT_A_LONG : negative ? -value : value;
    }

    /** The number that it is, that its text spells, or that its bytes are in a BIT. */
    public Optional<BigDecimal> asNumber() {
        return isBytes() ? Optional.of(new BigDecimal(new BigInteger(1, asBytes()))) : parseNumber(asString());
    }

    public static Optional<BigDecimal> parseNumber(String text) {
        try {
            // No MySQL type comes near these limits, and arithmetic beyond them could take for ever.
            return Optional.of(text.strip())
                    .filter(digits -> digits.length() < 1000)
                    .map(BigDecimal::new)
                    .filter(number -> number.scale() > -1000 && number.scale() < 1000);
        } catch (NumberFormatException notANumber) {
            return Optional.empty();
        }
    }

    /** The value without quotes and escapes. */
    public byte[] asBytes() {
        if (isBytes()) {
            return StringUtils.hexStringToByte(new String(data, from + 2, to - from - 3, US_ASCII));
        }
        if (!isText()) {
            return Arrays.copyOfRange(data, from, to);
        }
        byte[] value = new byte[to - from - 2];
        int length = 0;
        for (int i = from + 1; i < to - 1; i++) {
            boolean escaped = data[i] == '\\';
            if (escaped) {
                i++;
            }
            value[length++] = escaped && data[i] == '0' ? 0 : data[i];
        }
        return length == value.length ? value : Arrays.copyOf(value, length);
    }

    public String asString() {
        return new String(asBytes(), UTF_8);
    }

    public void appendTo(ByteBuilder text) {
        text.append(data, from, to);
    }

    /** Byte order, which for dates and times is also their order in time. */
    public int compareBytes(Literal other) {
        return Arrays.compareUnsigned(data, from, to, other.data, other.from, other.to);
    }

    /** For a message: cut short if it is long. */
    public String abbreviated() {
        return length() <= 80 ? toString() : new String(data, from, 60, UTF_8) + "...'";
    }

    @Override
    public String toString() {
        return new String(data, from, to - from, UTF_8);
    }
}
