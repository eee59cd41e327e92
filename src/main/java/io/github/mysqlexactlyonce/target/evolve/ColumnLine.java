package io.github.mysqlexactlyonce.target.evolve;

import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** MODIFY resets whatever it does not repeat, so a column's new definition is its line of SHOW CREATE TABLE. */
final class ColumnLine {
    private static final String STRING = "'(?:[^'\\\\]++|''|\\\\.)*+'";

    // Both also match strings, so as not to find their words in a comment or a default.
    private static final Pattern LITERAL_DEFAULT = Pattern.compile("DEFAULT (" + STRING + "|0x\\p{XDigit}+)|" + STRING);
    private static final Pattern NOW = Pattern.compile("(DEFAULT|ON UPDATE) CURRENT_TIMESTAMP(?:\\(\\d\\))?|" + STRING);

    private ColumnLine() {}

    /** Empty if the line does not start with the type that {@code information_schema} gives. */
    static Optional<String> withType(TableDefinition table, Column column, String type) {
        String start = "\n  " + column.quotedName() + " " + column.columnType();
        int found = table.ddl().indexOf(start);
        if (found < 0) {
            return Optional.empty();
        }
        int from = found + start.length();
        String attributes =
                table.ddl().substring(from, table.ddl().indexOf('\n', from)).replaceFirst(",$", "");
        if (type.endsWith("TEXT") || type.endsWith("BLOB")) {
            // These take a default only as an expression.
            attributes = replace(LITERAL_DEFAULT, attributes, "DEFAULT ($1)");
        } else if (column.family().hasDate()) {
            // CURRENT_TIMESTAMP must have the column's precision.
            attributes = replace(NOW, attributes, "$1 CURRENT_TIMESTAMP" + type.substring(type.indexOf('(')));
        }
        return Optional.of(column.quotedName() + " " + type + attributes);
    }

    private static String replace(Pattern pattern, String attributes, String replacement) {
        return pattern.matcher(attributes)
                .replaceAll(match -> match.group(1) == null ? Matcher.quoteReplacement(match.group()) : replacement);
    }
}
