package io.github.mysqlexactlyonce.source.filter;

import io.github.mysqlexactlyonce.mysql.Sql;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import java.util.List;
import java.util.regex.Pattern;

/**
 * An index range that holds every text with a given prefix. MySQL's own range for LIKE does not: under several
 * collations it ends before the characters beyond U+FFFF, or starts after those below the space.
 */
final class PrefixRange {
    /** In these, the characters of each run below are in order, and none of them joins its neighbour to one letter. */
    private static final Pattern PLAIN_COLLATIONS = Pattern.compile("latin1_swedish_ci|(ascii|latin1|gbk|utf[0-9mb]+)_"
            + "(bin|general_ci|chinese_ci|unicode_ci|unicode_520_ci|0900_(bin|ai_ci|as_ci|as_cs))");

    private static final List<String> RUNS =
            List.of("/0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", "9abcdefghijklmnopqrstuvwxyz");

    private PrefixRange() {}

    static String of(Column column, String prefix) {
        if (column.family() != TypeFamily.TEXT
                || !PLAIN_COLLATIONS.matcher(column.collation().orElse("")).matches()) {
            return Conditions.TRUE;
        }
        String ascii = prefix.replaceFirst("(?s)[^ -~].*", "");
        return Conditions.all(bound(column, Operator.GREATER, ascii, -1), bound(column, Operator.LESS, ascii, 1));
    }

    /** Replaces the last letter or digit that has a neighbour on that side by the neighbour, and drops what follows. */
    private static String bound(Column column, Operator operator, String prefix, int side) {
        for (int end = prefix.length() - 1; end >= 0; end--) {
            for (String run : RUNS) {
                int position = run.indexOf(prefix.charAt(end));
                if (position > 0 && position + side < run.length()) {
                    String text = prefix.substring(0, end) + run.charAt(position + side);
                    return operator.apply(column.quotedName(), column.comparable(Sql.string(text)));
                }
            }
        }
        return Conditions.TRUE;
    }
}
