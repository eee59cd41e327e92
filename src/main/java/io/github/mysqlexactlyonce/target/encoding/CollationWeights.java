package io.github.mysqlexactlyonce.target.encoding;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.dialect.Dialect;
import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import io.github.mysqlexactlyonce.mysql.sql.Collations;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Gives equal bytes exactly for the strings that a collation holds equal, in about the collation's order. The weights
 * come from the server, a range of characters at a time, so no table of ours can disagree with it.
 */
final class CollationWeights {
    private static final int PAGE_BITS = 12;
    private static final List<String> SIX_BITS =
            IntStream.range(0, 64).mapToObj(Integer::toString).collect(toList());

    private final String weightOfN;
    private final Inspector inspector;

    private final int levels;

    private final Map<Integer, byte[][][]> pages = new HashMap<>();
    private final byte[][][] firstPage;

    CollationWeights(StoredForm form, Inspector inspector) throws IOException {
        String collation = form.column().collation().orElseThrow();
        this.weightOfN = Collations.weightOf(form.converted("CONVERT(CHAR(n USING utf32) USING utf8mb4)"), collation);
        this.inspector = inspector;
        this.levels = Collations.levels(collation);
        this.firstPage = load(0);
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

        return inspector
                .ask(session -> session.query(query(page, session.dialect()), row -> {
                    byte[] weight = row.getBytes(2);
                    return byLevel(weight == null ? ServerAnswers.unlikeAnyOther(row.getString(1)) : weight);
                }))
                .toArray(new byte[0][][]);
    }

    private String query(int page, Dialect dialect) {
        return "SELECT n, " + weightOfN + " FROM (SELECT " + (page << PAGE_BITS) + " + 64 * high.n + low.n AS n FROM "
                + dialect.derivedTable("high", List.of("n")).of(SIX_BITS) + ", "
                + dialect.derivedTable("low", List.of("n")).of(SIX_BITS) + ") characters ORDER BY n";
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
