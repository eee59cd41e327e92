package io.github.mysqlexactlyonce.mysql.schema;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.ErrorClass;
import io.github.mysqlexactlyonce.mysql.MySqlException;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads a table's definition from MySQL. */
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
            if (e.code() == 1146 || e.code() == 1049) {
                return Optional.empty();
            }
            // The right to read a view, or some columns, does not cover SHOW CREATE TABLE.
            if (e.isDenied()) {
                return Optional.of(describe(session, name, "").orElseThrow(() -> e));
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
            throw !e.isDenied()
                    ? e
                    : new MySqlException(
                            ErrorClass.FATAL,
                            String.format(
                                    "The account has no rights on %s, or there is no such table: %s. Check 'table-name', or GRANT SELECT, and for writing INSERT, UPDATE, DELETE, ON %s.",
                                    name, e.getMessage(), name.quoted()));
        }
        List<String> alike = session.query(
                "SELECT CONCAT(table_schema, '.', table_name) FROM information_schema.tables WHERE LOWER(table_schema) = LOWER("
                        + Sql.string(name.database()) + ") AND LOWER(table_name) = LOWER(" + Sql.string(name.table())
                        + ")",
                row -> row.getString(1));
        String remedy = alike.isEmpty()
                ? "Create it, or correct 'table-name'."
                : "Letter case matters on this server: did you mean " + String.join(" or ", alike) + "?";
        throw new MySqlException(ErrorClass.FATAL, "The table " + name + " does not exist in MySQL. " + remedy);
    }

    /** One quick query, whose result equals {@link TableDefinition#ddl()} while nothing has changed. */
    public static String ddl(Session session, TableName name) throws MySqlException {
        String ddl = session.queryOne("SHOW CREATE TABLE " + name.quoted(), row -> row.getString(2));
        return COUNTER.matcher(ddl).replaceFirst("$1");
    }

    private static Optional<TableDefinition> describe(Session session, TableName name, String ddl)
            throws MySqlException {
        String where = " WHERE " + name.informationSchemaFilter();
        List<Column> columns = session.query(
                "SELECT " + Column.FIELDS + " FROM information_schema.columns" + where + " ORDER BY ordinal_position",
                Column::new);
        List<UniqueKey> keys = uniqueKeys(session, where);
        Map<String, String> selfReferences = new LinkedHashMap<>();
        if (ddl.contains("FOREIGN KEY")) {
            session.query(
                            "SELECT column_name, referenced_column_name FROM information_schema.key_column_usage"
                                    + where
                                    + " AND referenced_table_schema = table_schema AND referenced_table_name = table_name",
                            row -> Map.entry(row.getString(1), row.getString(2)))
                    .forEach(reference -> selfReferences.put(reference.getKey(), reference.getValue()));
        }
        return session
                .query(
                        "SELECT engine, table_comment FROM information_schema.tables" + where,
                        row -> new TableDefinition(
                                name,
                                ddl,
                                row.getString(1),
                                Objects.toString(row.getString(2), ""),
                                columns,
                                keys,
                                selfReferences))
                .stream()
                .findFirst();
    }

    private static List<UniqueKey> uniqueKeys(Session session, String where) throws MySqlException {
        Map<String, List<KeyPart>> parts = session
                .query(
                        "SELECT index_name, column_name, expression, sub_part, is_visible FROM information_schema.statistics"
                                + where
                                + " AND non_unique = 0 ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index",
                        KeyPart::new)
                .stream()
                .collect(Collectors.groupingBy(part -> part.index, LinkedHashMap::new, toList()));
        List<UniqueKey> keys = new ArrayList<>();
        parts.forEach((index, its) -> keys.add(new UniqueKey(
                index,
                its.stream()
                        .filter(part -> part.isColumn)
                        .map(part -> part.text)
                        .collect(toList()),
                its.stream()
                        .filter(part -> !part.isColumn)
                        .map(part -> part.text)
                        .collect(toList()),
                its.stream().anyMatch(part -> part.isPrefix),
                its.get(0).visible)));
        return keys;
    }

    private static final class KeyPart {
        final String index;
        final boolean isColumn;
        final String text;
        final boolean isPrefix;
        final boolean visible;

        KeyPart(ResultSet row) throws SQLException {
            index = row.getString(1);
            isColumn = row.getString(2) != null;
            text = row.getString(isColumn ? 2 : 3);
            isPrefix = row.getString(4) != null;
            visible = "YES".equals(row.getString(5));
        }
    }
}
