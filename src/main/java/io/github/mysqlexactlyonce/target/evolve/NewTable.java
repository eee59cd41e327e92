package io.github.mysqlexactlyonce.target.evolve;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.TableChange;
import io.github.mysqlexactlyonce.mysql.Server;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.dialect.Dialect;
import io.github.mysqlexactlyonce.mysql.schema.Index;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.schema.UniqueKey;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.target.encoding.ColumnMapping;
import io.github.mysqlexactlyonce.types.FlinkTypes;
import io.github.mysqlexactlyonce.types.MySqlTypes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/** The CREATE TABLE statement for Flink's columns. */
@Internal
public final class NewTable {
    /** InnoDB moves no string this short out of its row, and says that the row is too large only when it is written. */
    private static final int LONGEST_UNMOVABLE_BYTES = 255;

    /** Of the 8,126 that a row has in its page. */
    private static final int MOST_UNMOVABLE_BYTES = 6000;

    private final TableName name;
    private final List<WantedColumn> columns;
    private final List<String> key;
    private final String comment;

    /** The columns that take their types from a table in MySQL, and that table's further indexes. */
    private final Map<WantedColumn, String> storedTypes = new HashMap<>();

    private final List<String> indexes = new ArrayList<>();

    private boolean keepsKeysText;

    NewTable(TableName name, List<WantedColumn> columns, List<String> key, String comment) {
        this.name = name;
        this.columns = columns;
        this.key = key;
        this.comment = comment;
    }

    public static NewTable of(TableName name, TableChange creation, ColumnMapping mapping) {
        List<WantedColumn> columns = creation.columns().stream()
                .filter(column -> !mapping.drops(column.name()))
                .map(column -> WantedColumn.of(column, mapping, creation.names().contains(column.name())))
                .collect(toList());
        return new NewTable(
                name,
                columns,
                creation.names().stream().map(mapping::nameInMySql).collect(toList()),
                creation.comment());
    }

    /** Takes from a table what Flink does not know of it: the exact type of each column that is declared as its own, and the indexes on those. */
    public NewTable like(TableDefinition original, boolean tinyInt1IsBoolean) {
        NewTable like = new NewTable(
                name, columns, key, comment.isEmpty() && original.engine().isPresent() ? original.comment() : comment);
        Set<String> kept = new HashSet<>();
        for (WantedColumn wanted : columns) {
            original.column(wanted.name)
                    .filter(column -> FlinkTypes.of(column, tinyInt1IsBoolean)
                            .getLogicalType()
                            .equals(wanted.type.copy(true)))
                    .filter(column -> !(wanted.isKey && column.dataType().matches(".*(text|blob|json)")))
                    .ifPresent(column -> {
                        kept.add(column.name());
                        like.storedTypes.put(
                                wanted,
                                column.columnType()
                                        + column.collation()
                                                .map(collation -> " COLLATE " + collation)
                                                .orElse(""));
                    });
        }
        for (Index index : original.indexes()) {
            boolean isUnique = index instanceof UniqueKey;
            if (index.isBTree()
                    && index.expressions().isEmpty()
                    && kept.containsAll(index.columns())
                    && !(isUnique
                            && (((UniqueKey) index).isPrimary()
                                    || index.columns().equals(key)))) {
                like.indexes.add((isUnique ? "UNIQUE KEY " : "KEY ")
                        + Sql.name(index.name())
                        + index.parts().stream()
                                .map(part -> Sql.name(part.column().orElseThrow())
                                        + (part.prefix() > 0 ? "(" + part.prefix() + ")" : ""))
                                .collect(joining(", ", " (", ")")));
            }
        }
        return like;
    }

    /** For a table that must read back as it was declared, even on a server whose collations all ignore trailing spaces. */
    public NewTable keepingKeysText() {
        keepsKeysText = true;
        return this;
    }

