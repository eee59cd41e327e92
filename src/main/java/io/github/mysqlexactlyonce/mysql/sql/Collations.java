package io.github.mysqlexactlyonce.mysql.sql;

import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;

/** What is known of collations by their names. */
@Internal
public final class Collations {
    private static final Pattern ASCII_IN_ORDER = Pattern.compile("latin1_swedish_ci|(ascii|latin1|gbk|utf[0-9mb]+)_"
            + "(bin|nopad_bin|general_ci|chinese_ci|unicode_ci|unicode_520_ci|0900_(bin|ai_ci|as_ci|as_cs))");

    /** Collations in which a character weighs the same whatever stands beside it, unlike Danish "aa" or Czech "ch". */
    private static final Pattern BY_CHARACTER = Pattern.compile(
            "(?!utf|ucs|.*_(czech|thai)_).*|[a-z0-9]+_(bin|nopad_bin|0900_bin|0900_a[is]_c[is]|(general|general_mysql500|unicode|unicode_520)(_nopad)?_ci)");

    /** Where WEIGHT_STRING gives equal bytes for text that the collation tells apart. */
    private static final Map<String, String> WEIGHED_TOO_COARSELY = Map.of(
            "big5_chinese_ci", "LENGTH(%1$s) > CHAR_LENGTH(%1$s)",
            "gb18030_chinese_ci", "LENGTH(%1$s) > 1 AND LENGTH(WEIGHT_STRING(%1$s)) = 1",
            "tis620_thai_ci", "LOCATE(x'00', CAST(%1$s AS BINARY))");

    private Collations() {}

    /** Whether digits come before the letters a to z, all in their usual order and none joined to its neighbour. */
    public static boolean keepsAsciiOrder(String collation) {
        return ASCII_IN_ORDER.matcher(collation).matches();
    }

    public static boolean weighsByCharacter(String collation) {
        return BY_CHARACTER.matcher(collation).matches();
    }

    public static boolean ignoresTrailingSpaces(String collation) {
        return !collation.contains("_0900_") && !collation.contains("_nopad_") && !collation.equals("binary");
    }

    public static boolean comparesUtf8Bytes(String collation) {
        return collation.matches("utf8(mb[34])?(_0900|_nopad)?_bin");
    }

    /** Letters, accents and case are weighed one after the other, each for the whole string. */
    public static int levels(String collation) {
        return collation.equals("utf8mb4_0900_as_cs") ? 3 : collation.equals("utf8mb4_0900_as_ci") ? 2 : 1;
    }

    /** An expression whose bytes are equal exactly where the collation holds the texts equal. */
    public static String weightOf(String text, String collation) {
        String exception = WEIGHED_TOO_COARSELY.get(collation);
        return String.format(
                exception == null
                        ? "WEIGHT_STRING(%s)"
                        : "IF(" + exception + ", CAST(%1$s AS BINARY), WEIGHT_STRING(%1$s))",
                text);
    }
}
