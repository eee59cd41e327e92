package io.github.mysqlexactlyonce.catalog.compare;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.RowDigest;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.target.encoding.Inspector;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;

/** One side of a comparison, and the questions that its server is asked. A bucket is the rows whose keys' digests start alike. */
final class ComparedTable {
    private static final String ALIAS = "t";
    private static final int DIGITS_OF_A_LONG = 16;
    private static final int DIGITS_PER_COLUMN = 8;
    private static final int LONGEST_SHOWN_VALUE = 100;

    private final Inspector server;
    private final TableName name;
    private final String rowDigest;
    private final String keyDigest;
    private final String columnDigests;
    private final List<Column> shown;

    /** {@code key} and {@code shown} are among the {@code columns}, which both tables have. */
    ComparedTable(
            Inspector server,
            TableDefinition table,
            TableDefinition other,
            List<String> columns,
            List<String> key,
            List<String> shown) {
        Function<List<String>, String> digest =
                names -> RowDigest.of(columns(table, names), columns(other, names), ALIAS);
        this.server = server;
        this.name = table.name();
        this.rowDigest = digest.apply(columns);
        this.keyDigest = digest.apply(key);
        this.columnDigests = columns.stream()
                .map(column -> "LEFT(" + digest.apply(List.of(column)) + ", " + DIGITS_PER_COLUMN + ")")
                .collect(joining(", ", "CONCAT_WS(',', ", ")"));
        this.shown = columns(table, shown);
    }

    private static List<Column> columns(TableDefinition table, List<String> names) {
        return names.stream().map(name -> table.column(name).orElseThrow()).collect(toList());
    }

    /** The literal that an indexed column has so many rows into a range; empty if the range has fewer. */
    Optional<String> valueAfter(Column column, String range, int rows) throws IOException {
        boolean isNumber = column.family().isNumeric();
        String sql = String.format(
                Locale.ROOT,
                "%sSELECT %s FROM %s %s WHERE %s ORDER BY %s LIMIT 1 OFFSET %d",
                Sql.TAG,
                isNumber ? column.quotedName() : "HEX(" + column.quotedName() + ")",
                name.quoted(),
                ALIAS,
                range,
                column.quotedName(),
                rows - 1);
        return server.ask(session -> session.queryWithoutTimeout(sql, row -> row.getString(1))).stream()
                .map(value -> isNumber
                        ? value
                        : column.characterSet().map(set -> "_" + set + " ").orElse("") + "x'" + value + "'")
                .findFirst();
    }

    /** Splits these buckets of a range into those of so many digits. The bucket "" is the whole range. */
    Map<String, Checksum> buckets(String range, List<String> within, int digits) throws IOException {
        String sql = select(range, within, digits, "");
        Map<String, Checksum> buckets = new HashMap<>();
        server.ask(session -> {
            buckets.clear();
            session.queryWithoutTimeout(
                    sql,
                    row -> buckets.put(
                            row.getString(1),
                            new Checksum(row.getLong(2), Objects.toString(row.getString(3), ""), List.of(), "")));
            if (hasWarnedOfValues(session, sql)) {
                throw new MySqlException(
                        ErrorClass.BAD_ROW,
                        "MySQL warned as it read " + name
                                + ": a value may be invalid in its character set, or too long to convert within max_allowed_packet.");
            }
            return true;
        });
        return buckets;
    }

    /** MySQL then puts NULL or '?' in a value's place. Other warnings, as of a deprecated character set, also come without rows. */
    private static boolean hasWarnedOfValues(Session session, String lastQuery) throws MySqlException {
        int warnings = session.warningCount();
        if (warnings == 0) {
            return false;
        }
        session.query(lastQuery + " LIMIT 0", row -> true);
        return warnings > session.warningCount();
    }

    /** Splits these buckets of a range into their keys. */
    Map<String, Checksum> keys(String range, List<String> within) throws IOException {
        String more = ", MIN(" + columnDigests + ")"
                + shown.stream().map(column -> ", MIN(" + text(column) + ")").collect(joining());
        Map<String, Checksum> keys = new HashMap<>();
        server.ask(session -> session.queryWithoutTimeout(select(range, within, 2 * DIGITS_OF_A_LONG, more), row -> {
                    StringJoiner key = new StringJoiner(", ");
                    for (int i = 0; i < shown.size(); i++) {
                        String value = row.getString(5 + i);
                        boolean isBare = value == null || shown.get(i).family().isNumeric() || holdsBytes(shown.get(i));
                        key.add(shown.get(i).name() + "="
                                + (isBare ? Objects.toString(value, "NULL") : Sql.string(value)));
                    }
                    return Map.entry(
                            row.getString(1),
                            new Checksum(
                                    row.getLong(2),
                                    row.getString(3),
                                    List.of(row.getString(4).split(",", -1)),
                                    key.toString()));
                }))
                .forEach(key -> keys.put(key.getKey(), key.getValue()));
        return keys;
    }

    private String select(String range, List<String> within, int digits, String more) {
        int digitsSoFar = within.get(0).length();
        return Sql.TAG + "SELECT " + (digits == 0 ? "''" : bucket(digits)) + ", COUNT(*), SUM(CAST(CONV(LEFT("
                + rowDigest + ", "
                + DIGITS_OF_A_LONG + "), 16, 10) AS UNSIGNED))" + more + " FROM " + name.quoted() + " " + ALIAS
                + " WHERE " + range
                + (digitsSoFar == 0
                        ? ""
                        : within.stream()
                                .map(Sql::string)
                                .collect(joining(",", " AND " + bucket(digitsSoFar) + " IN (", ")")))
                + (digits == 0 ? "" : " GROUP BY 1");
    }

    private String bucket(int digits) {
        return "LEFT(" + keyDigest + ", " + digits + ")";
    }

    private static String text(Column column) {
        String name = ALIAS + "." + column.quotedName();
        String text = holdsBytes(column)
                ? "CONCAT('0x', HEX(" + name + "))"
                : column.family() == TypeFamily.BIT ? name + " + 0" : name;
        return "LEFT(CONVERT(" + text + " USING utf8mb4), " + LONGEST_SHOWN_VALUE + ")";
    }

    private static boolean holdsBytes(Column column) {
        return column.family() == TypeFamily.BINARY || column.family() == TypeFamily.OPAQUE;
    }
}
