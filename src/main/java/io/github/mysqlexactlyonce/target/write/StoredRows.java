package io.github.mysqlexactlyonce.target.write;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.change.MergeRules;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.ledger.RefusalException;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.ErrorCode;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.ForeignKey;
import io.github.mysqlexactlyonce.mysql.schema.RowDigest;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;

/** Questions about the rows of many keys at once, each of which would otherwise cost a refused statement. */
@Internal
public final class StoredRows {
    private final TableWriter writer;
    private final Binding binding;
    private final Statements statements;

    public StoredRows(TableWriter writer) {
        this.writer = writer;
        this.binding = writer.binding();
        this.statements = new Statements(binding);
    }

    /** The keys whose first change finds no row. */
    public List<KeyChanges> absent(List<KeyChanges> keys) throws MySqlException {
        if (binding.layout().key().isEmpty()) {
            return keys;
        }
        BitSet existing = writer.find(
                statements.findExisting(),
                keys.stream().map(key -> key.changes().get(0)).collect(toList()));
        existing.flip(0, keys.size());
        return existing.stream().mapToObj(keys::get).collect(toList());
    }

    /** Gives {@code reader} the text of {@code expression} for each stored row that one of the changes names. */
    public void read(List<KeyChanges> keys, String expression, BiConsumer<KeyChanges, String> reader)
            throws MySqlException {
        List<KeyChanges> owners = new ArrayList<>();
        List<Change> rows = new ArrayList<>();
        for (KeyChanges key : keys) {
            rows.addAll(key.changes());
            owners.addAll(Collections.nCopies(key.changes().size(), key));
        }
        Session session = writer.session();
        statements
                .select(expression)
                .run(
                        rows,
                        session.maxPacketBytes(),
                        sql -> session.query(sql, row -> Map.entry(row.getInt(1), row.getString(2)))
                                .forEach(found -> reader.accept(owners.get(found.getKey()), found.getValue())));
    }

    /** Locks the rows that an UPDATE or DELETE has scanned, and fails if someone has changed one since. Other changes pass. */
    public void requireAsScanned(List<KeyChanges> keys) throws IOException {
        RowLayout layout = binding.layout();
        List<Integer> fields = new ArrayList<>();
        StringJoiner digests = new StringJoiner(", ", "CONCAT_WS(',', ", ")");
        for (int field = 0; field < layout.size(); field++) {
            Optional<Column> column =
                    RowLayout.digestedColumn(layout.names().get(field)).flatMap(binding.table()::column);
            if (column.isPresent()) {
                fields.add(field);
                digests.add(
                        RowDigest.ofValue(column.get(), binding.table().name().quoted()));
            }
        }
        if (fields.isEmpty()) {
            return;
        }
        List<Change> changed = new ArrayList<>();
        read(keys, digests.toString(), (key, now) -> {
            Change change = key.changes().get(0);
            Literal[] values = change.fields(layout.size());
            if (!fields.stream()
                    .map(field -> values[field].asString())
                    .collect(joining(","))
                    .equals(now)) {
                changed.add(change);
            }
        });
        if (!changed.isEmpty()) {
            throw new RefusalException(String.format(
                    "Another session changed %s in %s after this statement had read it, and that change would be lost. Nothing was changed. Run the statement again, or run it in MySQL, which locks the rows as it reads them.",
                    layout.identify(changed.get(0)), binding.table().name()));
        }
    }

    /** The keys that a foreign key with another table will refuse, as far as the account may read that table. */
    List<KeyChanges> blockedByOtherTables(List<KeyChanges> keys) throws MySqlException {
        Set<KeyChanges> blocked = new LinkedHashSet<>();
        for (ForeignKey foreignKey : binding.table().outgoingKeys()) {
            List<Integer> fields = foreignKey.childColumns().stream()
                    .flatMap(name -> binding.fieldOf(name).stream())
                    // MySQL compares the members of these by position.
                    .filter(field -> binding.column(field).family() != TypeFamily.ENUM
                            && binding.column(field).family() != TypeFamily.SET
                            && !binding.column(field).isAutoIncrement())
                    .collect(toList());
            if (!foreignKey.isSelfReference()
                    && fields.size() == foreignKey.childColumns().size()) {
                blocked.addAll(matching(keys, this::lastWrite, fields, lacksParent(foreignKey, fields)));
            }
        }
        for (ForeignKey foreignKey : binding.table().incomingKeys()) {
            if (!foreignKey.isSelfReference() && foreignKey.onDelete() == ForeignKey.Action.RESTRICT) {
                blocked.addAll(matching(keys, this::firstDelete, List.of(), hasChildren(foreignKey)));
            }
        }
        return List.copyOf(blocked);
    }

