package io.github.mysqlexactlyonce.types;

import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import io.github.mysqlexactlyonce.mysql.sql.TimestampSql;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Dates and times as text without quotes. No JVM or driver time zone takes part. */
final class TimeEncoders {
    private static final int NANO_DIGITS = 9;
    private static final int LAST_YEAR = 9999;

    private static final Pattern DATE_NUMBER = Pattern.compile("(\\d{4})(\\d\\d)(\\d\\d)(?:(\\d\\d)(\\d\\d)(\\d\\d))?");

    private TimeEncoders() {}

    /** Spells out 20240501, 20240501120000 or MySQL's zero date 0. Empty for any other number. */
    static Optional<String> dateOfNumber(String digits) {
        Matcher date = DATE_NUMBER.matcher(digits.equals("0") ? "00000000" : digits);
        return date.matches()
                ? Optional.of(date.replaceFirst(date.group(4) == null ? "$1-$2-$3" : "$1-$2-$3 $4:$5:$6"))
                : Optional.empty();
    }

    /** An instant is written with its offset if the column {@code holdsInstants}, else as the clock in {@code zone}. */
    static FieldEncoder of(LogicalType type, int index, boolean holdsInstants, ZoneId zone) {
        if (type.is(LogicalTypeRoot.DATE)) {
            return (row, out) -> date(LocalDate.ofEpochDay(row.getInt(index)), out);
        }
        int precision = LogicalTypeChecks.getPrecision(type);
        if (type.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE)) {
            // A TIME that a CDC source took from MySQL may be negative, or longer than a day.
            return (row, out) -> time(
                    Math.abs(row.getInt(index) * 1_000_000L), precision, out.append(row.getInt(index) < 0 ? "-" : ""));
        }
        boolean isInstant = type.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
        return (row, out) -> {
            TimestampData value = row.getTimestamp(index, precision);
            LocalDateTime clock = isInstant && !holdsInstants
                    ? LocalDateTime.ofInstant(value.toInstant(), zone)
                    : value.toLocalDateTime();
            time(
                    clock.toLocalTime().toNanoOfDay(),
                    precision,
                    date(clock.toLocalDate(), out).append(' '));
            if (isInstant && holdsInstants) {
                out.append(TimestampSql.UTC);
            }
        };
    }

    private static void time(long nanos, int precision, ByteBuilder out) {
        long seconds = nanos / 1_000_000_000;
        out.appendDigits(seconds / 3600, 2)
                .append(':')
                .appendDigits(seconds / 60 % 60, 2)
                .append(':')
                .appendDigits(seconds % 60, 2);
        // Flink does not hold values to their type's precision.
        int digits = precision;
        while (nanos % ByteBuilder.powerOfTen(NANO_DIGITS - digits) != 0) {
            digits++;
        }
        if (digits > 0) {
            out.append('.').appendDigits(nanos % 1_000_000_000 / ByteBuilder.powerOfTen(NANO_DIGITS - digits), digits);
        }
    }

    private static ByteBuilder date(LocalDate date, ByteBuilder out) {
        // MySQL refuses any other year, and the message should show it as Java does.
        return date.getYear() < 0 || date.getYear() > LAST_YEAR
                ? out.append(date.toString())
                : out.appendDigits(date.getYear(), 4)
                        .append('-')
                        .appendDigits(date.getMonthValue(), 2)
                        .append('-')
                        .appendDigits(date.getDayOfMonth(), 2);
    }
}
