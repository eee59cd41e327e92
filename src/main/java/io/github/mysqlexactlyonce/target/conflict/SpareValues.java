package io.github.mysqlexactlyonce.target.conflict;

import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.ForeignKey;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Expressions for values that a unique column may take and no row may have. MySQL judges each when it is tried. */
final class SpareValues {
    private static final int MOST_CONSTANTS = 64;
    private static final int SMALL_NUMBERS = 16;
    private static final Pattern LITERAL =
            Pattern.compile("`(?:[^`]|``)*`|_\\w+|('(?:[^'\\\\]|\\\\.)*'|\\d+(?:\\.\\d+)?)");

    private SpareValues() {}

    /** Values that differ wherever the {@code stored} ones do, so that one statement parks any number of rows. */
    static List<String> scattered(Column column, String stored) {
        String hash = "SHA2(CAST(" + stored + " AS BINARY), 256)";
        String number = "CAST(CONV(LEFT(" + hash + ", 14), 16, 10) AS SIGNED) % ";
        if (column.family().isNumeric()) {
            long half = (long) Math.pow(10, Math.min(15, column.precision() - Math.max(0, column.scale()) - 1)) / 2;
            // A large id would push the AUTO_INCREMENT counter up for good.
            String negative = "-" + half + " - " + number + half;
            return column.isAutoIncrement() ? List.of(negative) : List.of(half + " + " + number + half, negative);
        }
        if (column.family() == TypeFamily.TIME) {
            return List.of("SEC_TO_TIME(-1 - " + number + "3000000)");
        }
        if (column.family().hasDate()) {
            return List.of(
                    stored + " + INTERVAL 1000 + " + number + "1000 DAY",
                    stored + " - INTERVAL 1000 + " + number + "9000 DAY");
        }
        // Keeping the end of the value keeps much of its form, for a CHECK.
        return List.of(
                "LEFT(" + hash + ", " + Math.min(column.length(), 12) + ")",
                "CONCAT(LEFT(" + hash + ", 3), SUBSTRING(" + stored + ", 4))");
    }

    /** Single values, for a column that takes few: those of its type, those that its CHECKs name, and unused parents. */
    static List<String> single(Binding binding, int field) {
        Column column = binding.column(field);
        String name = column.quotedName();
        String table = binding.table().name().quoted();
        Set<String> values = new LinkedHashSet<>();
        for (ForeignKey key : binding.constraints().parents(field)) {
            String parent = "parent."
                    + Sql.name(key.parentColumns().get(key.childColumns().indexOf(column.name())));
            values.add(unused(parent, key.parent().quoted() + " parent", table, name));
        }
        if (column.family() == TypeFamily.ENUM || column.family() == TypeFamily.SET) {
            long members = LITERAL.matcher(column.columnType().replace("''", ""))
                    .results()
                    .count();
            LongStream.rangeClosed(1, column.family() == TypeFamily.SET ? MOST_CONSTANTS : members)
                    .forEach(member -> values.add(Long.toString(member)));
            return List.copyOf(values);
        }
        LITERAL.matcher(binding.constraints().checks(field))
                .results()
                .map(match -> match.group(1))
                .filter(Objects::nonNull)
                .limit(MOST_CONSTANTS)
                .forEach(values::add);
        if (column.family() == TypeFamily.TEXT || column.family() == TypeFamily.BINARY) {
            "abcdefghijklmnopqrstuvwxyz0123456789".chars().forEach(letter -> values.add("'" + (char) letter + "'"));
        } else if (!column.family().hasDate()) {
            values.add(unused("used." + name + " + 1", table + " used", table, name));
            IntStream.range(0, SMALL_NUMBERS).forEach(number -> values.add(Integer.toString(number)));
        }
        return List.copyOf(values);
    }

    private static String unused(String candidate, String from, String table, String column) {
        return String.format(
                "(SELECT * FROM (SELECT MIN(%1$s) FROM %2$s WHERE NOT EXISTS (SELECT 1 FROM %3$s other WHERE other.%4$s = %1$s)) unused)",
                candidate, from, table, column);
    }
}