    private List<KeyChanges> matching(
            List<KeyChanges> keys, Function<KeyChanges, Optional<Change>> pick, List<Integer> fields, String condition)
            throws MySqlException {
        List<KeyChanges> asked = new ArrayList<>();
        List<Change> rows = new ArrayList<>();
        for (KeyChanges key : keys) {
            pick.apply(key).ifPresent(change -> {
                asked.add(key);
                rows.add(change);
            });
        }
        if (rows.isEmpty()) {
            return List.of();
        }

        try {
            return writer.find(statements.findWhere(fields, "@@foreign_key_checks AND " + condition), rows).stream()
                    .mapToObj(asked::get)
                    .collect(toList());
        } catch (MySqlException e) {
            if (e.is(ErrorCode.DENIED, ErrorCode.MISSING_TABLE) || e.errorClass() == ErrorClass.BAD_ROW) {
                return List.of();
            }
            throw e;
        }
    }

    private Optional<Change> lastWrite(KeyChanges key) {
        List<Change> folded = binding.compactor().fold(key.changes());
        MergeRules rules = binding.layout().rules();
        if (rules.skipsAbsentRows() && folded.stream().anyMatch(rules::removesRow)) {
            // The row that is stored now may be gone by then.
            return Optional.empty();
        }
        return folded.stream()
                .skip(Math.max(0, folded.size() - 1))
                .filter(change -> change.kind() != Change.Kind.DELETE)
                .findFirst();
    }

    private Optional<Change> firstDelete(KeyChanges key) {
        return key.changes().stream()
                .limit(1)
                .filter(binding.layout().rules()::removesRow)
                .findFirst();
    }

    private String lacksParent(ForeignKey foreignKey, List<Integer> fields) {
        StringJoiner condition = new StringJoiner(" AND ");
        StringJoiner isParent = new StringJoiner(" AND ");
        for (int i = 0; i < fields.size(); i++) {
            condition.add(statements.incoming(fields.get(i)) + " IS NOT NULL");
            isParent.add(binding.form(fields.get(i))
                    .matches(
                            "related." + Sql.name(foreignKey.parentColumns().get(i)),
                            statements.incoming(fields.get(i))));
        }
        if (binding.layout().rules().skipsAbsentRows()) {
            condition.add(statements.stored(binding.layout().key().get(0)) + " IS NOT NULL");
        }
        if (!binding.layout().key().isEmpty()) {
            // An update is checked only if it names another parent.
            boolean updates = fields.stream().allMatch(binding.layout().rules()::updates);
            condition.add("(" + statements.stored(binding.layout().key().get(0)) + " IS NULL"
                    + (updates
                            ? fields.stream()
                                    .map(field -> " OR " + statements.differs(field))
                                    .collect(joining())
                            : "")
                    + ")");
        }
        return condition + " AND " + lookUp(foreignKey.parent(), isParent) + " IS NULL";
    }

    private String hasChildren(ForeignKey foreignKey) {
        StringJoiner isChild = new StringJoiner(" AND ");
        for (int i = 0; i < foreignKey.childColumns().size(); i++) {
            isChild.add("related." + Sql.name(foreignKey.childColumns().get(i)) + " = "
                    + binding.table().name().quoted() + "."
                    + Sql.name(foreignKey.parentColumns().get(i)));
        }
        return lookUp(foreignKey.child(), isChild) + " IS NOT NULL";
    }

    /** Not EXISTS, for which MySQL may read the whole table. */
    private static String lookUp(TableName table, StringJoiner condition) {
        return "(SELECT 1 FROM " + table.quoted() + " related WHERE " + condition + " LIMIT 1)";
    }
}
