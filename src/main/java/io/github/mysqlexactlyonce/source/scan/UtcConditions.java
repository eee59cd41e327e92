package io.github.mysqlexactlyonce.source.scan;

import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.source.filter.DateConditions;
import io.github.mysqlexactlyonce.source.filter.Operator;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** State in the scan's first format holds conditions that were written for a session in UTC which took any date. */
final class UtcConditions {
    private UtcConditions() {}

    /** Any other condition keeps its meaning. */
    static String translate(String condition, TableDefinition table) {
        String translated = condition;
        for (Column column : table.columns()) {
            if (column.family().hasDate()) {
                translated = Pattern.compile("(?<!`)" + Pattern.quote(column.quotedName())
                                + " ([<=>]+) (?:TIMESTAMP )?'([-0-9:. ]+)'")
                        .matcher(translated)
                        .replaceAll(match ->
                                Matcher.quoteReplacement(compare(column, Operator.of(match.group(1)), match.group(2))));
            }
        }
        return translated;
    }

    private static String compare(Column column, Operator operator, String time) {
        if (column.family() != TypeFamily.TIMESTAMP) {
            return DateConditions.stored(column, operator, time);
        }
        return DateConditions.instant(
                column,
                operator,
                time.startsWith("0000") ? Instant.EPOCH : Instant.parse(time.replace(' ', 'T') + "Z"));
    }
}
