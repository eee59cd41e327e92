package io.github.mysqlexactlyonce.pipeline;

import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.types.MySqlTypes;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Reads a default as the MySQL source gives it: the text of the source's statement, without the outer quotes. */
final class ColumnDefaults {
    /** The source's parser puts the start of 1970 in place of CURRENT_TIMESTAMP. */
    private static final Pattern NOW =
            Pattern.compile("(?i)1970-01-01 00:00:00|(CURRENT_TIMESTAMP|NOW|LOCALTIME(STAMP)?)(\\(\\d?\\))?");

    private static final Pattern ESCAPE = Pattern.compile("(?s)''|\\\\.");
    private static final Map<String, String> ESCAPED = Map.of(
            "\\0", "\0", "\\b", "\b", "\\n", "\n", "\\r", "\r", "\\t", "\t", "\\Z", "\032", "\\%", "\\%", "\\_", "\\_");

    private ColumnDefaults() {}

    /** Null for no default. {@code zone} is the one that a TIMESTAMP's default is taken to be in. */
    static @Nullable String toSql(@Nullable String given, LogicalType type, ZoneId zone) {
        if (given == null) {
            return null;
        }
        if (type.is(LogicalTypeFamily.DATETIME)) {
            return temporal(given, type, zone);
        }
        if (type.is(LogicalTypeRoot.BINARY) && MySqlTypes.length(type) <= Long.BYTES && given.matches("[01]{1,64}")) {
            // A BIT's default, in the byte order in which its values come.
            String hex = String.format("%016x", Long.reverseBytes(Long.parseUnsignedLong(given, 2)));
            return "0x" + hex.substring(0, 2 * MySqlTypes.length(type));
        }
        if (!MySqlTypes.isString(type) && given.matches("(?i)true|false")) {
            return given;
        }
        return Sql.string(ESCAPE.matcher(given)
                .replaceAll(escape -> Matcher.quoteReplacement(
                        ESCAPED.getOrDefault(escape.group(), escape.group().substring(1)))));
    }

    private static @Nullable String temporal(String given, LogicalType type, ZoneId zone) {
        if (type.is(LogicalTypeFamily.TIMESTAMP) && NOW.matcher(given).matches()) {
            return "CURRENT_TIMESTAMP(" + Math.min(6, LogicalTypeChecks.getPrecision(type)) + ")";
        }
        // The source sends a zero date as NULL or as 1970, and a strict session would refuse it.
        if (given.startsWith("0000-") || (given.equals("0") && !type.is(LogicalTypeFamily.TIME))) {
            return null;
        }
        if (type.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE)
                && given.matches("\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d(\\.\\d+)?")) {
            return Sql.string(given
                    + String.format(
                                    "%tz",
                                    LocalDateTime.parse(given.replace(' ', 'T')).atZone(zone))
                            .replaceFirst("\\d\\d$", ":$0"));
        }
        return Sql.string(given);
    }
}
