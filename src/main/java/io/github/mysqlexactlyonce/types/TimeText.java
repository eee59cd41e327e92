package io.github.mysqlexactlyonce.types;

import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.TimestampData;

/** Reads {@code 2024-05-01 12:00:00.123456} and its parts, also in their ISO-8601 spelling. */
@Internal
public final class TimeText {
    private static final int DATE_LENGTH = 10;
    private static final int NANO_DIGITS = 9;
    private static final long NANOS_PER_MILLI = 1_000_000;
    private static final long MILLIS_PER_DAY = 86_400_000;

    private static final String ZERO_DATE_REMEDY =
            " (zeroDateTimeBehavior=CONVERT_TO_NULL in 'url' reads it as NULL, and ROUND as 0001-01-01)";

    private TimeText() {}

    static int toDate(byte[] text) {
        int day = epochDay(text);
        if (nanoOfDayAfterDate(text) != 0) {
            throw new MisfitException(Misfit.TIME_LOST);
        }
        return day;
    }

    static int toTime(byte[] text) {
        long nanos = nanoOfDay(text, 0, text.length);
        if (nanos % NANOS_PER_MILLI != 0) {
            throw new MisfitException("Flink's TIME holds no more than milliseconds");
        }
        return (int) (nanos / NANOS_PER_MILLI);
    }

    static Decoder wallClock(int precision) {
        long tick = ByteBuilder.powerOfTen(NANO_DIGITS - precision);
        return text -> timestamp(epochDay(text) * MILLIS_PER_DAY, nanoOfDayAfterDate(text), tick);
    }

    /** A skipped or repeated wall clock takes the offset from before the change, as in Flink's CAST. */
    static Decoder instant(int precision, ZoneId zone) {
        Decoder wallClock = wallClock(precision);
        ZoneRules rules = zone.getRules();
        if (rules.equals(ZoneOffset.UTC.getRules())) {
            return wallClock;
        }
        return text -> {
            TimestampData wall = (TimestampData) wallClock.decode(text);
            LocalDateTime local = wall.toLocalDateTime();
            return TimestampData.fromEpochMillis(
                    wall.getMillisecond() - rules.getOffset(local).getTotalSeconds() * 1000L,
                    wall.getNanoOfMillisecond());
        };
    }

    /** Reads seconds since 1970, such as {@code 1714564800.5}, of which 0 is MySQL's zero date. */
    public static Decoder epochSeconds(int precision) {
        long tick = ByteBuilder.powerOfTen(NANO_DIGITS - precision);
        return text -> {
            if (isZeroDate(text)) {
                throw new MisfitException("there is no such day" + ZERO_DATE_REMEDY);
            }
            int point = 0;
            long seconds = 0;
            for (; point < text.length && text[point] != '.'; point++) {
                seconds = seconds * 10 + digits(text, point, point + 1);
            }
            long nanos = digits(text, point + 1, text.length)
                    * ByteBuilder.powerOfTen(NANO_DIGITS + point + 1 - text.length);
            return timestamp(seconds * 1000, nanos, tick);
        };
    }

    private static TimestampData timestamp(long millis, long moreNanos, long tick) {
        if (moreNanos % tick != 0) {
            throw new MisfitException("a fraction of a second would be lost");
        }
        return TimestampData.fromEpochMillis(millis + moreNanos / NANOS_PER_MILLI, (int) (moreNanos % NANOS_PER_MILLI));
    }

    public static boolean isZeroDate(byte[] text) {
        for (byte b : text) {
            if (b > '0' && b <= '9') {
                return false;
            }
        }
        return true;
    }

    private static int epochDay(byte[] text) {
        if (text.length < DATE_LENGTH || text[4] != '-' || text[7] != '-') {
            throw malformed();
        }
        try {
            return (int) LocalDate.of(digits(text, 0, 4), digits(text, 5, 7), digits(text, 8, 10))
                    .toEpochDay();
        } catch (DateTimeException e) {
            String remedy = isZeroDate(text) ? ZERO_DATE_REMEDY : "";
            throw new MisfitException("there is no such day" + remedy, e);
        }
    }

    private static long nanoOfDayAfterDate(byte[] text) {
        if (text.length == DATE_LENGTH) {
            return 0;
        }
        if (text[DATE_LENGTH] != ' ' && text[DATE_LENGTH] != 'T') {
            throw malformed();
        }
        return nanoOfDay(text, DATE_LENGTH + 1, text.length);
    }

    private static long nanoOfDay(byte[] text, int start, int end) {
        int length = end - start;
        boolean wellFormed = length >= 5
                && text[start + 2] == ':'
                && (length == 5 || (length >= 8 && text[start + 5] == ':'))
                && (length <= 8 || (text[start + 8] == '.' && length <= 9 + NANO_DIGITS));
        if (!wellFormed) {
            throw new MisfitException("it is not a time of day");
        }
        int hour = digits(text, start, start + 2);
        int minute = digits(text, start + 3, start + 5);
        int second = length > 5 ? digits(text, start + 6, start + 8) : 0;
        if (hour > 23 || minute > 59 || second > 59) {
            throw new MisfitException("it is not a time of day");
        }
        long fraction =
                length > 9 ? digits(text, start + 9, end) * ByteBuilder.powerOfTen(9 + NANO_DIGITS - length) : 0;
        return (hour * 3600L + minute * 60L + second) * 1_000_000_000L + fraction;
    }

    private static int digits(byte[] text, int start, int end) {
        int value = 0;
        for (int i = start; i < end; i++) {
            int digit = text[i] - '0';
            if (digit < 0 || digit > 9) {
                throw malformed();
            }
            value = value * 10 + digit;
        }
        return value;
    }

    private static MisfitException malformed() {
        return new MisfitException("it is not a date or time");
    }
}
