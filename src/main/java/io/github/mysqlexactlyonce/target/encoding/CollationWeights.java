package io.github.mysqlexactlyonce.target.encoding;

import static java.util.stream.Collectors.joining;

import io.github.mysqlexactlyonce.change.ByteBuilder;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Gives equal bytes exactly for the strings that a collation holds equal, in about the collation's order. The weights
 * come from the server, a range of characters at a time, so no table of ours can disagree with it.
 */
final class CollationWeights {
    /** Collations in which a character weighs the same whatever stands beside it, unlike Danish "aa" or Czech "ch". */
    private static final Pattern BY_CHARACTER = Pattern.compile(
            "(?!utf|ucs|.*_(czech|thai)_).*|[a-z0-9]+_(bin|0900_bin|0900_a[is]_c[is]|(general|general_mysql500|unicode|unicode_520)_ci)");

    /** Where WEIGHT_STRING gives equal bytes for text that the collation tells apart. */
    private static final Map<String, String> WEIGHED_TOO_COARSELY = Map.of(
            "big5_chinese_ci", "LENGTH(%1$s) > CHAR_LENGTH(%1$s)",
            "gb18030_chinese_ci", "LENGTH(%1$s) > 1 AND LENGTH(WEIGHT_STRING(%1$s)) = 1",
            "tis620_thai_ci", "LOCATE(x'00', CAST(%1$s AS BINARY))");

    private static final int PAGE_BITS = 12;
    private static final String SIX_BITS =
            IntStream.range(0, 64).mapToObj(n -> "ROW(" + n + ")").collect(joining(",", "(VALUES ", ")"));

    private final String weightOfN;
    private final Inspector inspector;

    /** Letters, accents and case are weighed one after the other, each for the whole string. */
    private final int levels;

    private final Map<Integer, byte[][][]> pages = new HashMap<>();
    private final byte[][][] firstPage;

    CollationWeights(StoredForm form, Inspector inspector) throws IOException {
        String collation = form.column().collation().orElseThrow();
        this.weightOfN = weightOf(form.converted("CHAR(n USING utf32)"), collation);
        this.inspector = inspector;
        this.levels = collation.equals("utf8mb4_0900_as_cs") ? 3 : collation.equals("utf8mb4_0900_as_ci") ? 2 : 1;
        this.firstPage = load(0);
    }

    static boolean knows(String collation) {
        return BY_CHARACTER.matcher(collation).matches();
    }

    static String weightOf(String text, String collation) {
        String exception = WEIGHED_TOO_COARSELY.get(collation);
        return String.format(
                exception == null
                        ? "WEIGHT_STRING(%s)"
                        : "IF(" + exception + ", CAST(%1$s AS BINARY), WEIGHT_STRING(%1$s))",
                text);
    }

    byte[] ofSpace() {
        return firstPage[' '][0];
    }

    void append(String text, ByteBuilder out) throws IOException {
        for (int level = 0; level < levels; level++) {
            if (level > 0) {
                out.appendByte(0).appendByte(0);
            }
            for (int i = 0; i < text.length(); ) {
                int codePoint = text.codePointAt(i);
                byte[][][] page = codePoint < firstPage.length ? firstPage : page(codePoint >> PAGE_BITS);
                for (byte b : page[codePoint & (firstPage.length - 1)][level]) {
                    out.appendByte(b);
                }
                i += Character.charCount(codePoint);
            }
        }
    }

    private byte[][][] page(int number) throws IOException {
        byte[][][] page = pages.get(number);
        if (page == null) {
            page = load(number);
            pages.put(number, page);
        }
        return page;
    }

    private byte[][][] load(int page) throws IOException {
        String sql =
                "SELECT n, " + weightOfN + " FROM (SELECT " + (page << PAGE_BITS) + " + 64 * high.n + low.n AS n FROM "
                        + SIX_BITS + " high (n), " + SIX_BITS + " low (n)) characters ORDER BY n";
        return inspector
                .ask(session -> session.query(sql, row -> {
                    byte[] weight = row.getBytes(2);
                    return byLevel(weight == null ? ServerAnswers.unlikeAnyOther(row.getString(1)) : weight);
                }))
                .toArray(new byte[0][][]);
    }

    /** Where there are several levels, weights have two bytes, and a weight of 0 ends a level. */
    private byte[][] byLevel(byte[] weight) {
        byte[][] parts = new byte[levels][];
        int start = 0;
        for (int level = 0; level < levels; level++) {
            int end = level == levels - 1 ? weight.length : start;
            while (end < weight.length - 1 && (weight[end] != 0 || weight[end + 1] != 0)) {
                end += 2;
            }
            parts[level] = Arrays.copyOfRange(weight, start, end);
            start = Math.min(end + 2, weight.length);
        }
        return parts;
    }
}
