package io.github.mysqlexactlyonce.mysql.sql;

import org.apache.flink.annotation.Internal;

/** Expressions that get at the instant of a TIMESTAMP without changing the session's time zone. */
@Internal
public final class TimestampSql {
    /** What {@link #secondsThroughView} gives where the instant is not known. */
    public static final String AMBIGUOUS = "-1";

    /** Ends the literal of an instant. */
    public static final String UTC = "+00:00";

    private TimestampSql() {}

    /** The session's wall clock for the quoted text of one in UTC. */
    public static String wallClockOfUtc(String literal) {
        return "CONVERT_TZ(" + literal + ",'+00:00',@@time_zone)";
    }

    /** Seconds since 1970, or 0 for the zero date. For a column of a base table this is the stored value itself. */
    public static String seconds(String timestamp) {
        return "UNIX_TIMESTAMP(" + timestamp + ")";
    }

    /** Like {@link #seconds}, but a wall clock beyond the range of TIMESTAMP is taken for UTC, not for 0. */
    public static String secondsUnbounded(String time) {
        return "IF(" + seconds(time) + " > 0, " + seconds(time) + ", " + secondsInUtc(time) + ")";
    }

    /** Seconds since 1970 of a wall clock in UTC. */
    public static String secondsInUtc(String time) {
        return "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', " + time + ") * 0.000001";
    }

    /** Seconds since 1970 of text that ends with an offset, or else is a wall clock in the session's zone. */
    public static String secondsOfText(String text) {
        return String.format("IF(%s, %s, %s)", hasOffset(text), secondsInUtc(inZone(text, "'+00:00'")), seconds(text));
    }

    /** The session's wall clock for such text. */
    public static String wallClockOfText(String text) {
        return String.format("IF(%s, %s, %s)", hasOffset(text), inZone(text, "@@time_zone"), text);
    }

    /** Whether the wall clock of such text, cut or rounded to these digits, stands for another instant or for none. */
    public static String isMovedByWallClock(String text, int digits) {
        String stored = seconds("CAST(" + inZone(text, "@@time_zone") + " AS DATETIME(" + digits + "))");
        return "IFNULL(ABS(" + stored + " - " + secondsOfText(text) + ") >= 1, TRUE)";
    }

    /** A TIMESTAMP column's value, or an error where its wall clock would not store the same instant again. */
    public static String failingIfLost(String timestamp) {
        String again = seconds("CAST(" + timestamp + " AS DATETIME(6))");
        return String.format(
                "IF(IF(%1$s <> %2$s, %3$s, 1), %4$s, %4$s)", seconds(timestamp), again, Sql.FAIL, timestamp);
    }

    /** A TIMESTAMP column's value as text that stores the same instant again, which its wall clock may not. */
    public static String withOffset(String timestamp) {
        return String.format(
                "IF(%1$s > 0, CONCAT(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL %1$s SECOND, '+00:00'), %2$s)",
                seconds(timestamp), timestamp);
    }

    /** A view passes on only the wall clock, which in a repeated daylight-saving hour stands for two instants. */
    public static String secondsThroughView(String column) {
        String seconds = seconds(column);
        String shift = shift(seconds);
        return String.format(
                "IF(%2$s > 0 AND %3$s IN (FROM_UNIXTIME(%1$s - %2$s), FROM_UNIXTIME(%1$s + %2$s)), %4$s, %1$s)",
                seconds, shift, column, AMBIGUOUS);
    }

    /**
     * The wall clock of an instant. Near a change of the zone's offset it is an earlier one, which lies before both the
     * instant and any other with its wall clock, however MySQL reads it.
     */
    public static String notAfter(String seconds) {
        return "FROM_UNIXTIME(" + seconds + " - 2 * " + shift(seconds) + ")";
    }

    /** The mirror image of {@link #notAfter}. */
    public static String notBefore(String seconds) {
        return "FROM_UNIXTIME(" + seconds + " + 2 * " + shift(seconds) + ")";
    }

    /** Narrows an index search to about an instant. At the ends of TIMESTAMP's range it holds for every row. */
    public static String isNear(String timestamp, String seconds) {
        return String.format(
                "(%s NOT BETWEEN 400000 AND 2147000000 OR %s BETWEEN %s AND %s)",
                seconds, timestamp, notAfter(seconds), notBefore(seconds));
    }

    /** Whether text with an offset names the one of two instants that its wall clock does not lead back to. */
    public static String isLostAsWallClock(String text) {
        return seconds("CAST(" + text + " AS DATETIME(6))") + " <> " + secondsOfText(text);
    }

    private static String hasOffset(String text) {
        return String.format("%1$s LIKE '%%+__:__' OR %1$s LIKE '%%:%%-__:__'", text);
    }

    private static String inZone(String textWithOffset, String zone) {
        return String.format(
                "CONVERT_TZ(LEFT(%1$s, CHAR_LENGTH(%1$s) - 6), RIGHT(%1$s, 6), %2$s)", textWithOffset, zone);
    }

    /** By how many seconds the zone's offset changes within a day of an instant. */
    private static String shift(String seconds) {
        return String.format(
                "ABS(TIMESTAMPDIFF(SECOND, FROM_UNIXTIME(%1$s - 86400), FROM_UNIXTIME(%1$s + 86400)) - 172800)",
                seconds);
    }
}
