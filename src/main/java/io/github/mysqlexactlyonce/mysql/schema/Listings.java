package io.github.mysqlexactlyonce.mysql.schema;

import static java.util.stream.Collectors.joining;

import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** The names that the account can see, in order. */
@Internal
public final class Listings {
    private Listings() {}

    /** Without MySQL's own. */
    public static List<String> databases(Session session) throws MySqlException {
        return names(
                session,
                "schema_name",
                "schemata",
                "schema_name NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')");
    }

    public static boolean hasDatabase(Session session, String database) throws MySqlException {
        return !names(session, "schema_name", "schemata", "schema_name = " + Sql.string(database))
                .isEmpty();
    }

    public static List<String> tables(Session session, String database, boolean onlyViews) throws MySqlException {
        return names(
                session,
                "table_name",
                "tables",
                (onlyViews ? "table_type LIKE '%VIEW' AND " : "") + "table_schema = " + Sql.string(database));
    }

    /** The tables and views that have all these columns. */
    public static List<String> tablesWith(Session session, String database, List<String> columns)
            throws MySqlException {
        return names(
                session,
                "table_name",
                "columns",
                "table_schema = " + Sql.string(database) + " AND column_name IN ("
                        + columns.stream().map(Sql::string).collect(joining(", "))
                        + ") GROUP BY table_name HAVING COUNT(*) = " + columns.size());
    }

    public static boolean hasTable(Session session, TableName table) throws MySqlException {
        return !names(session, "table_name", "tables", table.informationSchemaFilter())
                .isEmpty();
    }

    public static List<String> triggers(Session session, TableName table) throws MySqlException {
        return names(
                session,
                "trigger_name",
                "triggers",
                "event_object_schema = " + Sql.string(table.database()) + " AND event_object_table = "
                        + Sql.string(table.table()));
    }

    private static List<String> names(Session session, String column, String view, String condition)
            throws MySqlException {
        return session.query(
                "SELECT " + column + " FROM information_schema." + view + " WHERE " + condition + " ORDER BY 1",
                row -> row.getString(1));
    }
}
