package io.github.mysqlexactlyonce.source.filter;

import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.sql.Collations;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.util.List;

/**
 * An index range that holds every text with a given prefix. MySQL's own range for LIKE does not: under several
 * collations it ends before the characters beyond U+FFFF, or starts after those below the space.
 */
final class PrefixRange {
    /** The characters of each run are in order. */
    private static final List<String> RUNS =
            List.of("/0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", "9abcdefghijklmnopqrstuvwxyz");

    private PrefixRange() {}

    static String of(Column column, String prefix) {
        if (!column.dataType().matches(".*(char|text)")
                || !Collations.keepsAsciiOrder(column.collation().orElse(""))) {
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
