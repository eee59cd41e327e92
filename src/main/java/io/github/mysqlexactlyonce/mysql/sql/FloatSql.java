package io.github.mysqlexactlyonce.mysql.sql;

import io.github.mysqlexactlyonce.mysql.dialect.Dialect;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** MySQL prints six digits of a FLOAT, which may need nine. These expressions lose none. */
@Internal
public final class FloatSql {
    private FloatSql() {}

    /** The nearest FLOAT. Without a CAST, the value is rounded to a multiple of the last of its 24 bits. */
    public static String asFloat(String value, Dialect dialect) {
        if (dialect.castsToFloat()) {
            return "CAST(" + value + " AS FLOAT)";
        }
        String lastBit = "POW(2, FLOOR(LOG2(GREATEST(ABS(" + value + "), " + (double) Float.MIN_NORMAL + "))) - 23)";
        return String.format("(ROUND(%1$s / %2$s) * %2$s)", value, lastBit);
    }

    /** The binary value in full: 123.99 gives 123.98999786376953. */
    public static String asDouble(String value) {
        return "(" + value + " * 1E0)";
    }

    /** The shortest decimal that stands for the value: 123.99 gives 123.99, and 1.2345678 gives 1.2345678. */
    public static String fewestDigits(String column, Dialect dialect) {
        String value = asDouble(column);
        String printed = dialect.castsToFloat()
                ? asDouble("CONCAT(" + asFloat(value, dialect) + ")")
                : "IF(" + value + " = 0, " + value + ", " + rounded(value, 6) + ")";
        StringBuilder cases = new StringBuilder("CASE");
        for (String candidate : List.of(printed, rounded(value, 7), rounded(value, 8))) {
            // Rounding the largest FLOAT up gives a number that CAST refuses.
            String size = "LEAST(ABS(" + candidate + "), " + (double) Float.MAX_VALUE + ")";
            cases.append(" WHEN " + asFloat(size, dialect) + " = ABS(" + value + ") THEN " + candidate);
        }
        return cases + " ELSE " + rounded(value, 9) + " END";
    }

    /** By way of text, since ROUND is not exact for very large and very small numbers. */
    private static String rounded(String value, int digits) {
        String exponent = "FLOOR(LOG10(ABS(" + value + "))) - " + (digits - 1);
        return asDouble(String.format("CONCAT(ROUND(%1$s / POW(10, %2$s)), 'e', %2$s)", value, exponent));
    }
}
