package io.github.mysqlexactlyonce.target.write;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.MergeRules;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.Sql;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.mysql.schema.UniqueKey;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The text of every statement that applies changes. */
public final class Statements {
    private static final String NEW = "`new row`";

    private static final String RANK = "`row rank`";

    /** An expression that fails its statement when it is evaluated. */
    public static final String FAIL = "(SELECT 1 UNION ALL SELECT 2)";

    private final Binding binding;
    private final MergeRules rules;
    private final List<Integer> key;
    private final String table;

    public Statements(Binding binding) {
        this.binding = binding;
        this.rules = binding.layout().rules();
        this.key = binding.layout().key();
        this.table = binding.table().name().quoted();
    }

    RowStatement insert() {
        return insert("");
    }

    RowStatement upsert() {
        List<String> assignments = new ArrayList<>();
        String firstKey = stored(key.get(0));
        if (!binding.otherUniqueKeys().isEmpty()) {
            // MySQL would update whichever row it collides with, even another key's.
            String sameKey = key.stream()
                    .map(field -> stored(field) + " = " + incoming(field))
                    .collect(joining(" AND "));
            assignments.add(String.format("%1$s = IF(IF(%2$s, 1, %3$s), %1$s, %1$s)", firstKey, sameKey, FAIL));
        }
        for (int field : updatedFields()) {
            String value =
                    rules.ignoresNull() ? "COALESCE(" + incoming(field) + ", " + stored(field) + ")" : incoming(field);
            assignments.add(stored(field) + " = "
                    + (rules.hasVersion()
                            ? "IF(" + isCurrent(incoming(rules.version())) + ", " + value + ", " + stored(field) + ")"
                            : value));
        }
        if (assignments.isEmpty()) {
            assignments.add(firstKey + " = " + firstKey);
        }
        return insert(" AS " + NEW + " ON DUPLICATE KEY UPDATE " + String.join(", ", assignments));
    }

    /** The fields that an update sets. The version comes last, since the other assignments read the stored one. */
    List<Integer> updatedFields() {
        return binding.written().keySet().stream()
                // An equal key may be spelt differently.
                .filter(field -> rules.updates(field)
                        && (!key.contains(field) || binding.column(field).family() == TypeFamily.TEXT))
                .sorted(Comparator.comparing(field -> field == rules.version()))
                .collect(toList());
    }

    /** Sets these fields in the rows that exist. */
    RowStatement update(List<Integer> fields) {
        String assignments = fields.stream()
                .map(field -> stored(field) + " = " + incoming(field))
                .collect(joining(", "));
        return joined("UPDATE ", fields, " SET " + assignments + whereCurrent());
    }

    /** Locks the rows that exist, and returns their indexes. */
    RowStatement findExisting() {
        return find("");
    }

    /** Returns the indexes of the changes that are older than their stored rows. */
    RowStatement findStale() {
        return find(" WHERE NOT " + isCurrent());
    }

    /** Copies one stored row into session variables. */
    public RowStatement selectInto(List<Column> stored, List<String> variables) {
        String selected =
                stored.stream().map(column -> table + "." + column.quotedName()).collect(joining(", "));
        return joined("SELECT " + selected + " FROM ", List.of(), " FOR UPDATE INTO " + String.join(", ", variables));
    }

    /** Returns the index of each row that exists, and then the value of {@code expression} for it. */
    RowStatement select(String expression) {
        return find(List.of(), ", " + expression, joinByKey());
    }

    /** Returns the indexes of the current changes that meet {@code condition}, in which a new row's stored columns are NULL. */
    RowStatement findWhere(List<Integer> fields, String condition) {
        String join = key.isEmpty() ? "" : joinByKey().replaceFirst("STRAIGHT_JOIN", "LEFT JOIN");
        return find(fields, "", join + " WHERE " + condition + (rules.hasVersion() ? " AND " + isCurrent() : ""));
    }

    public RowStatement delete() {
        if (rules.hasVersion()) {
            return joined("DELETE " + table + " FROM ", List.of(), whereCurrent());
        }
        Projection keys = new Projection(binding, key);
        return new RowStatement(
                "DELETE FROM " + table + " WHERE (" + columns(key) + ") IN (",
                "(",
                (index, change, out) -> keys.appendComparable(change, out),
                ")");
    }

    /** Runs {@code assignments} on the rows that exist and meet {@code condition}, which may use {@code fields}. */
    public RowStatement assign(String assignments, List<Integer> fields, String condition) {
        return joined("UPDATE ", fields, " SET " + assignments + " WHERE " + condition);
    }

