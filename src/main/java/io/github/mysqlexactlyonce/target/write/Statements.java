package io.github.mysqlexactlyonce.target.write;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.change.MergeRules;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.dialect.DerivedTable;
import io.github.mysqlexactlyonce.mysql.dialect.Dialect;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.mysql.schema.UniqueKey;
import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.mysql.sql.TimestampSql;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.encoding.StoredForm;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/** The text of every statement that applies changes. */
@Internal
public final class Statements {
    private static final String NEW = "`new row`";

    private static final String RANK = "`row rank`";

    private final Binding binding;
    private final MergeRules rules;
    private final List<Integer> key;
    private final String table;
    private final Dialect dialect;

    public Statements(Binding binding) {
        this.binding = binding;
        this.rules = binding.layout().rules();
        this.key = binding.layout().key();
        this.table = binding.table().name().quoted();
        this.dialect = binding.table().dialect();
    }

    RowStatement insert() {
        return insert("");
    }

    RowStatement upsert() {
        List<String> assignments = new ArrayList<>();
        String firstKey = stored(key.get(0));
        String sameFirstKey = binding.form(key.get(0)).copyOf(firstKey);
        if (!binding.otherUniqueKeys().isEmpty()) {
            // MySQL would update whichever row it collides with, even another key's.
            String sameKey = key.stream()
                    .map(field -> binding.form(field).ofColumn(stored(field)) + " = "
                            + binding.form(field).ofColumn(inserted(field)))
                    .collect(joining(" AND "));
            assignments.add(String.format(
                    "%1$s = IF(IF(%2$s, 1, %3$s), %4$s, %4$s)", firstKey, sameKey, Sql.FAIL, sameFirstKey));
        }
        for (int field : updatedFields()) {
            String old = binding.form(field).copyOf(stored(field));
            String value = binding.form(field).copyOf(inserted(field));
            if (rules.ignoresNull()) {
                value = "COALESCE(" + value + ", " + old + ")";
            }
            if (rules.hasVersion()) {
                String isCurrent = isCurrent(binding.form(rules.version()).ofColumn(inserted(rules.version())));
                value = "IF(" + isCurrent + ", " + value + ", " + old + ")";
            }
            assignments.add(stored(field) + " = " + value);
        }
        if (assignments.isEmpty()) {
            assignments.add(firstKey + " = " + firstKey);
        }
        return insert(dialect.onDuplicateKeyUpdate() + String.join(", ", assignments));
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
                .map(field -> stored(field) + " = " + binding.form(field).storable(incoming(field)))
                .collect(joining(", "));
        return joined("UPDATE ", fields, " SET " + assignments + whereCurrent());
    }

    /** Sets these fields in one row. Unlike {@link #update}, it keeps either instant of a repeated hour, and a NULL. */
    String updateAlone(List<Integer> fields, Change change) {
        Literal[] values = change.fields(binding.layout().size());
        StringJoiner condition = new StringJoiner(" AND ");
        key.forEach(field -> condition.add(binding.form(field)
                .matchesConstant(stored(field), sql(binding.form(field)::appendKey, values[field]))));
        if (rules.hasVersion()) {
            condition.add(isCurrent(binding.form(rules.version())
                    .comparable(change.rank(binding.layout()).toString())));
        }
        String assignments = fields.stream()
                .map(field -> stored(field) + " = " + sql(binding.form(field)::appendStorable, values[field]))
                .collect(joining(", "));
        return Sql.TAG + "UPDATE " + table + " SET " + assignments + " WHERE " + condition;
    }

    /** Locks the rows that exist, and returns their indexes. */
    RowStatement findExisting() {
        return find(List.of(), "", joinByKey() + " FOR UPDATE");
    }

