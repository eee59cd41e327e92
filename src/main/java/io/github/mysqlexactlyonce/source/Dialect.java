package io.github.mysqlexactlyonce.source;

import io.github.mysqlexactlyonce.mysql.MySqlException;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.Sql;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import java.time.ZoneId;
import java.util.Set;

/**
 * How statements on one table treat time. On a base table they run in UTC, where each TIMESTAMP has a literal of its
 * own, also in a repeated daylight-saving hour. A view keeps the session's zone, on which its definition may depend.
 */
final class Dialect {
    private static final Set<String> UTC = Set.of("+00:00", "UTC", "Etc/UTC");

    private final boolean isView;
    private final String sessionZone;
    private final boolean sessionIsUtc;
    private final ZoneId flinkZone;
    private final boolean zeroDateIsNull;

    Dialect(Session session, TableDefinition table, ZoneId flinkZone, boolean zeroDateIsNull) throws MySqlException {
        String[] zones = session.queryOne(
                "SELECT @@time_zone, IF(@@time_zone = 'SYSTEM', @@system_time_zone, @@time_zone)",
                row -> new String[] {row.getString(1), row.getString(2)});
        this.isView = table.engine().isEmpty();
        this.sessionZone = zones[0];
        this.sessionIsUtc = UTC.contains(zones[1]);
        this.flinkZone = flinkZone;
        this.zeroDateIsNull = zeroDateIsNull;
    }

    /** Follows SELECT or DELETE. It also lets a statement name a zero date, and sort long keys and wide rows. */
    String hints() {
        return "/*+ " + (isView || sessionIsUtc ? "" : "SET_VAR(time_zone = '+00:00') ")
                + "SET_VAR(sql_mode = 'ALLOW_INVALID_DATES') SET_VAR(max_sort_length = 65536)"
                + " SET_VAR(sort_buffer_size = 33554432) */ " + Sql.TAG;
    }

    /** What a TIMESTAMP column shows in the session's zone. */
    String inSessionZone(String column) {
        // CONVERT_TZ would turn a zero date into NULL.
        return isView || sessionIsUtc
                ? column
                : "IFNULL(CONVERT_TZ(" + column + ", '+00:00', " + Sql.string(sessionZone) + "), " + column + ")";
    }

    /** What a TIMESTAMP column shows in UTC. Through a view, MySQL gives the first instant of a repeated hour for both. */
    String inUtc(String column) {
        return isView && !sessionIsUtc
                ? "IF(" + column + " = 0, " + column + ", TIMESTAMP '1970-01-01 00:00:00' + INTERVAL UNIX_TIMESTAMP("
                        + column + ") SECOND)"
                : column;
    }

    ZoneId flinkZone() {
        return flinkZone;
    }

    boolean zeroDateIsNull() {
        return zeroDateIsNull;
    }
}
