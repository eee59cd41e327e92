package io.github.mysqlexactlyonce.types;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.github.mysqlexactlyonce.change.Literal;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Reads numbers, and refuses those that would not come out the same. */
@Internal
public final class NumberText {
    private static final int LONG_DIGITS = 19;

    /** Any decimal of this many digits comes back from a double unchanged. */
    private static final int DOUBLE_DIGITS = 15;

    /** How far off MySQL's JSON parser may be. */
    private static final int JSON_ULPS = 4;

    private NumberText() {}

    static Decoder exact(LogicalType type) {
        switch (type.getTypeRoot()) {
            case TINYINT:
                return text -> (byte) integer(text, Byte.MIN_VALUE, Byte.MAX_VALUE);
            case SMALLINT:
                return text -> (short) integer(text, Short.MIN_VALUE, Short.MAX_VALUE);
            case INTEGER:
            case INTERVAL_YEAR_MONTH:
                return text -> (int) integer(text, Integer.MIN_VALUE, Integer.MAX_VALUE);
            case DECIMAL:
                int precision = LogicalTypeChecks.getPrecision(type);
                int scale = LogicalTypeChecks.getScale(type);
                return text -> DecimalData.fromBigDecimal(fitted(text, precision, scale), precision, scale);
            default:
                return text -> integer(text, Long.MIN_VALUE, Long.MAX_VALUE);
        }
    }

    static boolean toBoolean(byte[] text) {
        long value = integer(text, Long.MIN_VALUE, Long.MAX_VALUE);
        if (value != 0 && value != 1) {
            throw new MisfitException("it is neither 0 nor 1");
        }
        return value == 1;
    }

    static double toDouble(byte[] text) {
        try {
            return Double.parseDouble(new String(text, ISO_8859_1));
        } catch (NumberFormatException e) {
            throw new MisfitException(Misfit.NOT_A_NUMBER.reason(), e);
        }
    }

    /** For a column whose values may have more digits than a double. */
    public static double toDoubleExactly(byte[] text) {
        double value = toDouble(text);
        if (text.length > DOUBLE_DIGITS && Double.isFinite(value) && !survivesDouble(parse(text))) {
            throw new MisfitException(Misfit.DIGITS_LOST);
        }
        return value;
    }

    /** Whether a double gives the same digits back, be it all that it has or the fewest that identify it. */
    static boolean survivesDouble(BigDecimal number) {
        double value = number.doubleValue();
        return BigDecimal.valueOf(value).compareTo(number) == 0 || new BigDecimal(value).compareTo(number) == 0;
    }

    /** Takes both ways in which a float is written: all its digits, or the fewest that identify it. */
    static float toFloat(byte[] text) {
        double value = toDouble(text);
        float narrow = (float) value;
        if (Double.compare(narrow, value) != 0
                && !(Math.abs(Double.parseDouble(Float.toString(narrow)) - value) <= JSON_ULPS * Math.ulp(value))) {
            throw new MisfitException(Misfit.DIGITS_LOST);
        }
        return narrow;
    }

    private static long integer(byte[] text, long min, long max) {
        long value = new Literal(text, 0, text.length).asLong();
        if (value == Literal.NOT_A_LONG) {
            BigDecimal large = fitted(text, LONG_DIGITS, 0);
            if (large.unscaledValue().bitLength() >= Long.SIZE) {
                throw new MisfitException(Misfit.OUT_OF_RANGE);
            }
            value = large.longValue();
        }
        if (value < min || value > max) {
            throw new MisfitException(Misfit.OUT_OF_RANGE);
        }
        return value;
    }

    private static BigDecimal fitted(byte[] text, int precision, int scale) {
        BigDecimal value = parse(text);
        if (value.scale() > scale && value.stripTrailingZeros().scale() > scale) {
            throw new MisfitException(Misfit.DIGITS_LOST);
        }
        if (value.signum() != 0 && (long) value.precision() - value.scale() > precision - scale) {
            throw new MisfitException(Misfit.OUT_OF_RANGE);
        }
        return value.setScale(scale, RoundingMode.UNNECESSARY);
    }

    private static BigDecimal parse(byte[] text) {
        try {
            return new BigDecimal(new String(text, ISO_8859_1).strip());
        } catch (NumberFormatException e) {
            throw new MisfitException(Misfit.NOT_A_NUMBER.reason(), e);
        }
    }
}
