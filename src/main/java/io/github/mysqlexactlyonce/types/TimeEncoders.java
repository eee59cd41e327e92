package io.github.mysqlexactlyonce.types;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.github.mysqlexactlyonce.change.ByteBuilder;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.stream.LongStream;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Dates and times as text without quotes. No JVM or driver time zone takes part. */
final class TimeEncoders {
    private static final long MILLIS_PER_DAY = 86_400_000;
    private static final long MILLIS_PER_100_HOURS = 360_000_000;
    private static final byte[] UTC = "+00:00".getBytes(US_ASCII);
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(19).toArray();

    private TimeEncoders() {}

    /** An instant is written with its offset if the column {@code holdsInstants}, else as the clock in {@code zone}. */
    static FieldEncoder of(LogicalType type, int index, boolean holdsInstants, ZoneId zone) {
        if (type.is(LogicalTypeRoot.DATE)) {
            return (row, out) -> date(row.getInt(index), out);
        }
        int precision = LogicalTypeChecks.getPrecision(type);
        if (type.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE)) {
            return (row, out) -> duration(row.getInt(index), precision, out);
        }
        boolean isInstant = type.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
        return (row, out) -> {
            TimestampData value = row.getTimestamp(index, precision);
            long millis = value.getMillisecond();
            if (isInstant && !holdsInstants) {
                millis += 1000L * zone.getRules().getOffset(value.toInstant()).getTotalSeconds();
            }
            date(Math.floorDiv(millis, MILLIS_PER_DAY), out);
            time((int) Math.floorMod(millis, MILLIS_PER_DAY), value.getNanoOfMillisecond(), precision, out.append(' '));
            if (isInstant && holdsInstants) {
                out.append(UTC);
            }
        };
    }

    static long powerOfTen(int exponent) {
        return POWERS_OF_TEN[exponent];
    }

    private static void date(long epochDay, ByteBuilder out) {
        LocalDate date = LocalDate.ofEpochDay(epochDay);
        if (date.getYear() < 0 || date.getYear() > 9999) {
            // With its sign, so that MySQL refuses it.
            out.append(date.toString());
            return;
        }
        out.appendDigits(date.getYear() / 100, 2)
                .appendPairs(date.getYear() % 100, date.getMonthValue(), date.getDayOfMonth(), '-');
    }

    /** A TIME that a CDC source took from MySQL may be negative, or longer than a day. */
    private static void duration(long millis, int precision, ByteBuilder out) {
        if (millis < 0) {
            out.append('-');
        }
        long magnitude = Math.abs(millis);
        if (magnitude >= MILLIS_PER_100_HOURS) {
            out.appendNumber(magnitude / MILLIS_PER_100_HOURS);
        }
        time((int) (magnitude % MILLIS_PER_100_HOURS), 0, precision, out);
    }

    private static void time(int millisOfDay, int nanosOfMilli, int precision, ByteBuilder out) {
        int seconds = millisOfDay / 1000;
        out.appendPairs(seconds / 3600, seconds / 60 % 60, seconds % 60, ':');
        int nanos = millisOfDay % 1000 * 1_000_000 + nanosOfMilli;
        // Flink does not hold values to their type's precision.
        int digits = precision;
        while (nanos % (int) POWERS_OF_TEN[9 - digits] != 0) {
            digits++;
        }
        if (digits > 0) {
            out.append('.').appendDigits(nanos / (int) POWERS_OF_TEN[9 - digits], digits);
        }
    }
}
