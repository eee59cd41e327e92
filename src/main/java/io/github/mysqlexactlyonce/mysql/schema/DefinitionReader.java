package io.github.mysqlexactlyonce.mysql.schema;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.ErrorCode;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;

/** Reads a table's definition from MySQL. */
@Internal
public final class DefinitionReader {
    private static final Pattern COUNTER = Pattern.compile("(?m)^(\\) .*?) AUTO_INCREMENT=\\d+");

    private DefinitionReader() {}

    /** Empty if there is no such table. Call it outside a transaction, whose snapshot could be stale. */
    public static Optional<TableDefinition> read(Session session, TableName name) throws MySqlException {
        try {
            String ddl = ddl(session, name);
            Optional<TableDefinition> definition = describe(session, name, ddl);
            if (!ddl.equals(ddl(session, name))) {
                throw new MySqlException(
                        ErrorClass.SCHEMA_CHANGED, "The table " + name + " changed while it was read.");
            }
            return definition;
        } catch (MySqlException e) {
            if (e.is(ErrorCode.MISSING_TABLE)) {
                return Optional.empty();
            }
            // The right to read a view, or some columns, does not cover SHOW CREATE TABLE.
            if (e.is(ErrorCode.DENIED)) {
                // MySQL 5.7 may list a table of which the account can use no column.
                return Optional.of(describe(session, name, "")
                        .filter(table -> !table.columns().isEmpty())
                        .orElseThrow(() -> e));
            }
            throw e;
        }
    }

    /** Like {@link #read}, but a missing table is an error that says what to do. */
    public static TableDefinition require(Session session, TableName name) throws MySqlException {
        try {
            Optional<TableDefinition> definition = read(session, name);
            if (definition.isPresent()) {
                return definition.get();
            }
        } catch (MySqlException e) {
            throw e.ifDenied(
                    "The account has no rights on " + name + ", or there is no such table",
                    () -> "Check 'table-name', or GRANT SELECT, and for writing INSERT, UPDATE, DELETE, ON "
                            + name.quoted() + "." + ifNameHoldsADot(session, name));
        }
        List<String> alike = session.query(
                "SELECT CONCAT(table_schema, '.', table_name) FROM information_schema.tables WHERE LOWER(table_schema) = LOWER("
                        + Sql.string(name.database()) + ") AND LOWER(table_name) = LOWER(" + Sql.string(name.table())
                        + ")",
                row -> row.getString(1));
        String remedy = alike.isEmpty()
                ? "Create it, or correct 'table-name'."
                : "Letter case matters on this server: did you mean " + String.join(" or ", alike) + "?";
        throw new MySqlException(
                ErrorClass.FATAL,
                "The table " + name + " does not exist in MySQL. " + remedy + ifNameHoldsADot(session, name));
    }

    /** flink-connector-jdbc takes all of 'table-name' for the table's name. */
    private static String ifNameHoldsADot(Session session, TableName name) throws MySqlException {
        return session
                .query(
                        "SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = "
                                + Sql.string(name.toString()),
                        row -> " For the table whose own name holds the dot, write the name in backticks: "
                                + Sql.name(row.getString(1)) + ".")
                .stream()
                .findFirst()
                .orElse("");
    }

    /** One quick query, whose result equals {@link TableDefinition#ddl()} while nothing has changed. */
    public static String ddl(Session session, TableName name) throws MySqlException {
        String ddl = session.queryOne("SHOW CREATE TABLE " + name.quoted(), row -> row.getString(2));
        return COUNTER.matcher(ddl).replaceFirst("$1");
    }

    /** {@link TableDefinition#incomingKeys()} as they are now. */
    public static List<ForeignKey> incomingKeys(Session session, TableName name) throws MySqlException {
        return foreignKeys(session, "unique_constraint_schema", "referenced_table_name", name);
    }

    /** Whether the account has a right on a whole database, so that no foreign key in it is hidden. */
    public static boolean seesAllTables(Session session, String database) throws MySqlException {
        try {
            // MySQL admits that a table is missing only to an account that could use it. Unlike a list of grants, this
            // covers roles.
            ddl(session, new TableName(database, "mysql-exactly-once: no such table"));
            return true;
        } catch (MySqlException e) {
            if (!e.is(ErrorCode.MISSING_TABLE, ErrorCode.DENIED)) {
                throw e;
            }
            return e.is(ErrorCode.MISSING_TABLE);
        }
    }

    private static Optional<TableDefinition> describe(Session session, TableName name, String ddl)
            throws MySqlException {
        String where = " WHERE " + name.informationSchemaFilter();
        List<Column> columns = session.query(
                "SELECT " + Column.fields(session.dialect()) + " FROM information_schema.columns" + where
                        + " ORDER BY ordinal_position",
                row -> new Column(row, session.dialect(), ddl));
        List<Index> indexes = indexes(session, where);
        List<ForeignKey> outgoing = ddl.isEmpty() || ddl.contains("FOREIGN KEY")
                ? foreignKeys(session, "constraint_schema", "table_name", name)
                : List.of();
        List<ForeignKey> incoming = incomingKeys(session, name);
        Triggers triggers = Triggers.read(session, name);
        return session
                .query(
                        "SELECT engine, table_comment FROM information_schema.tables" + where,
                        row -> new TableDefinition(
                                name,
                                ddl,
                                row.getString(1),
                                Objects.toString(row.getString(2), ""),
                                columns,
                                indexes,
                                outgoing,
                                incoming,
                                triggers))
                .stream()
                .findFirst();
    }

    private static List<Index> indexes(Session session, String where) throws MySqlException {
        return session
                .query(
                        "SELECT " + Index.fields(session.dialect()) + " FROM information_schema.statistics" + where
                                + " ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index",
                        Index.Part::new)
                .stream()
                .collect(Collectors.groupingBy(part -> part.index, LinkedHashMap::new, toList()))
                .values()
                .stream()
                .map(parts -> parts.get(0).unique ? new UniqueKey(parts) : new Index(parts))
                .collect(toList());
    }

    /** The columns are asked for by child: a search by parent would go through every key of every table. */
    private static List<ForeignKey> foreignKeys(
            Session session, String databaseField, String tableField, TableName name) throws MySqlException {
        List<ForeignKey> keys = session.query(
                String.format(
                        "SELECT %s FROM information_schema.referential_constraints WHERE %s = %s AND %s = %s ORDER BY 2, 3, 1",
                        ForeignKey.FIELDS,
                        databaseField,
                        Sql.string(name.database()),
                        tableField,
                        Sql.string(name.table())),
                ForeignKey::new);
        for (ForeignKey key : keys) {
            session.query(
                            "SELECT column_name, referenced_column_name FROM information_schema.key_column_usage WHERE "
                                    + key.child().informationSchemaFilter() + " AND constraint_name = "
                                    + Sql.string(key.name())
                                    + " AND referenced_column_name IS NOT NULL ORDER BY ordinal_position",
                            row -> Map.entry(row.getString(1), row.getString(2)))
                    .forEach(pair -> key.addColumn(pair.getKey(), pair.getValue()));
        }
        // One may have been dropped in between.
        keys.removeIf(key -> key.childColumns().isEmpty());
        return keys;
    }
}
