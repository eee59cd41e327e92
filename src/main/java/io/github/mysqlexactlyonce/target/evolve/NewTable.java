package io.github.mysqlexactlyonce.target.evolve;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.Server;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.Sql;
import io.github.mysqlexactlyonce.mysql.dialect.Dialect;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.types.MySqlTypes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/** The CREATE TABLE statement for Flink's columns. */
final class NewTable {

    /** InnoDB moves no string this short out of its row, and says that the row is too large only when it is written. */
    private static final int LONGEST_UNMOVABLE_BYTES = 255;

    /** Of the 8,126 that a row has in its page. */
    private static final int MOST_UNMOVABLE_BYTES = 6000;

    private final TableName name;
    private final List<WantedColumn> columns;
    private final List<String> key;
    private final String comment;

    NewTable(TableName name, List<WantedColumn> columns, List<String> key, String comment) {
        this.name = name;
        this.columns = columns;
        this.key = key;
        this.comment = comment;
    }

    void create(Session session, Ddl.Refused refused) throws IOException {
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
        Map<WantedColumn, String> keyTypes = stringKeyTypes(dialect);
        int inline = shortStringsOverfillAPage() ? 0 : longestInline;
        List<String> parts = new ArrayList<>();
        for (WantedColumn column : columns) {
            parts.add((keepsDefaults ? column : column.withoutDefault())
                    .definition(
                            keyTypes.getOrDefault(column, column.mySqlType(inline)),
                            column.type.isNullable() && !column.isKey,
                            dialect));
        }
        if (!key.isEmpty()) {
            parts.add("PRIMARY KEY (" + Sql.names(key) + ")");
        } else if (serverRequiresKey) {
            parts.add(Sql.name(unused("my_row_id"))
                    + " BIGINT UNSIGNED NOT NULL AUTO_INCREMENT /*!80023 INVISIBLE */ /*M! INVISIBLE */ PRIMARY KEY");
        }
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