    /**
     * Like {@link #findExisting}, for upserts only. A second column says whether a row needs {@link
     * #updateAlone}, since an UPDATE with a join copies each TIMESTAMP as a wall clock.
     */
    RowStatement findUpdated() {
        List<Integer> instants = updatedFields().stream()
                .filter(field -> dialect.readsOffsets()
                        && isTimestamp(field)
                        && binding.layout().type(field) != RowLayout.FieldType.OTHER)
                .collect(toList());
        String needsOwnUpdate = instants.stream()
                .map(field -> " OR " + TimestampSql.isLostAsWallClock(incoming(field)))
                .collect(joining("", ", FALSE", ""));
        return find(instants, needsOwnUpdate, joinByKey() + " FOR UPDATE");
    }

    /** Returns whether two changes name one row, however they spell its key. */
    String compareKeys(Change first, Change second) {
        return key.stream()
                .map(field -> Stream.of(first, second)
                        .map(change -> binding.form(field)
                                .comparable(sql(binding.form(field)::appendKey, change.field(field))))
                        .collect(joining(" = ")))
                .collect(joining(" AND ", "SELECT ", ""));
    }

    String insertNothing() {
        Set<Integer> fields = binding.written().keySet();
        return Sql.TAG + "INSERT INTO " + table + " (" + columns(fields) + ") SELECT "
                + String.join(", ", Collections.nCopies(fields.size(), "NULL")) + " FROM DUAL WHERE FALSE";
    }

    /** Copies one stored row into session variables. */
    RowStatement selectInto(List<Column> stored, List<String> variables) {
        String selected =
                stored.stream().map(column -> table + "." + column.quotedName()).collect(joining(", "));
        return joined(
                "SELECT " + selected + " INTO " + String.join(", ", variables) + " FROM ", List.of(), " FOR UPDATE");
    }

    /** Locks the rows that exist, and returns the index of each, and then the value of {@code expression} for it. */
    RowStatement select(String expression) {
        return find(List.of(), ", " + expression, joinByKey() + " FOR UPDATE");
    }

    /** Returns the indexes of the current changes that meet {@code condition}, in which a new row's stored columns are NULL. */
    RowStatement findWhere(List<Integer> fields, String condition) {
        String join = key.isEmpty() ? "" : joinByKey().replaceFirst("STRAIGHT_JOIN", "LEFT JOIN");
        return find(fields, "", join + where(condition));
    }

    public RowStatement delete() {
        if (rules.hasVersion()
                || !key.stream().allMatch(field -> binding.form(field).comparesDirectly())) {
            return joined("DELETE " + table + " FROM ", List.of(), whereCurrent());
        }
        Projection keys = new Projection(binding, key);
        return new RowStatement(
                "DELETE FROM " + table + " WHERE (" + columns(key) + ") IN ((",
                "),(",
                (index, change, out) -> keys.appendComparable(change, out),
                "))");
    }

    /** Runs {@code assignments} on the rows that are not newer and meet {@code condition}, which may use {@code fields}. */
    public RowStatement assign(String assignments, List<Integer> fields, String condition) {
        return joined("UPDATE ", fields, " SET " + assignments + where(condition));
    }

    /** Whether the incoming value differs from the stored one. */
    public String differs(int field) {
        return "NOT (" + binding.form(field).ofColumn(stored(field)) + " <=> "
                + binding.form(field).comparable(incoming(field)) + ")";
    }

    /** ProxySQL refuses it plainly only if nothing comes before its first words. */
    String load() {
        return "LOAD DATA LOCAL INFILE " + Sql.TAG + "'stream' INTO TABLE " + table + " CHARACTER SET utf8mb4"
                + " FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '\\'' ESCAPED BY '\\\\' LINES TERMINATED BY '\\n' ("
                + columns(binding.written().keySet()) + ")";
    }

    public String stored(int field) {
        return table + "." + binding.column(field).quotedName();
    }

    String incoming(int field) {
        return NEW + "." + binding.column(field).quotedName();
    }

    /** In ON DUPLICATE KEY UPDATE. */
    private String inserted(int field) {
        return dialect.inserted(table, binding.column(field).quotedName(), isTimestamp(field));
    }

    private boolean isTimestamp(int field) {
        return binding.column(field).family() == TypeFamily.TIMESTAMP;
    }

