package io.github.mysqlexactlyonce.types;

import io.github.mysqlexactlyonce.mysql.ByteBuilder;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Dates and times as text without quotes. No JVM or driver time zone takes part. */
final class TimeEncoders {
    private static final int NANO_DIGITS = 9;

    private TimeEncoders() {}

    /** An instant is written with its offset if the column {@code holdsInstants}, else as the clock in {@code zone}. */
    static FieldEncoder of(LogicalType type, int index, boolean holdsInstants, ZoneId zone) {
        if (type.is(LogicalTypeRoot.DATE)) {
            return (row, out) ->
                    out.append(LocalDate.ofEpochDay(row.getInt(index)).toString());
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
                    out.append(clock.toLocalDate().toString()).append(' '));
            if (isInstant && holdsInstants) {
                out.append("+00:00");
            }
        };
    }

    private static void time(long nanos, int precision, ByteBuilder out) {
        long seconds = nanos / 1_000_000_000;
        padded(seconds / 3600, 2, out);
        padded(seconds / 60 % 60, 2, out.append(':'));
        padded(seconds % 60, 2, out.append(':'));
        // Flink does not hold values to their type's precision.
        int digits = precision;
        while (nanos % NumberText.powerOfTen(NANO_DIGITS - digits) != 0) {
            digits++;
        }
        if (digits > 0) {
            padded(nanos % 1_000_000_000 / NumberText.powerOfTen(NANO_DIGITS - digits), digits, out.append('.'));
        }
    }

    private static void padded(long value, int width, ByteBuilder out) {
        String digits = Long.toString(value);
        out.append("0".repeat(Math.max(0, width - digits.length()))).append(digits);
    }
}
