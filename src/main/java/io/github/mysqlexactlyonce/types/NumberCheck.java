package io.github.mysqlexactlyonce.types;

import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Whether a number fits a numeric column. MySQL rounds it silently if only its fraction is too long. */
final class NumberCheck implements ValueCheck {
    private final Column column;
    private final boolean mayRound;
    private final int scale;
    private final BigDecimal min;
    private final BigDecimal max;
    // Whole numbers between these certainly fit.
    private final long safeMin;
    private final long safeMax;

    NumberCheck(Column column, boolean mayRound) {
        this.column = column;
        this.mayRound = mayRound;
        this.scale = column.scale();
        this.max = largest(column);
        boolean signedInteger = column.family() == TypeFamily.INTEGER && !column.isUnsigned();
        boolean unsigned = column.isUnsigned() || column.family() == TypeFamily.BIT;
        if (column.family() == TypeFamily.YEAR) {
            this.min = BigDecimal.valueOf(1901);
        } else {
            this.min = unsigned
                    ? BigDecimal.ZERO
                    : max.negate().subtract(signedInteger ? BigDecimal.ONE : BigDecimal.ZERO);
        }
        long exact = column.family() == TypeFamily.FLOAT
                ? 999_999
                : column.family() == TypeFamily.DOUBLE ? 1L << 53 : Long.MAX_VALUE;
        this.safeMin = min.max(BigDecimal.valueOf(-exact)).longValue();
        this.safeMax = max.min(BigDecimal.valueOf(exact)).longValue();
    }

    /** The largest value that a numeric column holds. */
    private static BigDecimal largest(Column column) {
        switch (column.family()) {
            case INTEGER:
            case BIT:
                boolean signed = column.family() == TypeFamily.INTEGER && !column.isUnsigned();
                return new BigDecimal(BigInteger.ONE
                        .shiftLeft(column.bits() - (signed ? 1 : 0))
                        .subtract(BigInteger.ONE));
            case YEAR:
                return BigDecimal.valueOf(2155);
            default:
                if (column.scale() >= 0) {
                    return new BigDecimal(
                            BigInteger.TEN.pow(column.precision()).subtract(BigInteger.ONE), column.scale());
                }
                return BigDecimal.valueOf(column.family() == TypeFamily.FLOAT ? Float.MAX_VALUE : Double.MAX_VALUE);
        }
    }

    @Override
    public @Nullable Misfit problem(Literal value) {
        if (isSafe(value)) {
            return null;
        }
        Optional<BigDecimal> number =
                value.asNumber().filter(any -> !value.isBytes() || column.family() == TypeFamily.BIT);
        return number.isPresent() ? problem(number.get()) : Misfit.NOT_A_NUMBER;
    }

    private boolean isSafe(Literal value) {
        if (mayRound && scale < 0) {
            // MySQL itself refuses what is out of range.
            return column.family() == TypeFamily.DOUBLE && !column.isUnsigned() && !value.isText();
        }
        long whole = value.asLong();
        return (whole >= safeMin && whole <= safeMax) || (column.family() == TypeFamily.DECIMAL && fitsByDigits(value));
    }

    /** Whether it is a plain decimal with no sign, and no more digits on either side of its point than the column has. */
    private boolean fitsByDigits(Literal value) {
        int point = -1;
        for (int i = 0; i < value.length(); i++) {
            byte next = value.byteAt(i);
            if (next == '.' && point < 0) {
                point = i;
            } else if (next < '0' || next > '9') {
                return false;
            }
        }
        return point > 0 && point <= column.precision() - scale && value.length() - point - 1 <= scale;
    }

    private @Nullable Misfit problem(BigDecimal number) {
        BigDecimal stored = scale < 0 ? number : number.setScale(scale, RoundingMode.HALF_UP);
        boolean zeroYear = column.family() == TypeFamily.YEAR && number.signum() == 0;
        if (!zeroYear && (stored.compareTo(min) < 0 || stored.compareTo(max) > 0)) {
            return Misfit.OUT_OF_RANGE;
        }
        return mayRound || (stored.compareTo(number) == 0 && survivesBinary(number)) || isStoredBinary(number)
                ? null
                : Misfit.DIGITS_LOST;
    }

    /** A FLOAT(m,d) stores the nearest binary fraction, which has more than d digits. */
    private boolean isStoredBinary(BigDecimal number) {
        return column.family().isFloating()
                && BigDecimal.valueOf(column.rounded(number.doubleValue())).compareTo(number) == 0;
    }

    /** Whether a FLOAT or DOUBLE gives the same digits back. */
    private boolean survivesBinary(BigDecimal number) {
        if (column.family() == TypeFamily.FLOAT) {
            float stored = number.floatValue();
            return stored == number.doubleValue() || new BigDecimal(Float.toString(stored)).compareTo(number) == 0;
        }
        return column.family() != TypeFamily.DOUBLE || NumberText.survivesDouble(number);
    }
}
