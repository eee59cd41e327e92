package io.github.mysqlexactlyonce.mysql;

import java.util.List;
import org.apache.flink.annotation.Internal;

/** MySQL prints six digits of a FLOAT, which may need nine. These expressions lose none. */
@Internal
public final class FloatSql {
    private FloatSql() {}

    public static String asFloat(String value) {
        return "CAST(" + value + " AS FLOAT)";
    }

    /** The binary value in full: 123.99 gives 123.98999786376953. */
    public static String asDouble(String column) {
        return "CAST(" + column + " AS DOUBLE)";
    }

    /** The shortest decimal that stands for the value: 123.99 gives 123.99, and 1.2345678 gives 1.2345678. */
    public static String fewestDigits(String column) {
        String value = asDouble(column);
        String printed = asDouble("CONCAT(" + asFloat(value) + ")");
        StringBuilder cases = new StringBuilder("CASE");
        for (String candidate : List.of(printed, rounded(value, 7), rounded(value, 8))) {
            // Rounding the largest FLOAT up gives a number that CAST refuses.
            cases.append(String.format(
                    " WHEN CAST(LEAST(ABS(%1$s), %3$s) AS FLOAT) = ABS(%2$s) THEN %1$s",
                    candidate, value, (double) Float.MAX_VALUE));
        }
        return cases + " ELSE " + rounded(value, 9) + " END";
    }

    /** By way of text, since ROUND is not exact for very large and very small numbers. */
    private static String rounded(String value, int digits) {
        String exponent = "FLOOR(LOG10(ABS(" + value + "))) - " + (digits - 1);
        return String.format("CAST(CONCAT(ROUND(%1$s / POW(10, %2$s)), 'e', %2$s) AS DOUBLE)", value, exponent);
    }
}
