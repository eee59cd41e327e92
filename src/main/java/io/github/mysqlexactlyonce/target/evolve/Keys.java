package io.github.mysqlexactlyonce.target.evolve;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.MySqlException;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.Sql;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.types.MySqlTypes;
import io.github.mysqlexactlyonce.types.Widening;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;

/** The limits that a table's indexes and foreign keys put on widening its columns. */
final class Keys {
    private final TableDefinition table;
    private final Collection<List<Part>> indexes;
    private final List<String> inForeignKeys;

    Keys(Session session, TableDefinition table) throws MySqlException {
        TableName name = table.name();
        this.table = table;
        this.indexes = session
                .query(
                        "SELECT index_name, column_name, sub_part FROM information_schema.statistics WHERE "
                                + name.informationSchemaFilter() + " AND index_type = 'BTREE'",
                        Part::new)
                .stream()
                .collect(groupingBy(part -> part.index))
                .values();
        this.inForeignKeys = session.query(
                "SELECT column_name FROM information_schema.key_column_usage WHERE " + name.informationSchemaFilter()
                        + " AND referenced_table_name IS NOT NULL UNION ALL SELECT referenced_column_name FROM"
                        + " information_schema.key_column_usage WHERE referenced_table_schema = "
                        + Sql.string(name.database()) + " AND referenced_table_name = " + Sql.string(name.table()),
                row -> Sql.fold(row.getString(1)));
    }

    /** MySQL changes the type of neither end of a foreign key alone. */
    boolean isInForeignKey(Column column) {
        return inForeignKeys.contains(Sql.fold(column.name()));
    }

    /** The most characters that all of a column's indexes can take, once other columns have their new lengths. */
    OptionalLong longest(Column column, Map<String, Long> newLengths) {
        return indexes.stream()
                .filter(parts -> parts.stream().anyMatch(part -> part.isWhole(column)))
                .map(parts ->
                        parts.stream().filter(part -> !part.isWhole(column)).collect(toList()))
                .mapToLong(others -> others.stream()
                        .mapToLong(part -> bytes(part, newLengths))
                        .sum())
                .map(taken -> (MySqlTypes.INDEX_BYTES - taken) / Widening.bytesPerCharacter(column))
                .min();
    }

    private long bytes(Part part, Map<String, Long> newLengths) {
        return table.column(part.column)
                .filter(column -> column.length() > 0)
                .map(column -> Widening.bytesPerCharacter(column)
                        * (part.prefix > 0 ? part.prefix : newLengths.getOrDefault(column.name(), column.length())))
                .orElse((long) MySqlTypes.MOST_FIXED_BYTES);
    }

    private static final class Part {
        final String index;

        /** Empty for an expression. */
        final String column;

        final long prefix;

        Part(ResultSet row) throws SQLException {
            index = row.getString(1);
            column = Objects.toString(row.getString(2), "");
            prefix = row.getLong(3);
        }

        boolean isWhole(Column of) {
            return prefix == 0 && column.equalsIgnoreCase(of.name());
        }
    }
}
