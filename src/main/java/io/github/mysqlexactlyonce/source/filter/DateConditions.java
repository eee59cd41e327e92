package io.github.mysqlexactlyonce.source.filter;

import static io.github.mysqlexactlyonce.source.filter.Conditions.TRUE;
import static io.github.mysqlexactlyonce.source.filter.Conditions.all;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.mysql.sql.TimestampSql;
import io.github.mysqlexactlyonce.types.TimeText;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import org.apache.flink.annotation.Internal;

/**
 * Exact comparisons of a date or time column, in a session of any time zone and SQL mode.
 *
 * <p>In a repeated daylight-saving hour two instants share a wall clock. MySQL compares a TIMESTAMP by its wall clock
 * but searches an index by its instant, so a comparison of the bare column only narrows the search.
 */
@Internal
public final class DateConditions {
    private static final long DAY = 86_400;
    private static final long LAST_TIMESTAMP = Integer.MAX_VALUE;
    private static final int MICRO_DIGITS = 6;
    static final DateTimeFormatter TEXT = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS");

    private DateConditions() {}

    /** Compares a TIMESTAMP column with seconds since 1970. Its zero date counts as 0. */
    public static String instant(Column column, Operator operator, BigDecimal seconds) {
        String name = column.quotedName();
        String literal = seconds.toPlainString();
        return all(
                indexRange(name, operator, literal, seconds.longValue()),
                operator.apply(TimestampSql.seconds(name), literal));
    }

    public static String instant(Column column, Operator operator, Instant value) {
        BigDecimal fraction = BigDecimal.valueOf(value.getNano() / 1000, MICRO_DIGITS);
        return instant(column, operator, fraction.add(BigDecimal.valueOf(value.getEpochSecond())));
    }

    /** Compares what a TIMESTAMP column shows in the session's zone. */
    static String wallClock(Column column, Operator operator, LocalDateTime value) {
        String name = column.quotedName();
        String text = TEXT.format(value);
        return all(
                indexRange(name, operator, TimestampSql.seconds(Sql.string(text)), value.toEpochSecond(ZoneOffset.UTC)),
                asNumber(name, operator, text));
    }

    /** Compares a DATE or DATETIME column with what it may hold, even a day for which the SQL mode has no literal. */
    public static String stored(Column column, Operator operator, String text) {
        String name = column.quotedName();
        if (TimeText.isZeroDate(text.getBytes(US_ASCII))) {
            return operator.apply(name, "0");
        }
        try {
            LocalDate.parse(text.split(" ", -1)[0]);
            return operator.apply(name, Sql.string(text));
        } catch (DateTimeParseException noSuchDay) {
            return asNumber(name, operator, text);
        }
    }

    /** As a number such as 20240501120000.5, a time is neither validated nor moved to another zone. */
    private static String asNumber(String name, Operator operator, String text) {
        return operator.apply(name + " + 0", text.replaceAll("[-: ]", ""));
    }

    /** {@code about} is within a day of {@code seconds}. Near the ends of TIMESTAMP's range the bounds are looser. */
    private static String indexRange(String name, Operator operator, String seconds, long about) {
        boolean isEarly = about < 4 * DAY;
        boolean isLate = about > LAST_TIMESTAMP - 4 * DAY;
        String from = isLate ? Long.toString(LAST_TIMESTAMP - 5 * DAY) : seconds;
        String to = isEarly ? Long.toString(5 * DAY) : seconds;
        return all(
                operator.boundsBelow() && !isEarly ? name + " >= " + TimestampSql.notAfter(from) : TRUE,
                operator.boundsAbove() && !isLate ? name + " <= " + TimestampSql.notBefore(to) : TRUE);
    }
}