    private RowStatement insert(String suffix) {
        Set<Integer> fields = binding.written().keySet();
        Projection row = new Projection(binding, fields);
        return new RowStatement(
                "INSERT INTO " + table + " (" + columns(fields) + ") VALUES (",
                "),(",
                (index, change, out) -> row.appendValues(change, out),
                ")" + suffix);
    }

    /** A statement over the given rows joined with the stored ones. */
    private RowStatement joined(String verb, List<Integer> extraFields, String rest) {
        Set<Integer> fields = withKey(extraFields);
        return overRows(verb, namesWithRank(fields), withRank(fields), joinByKey() + rest);
    }

    private RowStatement find(List<Integer> extraFields, String alsoSelected, String rest) {
        Set<Integer> fields = withKey(extraFields);
        RowStatement.RowRenderer row = withRank(fields);
        List<String> names = namesWithRank(fields);
        names.add(0, "`row index`");
        return overRows(
                "SELECT " + NEW + ".`row index`" + alsoSelected + " FROM ",
                names,
                (index, change, out) ->
                        row.append(index, change, out.appendNumber(index).append(',')),
                rest);
    }

    private Set<Integer> withKey(List<Integer> extraFields) {
        Set<Integer> fields = new LinkedHashSet<>(key);
        fields.addAll(extraFields);
        return fields;
    }

    private static String sql(BiConsumer<Literal, ByteBuilder> renderer, Literal value) {
        ByteBuilder text = new ByteBuilder();
        renderer.accept(value, text);
        return text.toString();
    }

    private RowStatement.RowRenderer withRank(Collection<Integer> fields) {
        Projection row = new Projection(binding, fields);
        if (!rules.hasVersion()) {
            return (index, change, out) -> row.appendComparable(change, out);
        }
        StoredForm version = binding.form(rules.version());
        return (index, change, out) -> {
            row.appendComparable(change, out);
            version.appendValue(change.rank(binding.layout()), out.append(','));
        };
    }

    private List<String> namesWithRank(Collection<Integer> fields) {
        List<String> names = fields.stream()
                .map(field -> binding.column(field).quotedName())
                .collect(Collectors.toCollection(ArrayList::new));
        if (rules.hasVersion()) {
            names.add(RANK);
        }
        return names;
    }

    private RowStatement overRows(String start, List<String> names, RowStatement.RowRenderer row, String rest) {
        DerivedTable rows = dialect.derivedTable(NEW, names);
        // MySQL makes constants of a single row, and then misreads the offset of an instant.
        boolean needsSecondRow = key.stream().anyMatch(this::isTimestamp);
        String lastRow =
                needsSecondRow ? rows.separator() + String.join(",", Collections.nCopies(names.size(), "NULL")) : "";
        return new RowStatement(start + rows.opening(), rows.separator(), row, lastRow + rows.closing() + rest);
    }

    /** A scan would lock the rows of other lanes, however small the table. */
    private String joinByKey() {
        String hint = binding.keyIndex()
                .filter(UniqueKey::isVisible)
                .map(index -> " FORCE INDEX (" + Sql.name(index.name()) + ")")
                .orElse("");
        return " STRAIGHT_JOIN " + table + hint + " ON "
                + key.stream()
                        .map(field -> binding.form(field).matches(stored(field), incoming(field)))
                        .collect(joining(" AND "));
    }

    private String where(String condition) {
        return " WHERE " + condition + (rules.hasVersion() ? " AND " + isCurrent() : "");
    }

    private String whereCurrent() {
        return rules.hasVersion() ? " WHERE " + isCurrent() : "";
    }

    private String isCurrent() {
        return isCurrent(binding.form(rules.version()).comparable(NEW + "." + RANK));
    }

    private String isCurrent(String rank) {
        // A comparison with NULL, on either side, lets the change through.
        return "IFNULL(" + binding.form(rules.version()).ofColumn(stored(rules.version())) + " <= " + rank + ", TRUE)";
    }

    private String columns(Collection<Integer> fields) {
        return fields.stream().map(field -> binding.column(field).quotedName()).collect(joining(", "));
    }
}