    /** Whether the incoming value will replace a different stored one. */
    public String isOverwritten(int field) {
        return "NOT (" + stored(field) + " <=> " + comparable(field) + ")"
                + (rules.hasVersion() ? " AND " + isCurrent() : "");
    }

    String load() {
        return Sql.TAG + "LOAD DATA LOCAL INFILE 'stream' INTO TABLE " + table + " CHARACTER SET utf8mb4"
                + " FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '\\'' ESCAPED BY '\\\\' LINES TERMINATED BY '\\n' ("
                + columns(binding.written().keySet()) + ")";
    }

    public String stored(int field) {
        return table + "." + binding.column(field).quotedName();
    }

    String incoming(int field) {
        return NEW + "." + binding.column(field).quotedName();
    }

    private RowStatement insert(String suffix) {
        Set<Integer> fields = binding.written().keySet();
        Projection row = new Projection(binding, fields);
        return new RowStatement(
                "INSERT INTO " + table + " (" + columns(fields) + ") VALUES ",
                "(",
                (index, change, out) -> row.appendValues(change, out),
                suffix);
    }

    /** A statement over the given rows joined with the stored ones. */
    private RowStatement joined(String verb, List<Integer> extraFields, String rest) {
        Set<Integer> fields = new LinkedHashSet<>(key);
        fields.addAll(extraFields);
        return new RowStatement(
                verb + "(VALUES ",
                "ROW(",
                withRank(fields),
                ") " + NEW + " (" + columnsWithRank(fields) + ")" + joinByKey() + rest);
    }

    private RowStatement find(String condition) {
        return find(List.of(), "", joinByKey() + condition + " FOR UPDATE");
    }

    private RowStatement find(List<Integer> extraFields, String alsoSelected, String rest) {
        Set<Integer> fields = new LinkedHashSet<>(key);
        fields.addAll(extraFields);
        RowStatement.RowRenderer row = withRank(fields);
        return new RowStatement(
                "SELECT " + NEW + ".`row index`" + alsoSelected + " FROM (VALUES ",
                "ROW(",
                (index, change, out) ->
                        row.append(index, change, out.appendNumber(index).append(',')),
                ") " + NEW + " (`row index`, " + columnsWithRank(fields) + ")" + rest);
    }

    private RowStatement.RowRenderer withRank(Collection<Integer> fields) {
        Projection row = new Projection(binding, fields);
        if (!rules.hasVersion()) {
            return (index, change, out) -> row.appendComparable(change, out);
        }
        Projection version = new Projection(binding, List.of(rules.version()));
        return (index, change, out) -> {
            row.appendComparable(change, out);
            version.appendRank(change.rank(binding.layout()), out.append(','));
        };
    }

    private String columnsWithRank(Collection<Integer> fields) {
        return columns(fields) + (rules.hasVersion() ? ", " + RANK : "");
    }

    /** A scan would lock the rows of other lanes, however small the table. */
    private String joinByKey() {
        String hint = binding.keyIndex()
                .filter(UniqueKey::isVisible)
                .map(index -> " FORCE INDEX (" + Sql.name(index.name()) + ")")
                .orElse("");
        return " STRAIGHT_JOIN " + table + hint + " ON "
                + key.stream()
                        .map(field -> stored(field) + " = " + comparable(field))
                        .collect(joining(" AND "));
    }

    /** A column of VALUES has its literals' type, not that of the column it is compared with. */
    String comparable(int field) {
        return comparable(field, incoming(field));
    }

    private String comparable(int field, String value) {
        Column column = binding.column(field);
        if (column.family().hasDate() || column.family() == TypeFamily.TIME) {
            return "CAST(" + value + (column.family().hasDate() ? " AS DATETIME(6))" : " AS TIME(6))");
        }
        if (column.family() == TypeFamily.BIT && binding.layout().type(field) == RowLayout.FieldType.BYTES) {
            return "CAST(CONV(HEX(" + value + "), 16, 10) AS UNSIGNED)";
        }
        return column.family() == TypeFamily.BINARY ? "CAST(" + value + " AS BINARY)" : column.comparable(value);
    }

    private String whereCurrent() {
        return rules.hasVersion() ? " WHERE " + isCurrent() : "";
    }

    private String isCurrent() {
        return isCurrent(NEW + "." + RANK);
    }

    private String isCurrent(String rank) {
        return String.format(
                "(%1$s IS NULL OR %2$s IS NULL OR %1$s <= %3$s)",
                stored(rules.version()), rank, comparable(rules.version(), rank));
    }

    private String columns(Collection<Integer> fields) {
        return fields.stream().map(field -> binding.column(field).quotedName()).collect(joining(", "));
    }
}
