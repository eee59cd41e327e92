package io.github.mysqlexactlyonce.target.evolve;

import io.github.mysqlexactlyonce.mysql.dialect.Dialect;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** MODIFY resets whatever it does not repeat, so a column's new definition is its line of SHOW CREATE TABLE. */
final class ColumnLine {
    private static final String STRING = "'(?:[^'\\\\]++|''|\\\\.)*+'";

    // Both also match strings, so as not to find their words in a comment or a default.
    private static final Pattern LITERAL_DEFAULT = Pattern.compile("DEFAULT (" + STRING + "|0x\\p{XDigit}+)|" + STRING);
    private static final Pattern NOW =
            Pattern.compile("(DEFAULT|ON UPDATE) (?i:CURRENT_TIMESTAMP)(?:\\(\\d?\\))?|" + STRING);

    private static final Pattern CHARACTERS = Pattern.compile("^( CHARACTER SET \\w+)?( COLLATE \\w+)?");
    private static final Pattern NULLABILITY = Pattern.compile("( DEFAULT NULL| NOT NULL| NULL)\\b|" + STRING);
    private static final Pattern ANY_DEFAULT = Pattern.compile(
            "( (?:DEFAULT|ON UPDATE) (?:b?" + STRING + "|\\((?:" + STRING + "|[^'])*\\)|\\S+))|" + STRING);

    private ColumnLine() {}

    /** For a type of any family. It keeps those attributes that such a type can have. */
    static String redefined(TableDefinition table, Column column, String type, boolean nullable, boolean keepsDefault) {
        String attributes = attributes(table, column).orElse("");
        Matcher characters = CHARACTERS.matcher(attributes);
        String collation =
                characters.find() && type.matches("(?is)(\\w*(CHAR|TEXT)|ENUM|SET)\\b.*") ? characters.group() : "";
        String rest = replace(NULLABILITY, characters.replaceFirst(""), "");
        String kept = keepsDefault ? fitted(rest, type, table.dialect()) : replace(ANY_DEFAULT, rest, "");
        boolean hasDefault = !replace(ANY_DEFAULT, kept, "").equals(kept);
        return column.quotedName() + " " + type + collation + (nullable ? " NULL" : " NOT NULL")
                + (hasDefault ? "" : neededDefault(type, nullable, table.dialect())) + kept;
    }

    /** Empty if the line does not start with the type that {@code information_schema} gives. */
    static Optional<String> withType(TableDefinition table, Column column, String type) {
        return attributes(table, column)
                .map(attributes -> column.quotedName() + " " + type + fitted(attributes, type, table.dialect()));
    }

    /** For a column without a default. Unless a TIMESTAMP has one, MySQL 5.7 would add an ON UPDATE to it or refuse it. */
    static String neededDefault(String type, boolean nullable, Dialect dialect) {
        boolean isNeeded = !dialect.hasModernDdl() && !nullable && type.matches("(?i)TIMESTAMP(\\(\\d\\))?");
        return isNeeded ? " DEFAULT CURRENT_" + type : "";
    }

    static String renamed(TableDefinition table, Column column, String name) {
        return Sql.name(name) + " " + column.columnType()
                + attributes(table, column).orElseThrow();
    }

    private static Optional<String> attributes(TableDefinition table, Column column) {
        String start = "\n  " + column.quotedName() + " " + column.columnType();
        int found = table.ddl().indexOf(start);
        if (found < 0) {
            return Optional.empty();
        }
        int from = found + start.length();
        return Optional.of(
                table.ddl().substring(from, table.ddl().indexOf('\n', from)).replaceFirst(",$", ""));
    }

    private static String fitted(String attributes, String type, Dialect dialect) {
        if (dialect.hasModernDdl() && (type.endsWith("TEXT") || type.endsWith("BLOB"))) {
            // These take a default only as an expression.
            return replace(LITERAL_DEFAULT, attributes, "DEFAULT ($1)");
        }
        // CURRENT_TIMESTAMP must have the column's precision.
        return type.matches("(DATETIME|TIMESTAMP)\\(\\d\\)")
                ? replace(NOW, attributes, "$1 CURRENT_TIMESTAMP" + type.substring(type.indexOf('(')))
                : attributes;
    }

    private static String replace(Pattern pattern, String attributes, String replacement) {
        return pattern.matcher(attributes)
                .replaceAll(match -> match.group(1) == null ? Matcher.quoteReplacement(match.group()) : replacement);
    }
}
