package io.github.mysqlexactlyonce.target.encoding;

import static java.util.stream.Collectors.joining;

import io.github.mysqlexactlyonce.change.ByteBuilder;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Gives equal bytes for any two strings that a collation holds equal, in about the collation's order. The weights come
 * from the server, a range of characters at a time, so no table of ours can disagree with it.
 */
final class CollationWeights {
    /** Collations in which a character weighs the same whatever stands beside it. */
    private static final Pattern BY_CHARACTER = Pattern.compile(
            "[a-z0-9]+_(general|general_mysql500|unicode|unicode_520|chinese|japanese|korean)_c[is]|latin1_swedish_ci|utf8mb4_0900_a[is]_c[is]");

    private static final int PAGE_BITS = 12;
    private static final String SIX_BITS =
            IntStream.range(0, 64).mapToObj(n -> "ROW(" + n + ")").collect(joining(",", "(VALUES ", ")"));

    private final String weightOfN;
    private final Inspector inspector;
    private final Map<Integer, byte[][]> pages = new HashMap<>();
    private final byte[][] firstPage;

    CollationWeights(Column column, Inspector inspector) throws IOException {
        // Accents and case are weighed after the whole string; what is equal with them is also equal without.
        String character = column.comparable("CHAR(n USING utf32)").replaceFirst("0900_as_c[is]$", "0900_ai_ci");
        this.weightOfN = "WEIGHT_STRING(" + character + ")";
        this.inspector = inspector;
        this.firstPage = load(0);
    }

    static boolean knows(String collation) {
        return BY_CHARACTER.matcher(collation).matches();
    }

    void append(String text, ByteBuilder out) throws IOException {
        int start = out.length();
        for (int i = 0; i < text.length(); ) {
            int codePoint = text.codePointAt(i);
            byte[][] page = codePoint < firstPage.length ? firstPage : page(codePoint >> PAGE_BITS);
            for (byte b : page[codePoint & (firstPage.length - 1)]) {
                out.appendByte(b);
            }
            i += Character.charCount(codePoint);
        }
        SortKeyEncoder.stripTrailing(firstPage[' '], start, out);
    }

    private byte[][] page(int number) throws IOException {
        byte[][] page = pages.get(number);
        if (page == null) {
            page = load(number);
            pages.put(number, page);
        }
        return page;
    }

    private byte[][] load(int page) throws IOException {
        String sql =
                "SELECT " + weightOfN + " FROM (SELECT " + (page << PAGE_BITS) + " + 64 * high.n + low.n AS n FROM "
                        + SIX_BITS + " high (n), " + SIX_BITS + " low (n)) characters ORDER BY n";
        return inspector
                .ask(session -> session.query(sql, row -> Objects.requireNonNullElse(row.getBytes(1), new byte[0])))
                .toArray(new byte[0][]);
    }
}