    public void create(Session session, Ddl.Refused refused) throws IOException {
        boolean serverRequiresKey = Server.requiresPrimaryKeys(session);
        session.requireWritable();
        Server.useExplicitDefaults(session);
        Ddl.runFitting(
                (longestInline, keepsDefaults) ->
                        Optional.of(statement(longestInline, keepsDefaults, serverRequiresKey, session.dialect())),
                statement -> Server.createTable(session, name.database(), Sql.TAG + statement),
                refused);
    }

    private String statement(int longestInline, boolean keepsDefaults, boolean serverRequiresKey, Dialect dialect) {
        Map<WantedColumn, String> types = stringKeyTypes(dialect);
        types.putAll(storedTypes);
        int inline = shortStringsOverfillAPage() ? 0 : longestInline;
        List<String> parts = new ArrayList<>();
        for (WantedColumn column : columns) {
            parts.add((keepsDefaults ? column : column.withoutDefault())
                    .definition(
                            types.getOrDefault(column, column.mySqlType(inline)),
                            column.type.isNullable() && !column.isKey,
                            dialect));
        }
        if (!key.isEmpty()) {
            parts.add("PRIMARY KEY (" + Sql.names(key) + ")");
        } else if (serverRequiresKey) {
            parts.add(Sql.name(unused("my_row_id"))
                    + " BIGINT UNSIGNED NOT NULL AUTO_INCREMENT /*!80023 INVISIBLE */ /*M! INVISIBLE */ PRIMARY KEY");
        }
        parts.addAll(indexes);
        return "CREATE TABLE IF NOT EXISTS " + name.quoted() + " (" + String.join(", ", parts)
                + ") ENGINE=InnoDB ROW_FORMAT=DYNAMIC DEFAULT CHARSET=utf8mb4"
                + (comment.isEmpty() ? "" : " COMMENT " + WantedColumn.quotedComment(comment));
    }

    private boolean shortStringsOverfillAPage() {
        return columns.stream()
                        .mapToLong(NewTable::mostBytes)
                        .filter(bytes -> bytes <= LONGEST_UNMOVABLE_BYTES)
                        .sum()
                > MOST_UNMOVABLE_BYTES;
    }

    private static long mostBytes(WantedColumn column) {
        return (long) MySqlTypes.length(column.type) * MySqlTypes.bytesPerUnit(column.type);
    }

    /** Short strings get their declared length, and the others share what is left of the index. */
    private Map<WantedColumn, String> stringKeyTypes(Dialect dialect) {
        List<WantedColumn> strings = columns.stream()
                .filter(column -> column.isKey)
                .filter(column -> MySqlTypes.isString(column.type)
                        || column.type.is(LogicalTypeFamily.CONSTRUCTED)
                        || column.type.is(LogicalTypeFamily.COLLECTION))
                .sorted(Comparator.comparingLong(NewTable::mostBytes))
                .collect(toList());
        int bytesLeft = MySqlTypes.INDEX_BYTES - (key.size() - strings.size()) * MySqlTypes.MOST_FIXED_BYTES;
        Map<WantedColumn, String> types = new HashMap<>();
        for (WantedColumn column : strings) {
            int unit = MySqlTypes.bytesPerUnit(column.type);
            int length = Math.min(MySqlTypes.length(column.type), bytesLeft / (strings.size() - types.size()) / unit);
            boolean bytes = MySqlTypes.isBytes(column.type);
            String type = length == MySqlTypes.length(column.type)
                    ? column.mySqlType(length)
                    : MySqlTypes.inline(bytes, length);
            // Any other collation would merge keys that differ in their trailing spaces.
            types.put(
                    column,
                    bytes
                            ? type
                            : dialect.exactCollation()
                                    .or(() -> Optional.of("utf8mb4_bin").filter(padding -> keepsKeysText))
                                    .map(exact -> type + " COLLATE " + exact)
                                    .orElse(MySqlTypes.inline(true, (long) length * unit)));
            bytesLeft -= length * unit;
        }
        return types;
    }

    private String unused(String candidate) {
        return columns.stream().anyMatch(column -> column.name.equalsIgnoreCase(candidate))
                ? unused("_" + candidate)
                : candidate;
    }
}
