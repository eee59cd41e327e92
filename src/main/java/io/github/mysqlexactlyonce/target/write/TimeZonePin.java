package io.github.mysqlexactlyonce.target.write;

import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.MySqlException;
import io.github.mysqlexactlyonce.mysql.Session;

/**
 * MySQL compares and copies a TIMESTAMP as the clock in the session's zone, which confuses the two instants of a
 * repeated daylight-saving hour. A fixed offset has no such hour. It is the zone's offset of the moment, so that
 * DEFAULT CURRENT_TIMESTAMP in a DATETIME column stays right.
 */
public final class TimeZonePin {
    /** The session's zone before it was pinned. */
    private static final String ZONE = "@mysql_exactly_once_zone";

    private static final String OFFSET =
            "TIME_FORMAT(TIMEDIFF(CONVERT_TZ(UTC_TIMESTAMP(), '+00:00', " + ZONE + "), UTC_TIMESTAMP()), '%H:%i')";

    /** Around a clock reading that is meant in the session's own zone. */
    static final String BEFORE_CLOCK = "CONVERT_TZ(";

    static final String AFTER_CLOCK = "," + ZONE + ",@@time_zone)";

    private volatile boolean hasPinned;

    static boolean isNeeded(RowLayout layout) {
        return layout.has(RowLayout.FieldType.INSTANT);
    }

    /** Call it in each transaction, since the offset changes twice a year. */
    public void prepare(Session session, RowLayout layout) throws MySqlException {
        if (isNeeded(layout)) {
            hasPinned = true;
            session.execute("SET " + ZONE + " = IFNULL(" + ZONE + ", @@time_zone)");
            session.execute("SET time_zone = REPLACE(CONCAT('+', " + OFFSET + "), '+-', '-')");
        } else if (hasPinned) {
            session.execute("SET time_zone = IFNULL(" + ZONE + ", @@time_zone)");
        }
    }
}
