package io.github.mysqlexactlyonce.mysql.schema;

import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.mysql.sql.TypedNames;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** A table and its database. */
@Internal
public final class TableName implements Serializable {
    private static final long serialVersionUID = 1L;

    private final String database;
    private final String table;

    public TableName(String database, String table) {
        this.database = database;
        this.table = table;
    }

    /** Reads {@code table} or {@code database.table}, each part quoted or not, as the value of {@code option}. */
    public static TableName parse(String option, String typed, Optional<String> defaultDatabase) {
        List<String> parts = TypedNames.parts(typed);
        if (parts.size() > 2 || parts.contains("")) {
            throw new IllegalArgumentException(String.format(
                    "'%s' = '%s' is not a table name. Write table or database.table, with backticks around a name that holds a dot.",
                    option, typed));
        }
        if (parts.size() == 2) {
            return new TableName(parts.get(0), parts.get(1));
        }
        String database = defaultDatabase.orElseThrow(() -> new IllegalArgumentException(String.format(
                "No database is named for the table %s. End 'url' with /database, or write '%s' as database.table.",
                typed, option)));
        return new TableName(database, parts.get(0));
    }

    public String database() {
        return database;
    }

    public String table() {
        return table;
    }

    /** As it stands in a statement. */
    public String quoted() {
        return Sql.name(database) + "." + Sql.name(table);
    }

    /** Selects this table's rows in a view of {@code information_schema}. */
    String informationSchemaFilter() {
        return "table_schema = " + Sql.string(database) + " AND table_name = " + Sql.string(table);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TableName && quoted().equals(((TableName) other).quoted());
    }

    @Override
    public int hashCode() {
        return Objects.hash(database, table);
    }

    @Override
    public String toString() {
        return database + "." + table;
    }
}
