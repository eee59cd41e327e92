package io.github.mysqlexactlyonce.mysql.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.dialect.Dialect;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** A table or view at one moment. {@link DefinitionReader} makes them. */
@Internal
public final class TableDefinition {
    private final TableName name;
    private final String ddl;
    private final @Nullable String engine;
    private final String comment;
    private final List<Column> columns;
    private final Map<String, Column> byName = new HashMap<>();
    private final List<UniqueKey> uniqueKeys;
    private final List<Index> indexes;
    private final List<ForeignKey> outgoingKeys;
    private final List<ForeignKey> incomingKeys;
    private final Triggers triggers;

    TableDefinition(
            TableName name,
            String ddl,
            @Nullable String engine,
            String comment,
            List<Column> columns,
            List<Index> indexes,
            List<ForeignKey> outgoingKeys,
            List<ForeignKey> incomingKeys,
            Triggers triggers) {
        this.triggers = triggers;
        this.name = name;
        this.ddl = ddl;
        this.engine = engine;
        this.comment = comment;
        this.columns = List.copyOf(columns);
        this.indexes = List.copyOf(indexes);
        this.uniqueKeys = indexes.stream()
                .filter(UniqueKey.class::isInstance)
                .map(UniqueKey.class::cast)
                .collect(Collectors.toUnmodifiableList());
        this.outgoingKeys = List.copyOf(outgoingKeys);
        this.incomingKeys = List.copyOf(incomingKeys);
        columns.forEach(column -> byName.put(Sql.fold(column.name()), column));
    }

    /** The table as it will be once DDL that is still to come has run. Its {@link #ddl()} is that of no real table. */
    public static TableDefinition expected(
            TableName name, List<Column> columns, List<String> key, Optional<TableDefinition> present) {
        return new TableDefinition(
                name,
                "expected " + columns,
                "InnoDB",
                "",
                columns,
                key.isEmpty()
                        ? List.of()
                        : List.of(
                                new UniqueKey(key.stream().map(Index.Part::new).collect(toList()))),
                present.map(TableDefinition::outgoingKeys).orElse(List.of()),
                present.map(TableDefinition::incomingKeys).orElse(List.of()),
                present.map(TableDefinition::triggers).orElse(Triggers.NONE));
    }

    public TableName name() {
        return name;
    }

    /** SHOW CREATE TABLE without the AUTO_INCREMENT counter: it differs exactly when the definition does. */
    public String ddl() {
        return ddl;
    }

    /** Stands for {@link #ddl()} where that is too long to keep. Never 0. */
    public long fingerprint() {
        return UUID.nameUUIDFromBytes(ddl.getBytes(UTF_8)).getLeastSignificantBits();
    }

    /** That of the server which described the table. */
    public Dialect dialect() {
        return columns.isEmpty() ? Dialect.MYSQL_8 : columns.get(0).dialect();
    }

    /** Empty for a view. */
    public Optional<String> engine() {
        return Optional.ofNullable(engine);
    }

    public String comment() {
        return comment;
    }

    public List<Column> columns() {
        return columns;
    }

    /** Finds a column by its name in any letter case. */
    public Optional<Column> column(String columnName) {
        return Optional.ofNullable(byName.get(Sql.fold(columnName)));
    }

    /** Unique or not. */
    public List<Index> indexes() {
        return indexes;
    }

    /** The primary key comes first. */
    public List<UniqueKey> uniqueKeys() {
        return uniqueKeys;
    }

    public Optional<UniqueKey> primaryKey() {
        return uniqueKeys.stream().filter(UniqueKey::isPrimary).findFirst();
    }

    /** The foreign keys of which this table is the child, even if it is also the parent. */
    public List<ForeignKey> outgoingKeys() {
        return outgoingKeys;
    }

    /**
     * The foreign keys of which this table is the parent, even if it is also the child. Others may exist: they are no
     * part of {@link #ddl()}, so one that is added later goes unnoticed, and MySQL hides those of a table on which the
     * account has no rights.
     */
    public List<ForeignKey> incomingKeys() {
        return incomingKeys;
    }

    public Triggers triggers() {
        return triggers;
    }

    /** Whether MySQL may put a value of its own in place of a NULL that is inserted into the column. */
    public boolean replacesNull(Column column) {
        return column.takesNullForNow() || triggers.set(column);
    }

    /** Whether deleting a row changes or deletes its children in this same table. */
    public boolean cascadesToItself() {
        return outgoingKeys.stream()
                .anyMatch(key -> key.isSelfReference() && key.onDelete() != ForeignKey.Action.RESTRICT);
    }

    /** Each column of a foreign key to this same table, with the column that it refers to. */
    public Map<String, String> selfReferences() {
        Map<String, String> references = new LinkedHashMap<>();
        for (ForeignKey key : outgoingKeys) {
            for (int i = 0; key.isSelfReference() && i < key.childColumns().size(); i++) {
                references.put(key.childColumns().get(i), key.parentColumns().get(i));
            }
        }
        return references;
    }
}
