package io.github.mysqlexactlyonce.source.scan;

import static io.github.mysqlexactlyonce.source.filter.Conditions.TRUE;
import static java.math.BigDecimal.ONE;

import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.mysql.sql.TimestampSql;
import io.github.mysqlexactlyonce.source.BoundTable;
import io.github.mysqlexactlyonce.source.filter.Comparisons;
import io.github.mysqlexactlyonce.source.filter.Conditions;
import io.github.mysqlexactlyonce.source.filter.Operator;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.jspecify.annotations.Nullable;

/** A numeric or temporal column as a line of numbers, on which times are seconds since 1970. */
final class PartitionColumn {
    private static final int MICRO_DIGITS = 6;

    private final BoundTable table;
    private final Column column;
    private final String name;
    private final @Nullable Comparisons times;

    PartitionColumn(BoundTable table, Column column) throws IOException {
        this.table = table;
        this.column = column;
        this.name = column.quotedName();
        // An instant in a DATE or DATETIME column is its wall clock in UTC.
        this.times = column.family().hasDate()
                ? new Comparisons(table.field(column, new LocalZonedTimestampType(), ZoneOffset.UTC))
                : null;
    }

    static boolean fits(Column column) {
        return column.family().isNumeric() || column.family().hasDate();
    }

    /** MySQL reads a time, so each of its spellings works, and one for a TIMESTAMP is in the session's zone. */
    Optional<BigDecimal> parse(Session session, String option, @Nullable String typed) throws IOException {
        if (typed == null) {
            return Optional.empty();
        }
        String text = typed.strip().replaceAll("^['\"]|['\"]$", "");
        BigDecimal value;
        if (times == null) {
            try {
                value = new BigDecimal(text);
            } catch (NumberFormatException notANumber) {
                value = null;
            }
        } else {
            String time = "CAST(" + Sql.string(text) + " AS DATETIME(6))";

            value = session.queryOne("SELECT " + seconds(time), row -> row.getBigDecimal(1));
            if (session.warningCount() > 0) {
                value = null;
            }
        }
        if (value == null) {
            throw new IOException(String.format(
                    "'%s' = '%s' is not a value of %s.%s. Write %s.",
                    option,
                    typed,
                    table.definition().name(),
                    column,
                    times == null ? "a number" : "it like 2024-05-01 or 2024-05-01 12:00:00"));
        }
        return Optional.of(value);
    }

    /** The least and the greatest value, or nothing if there is none. */
    List<BigDecimal> extent(Session session) throws MySqlException {
        String sql = times == null
                ? table.select(List.of("MIN(" + name + ") + 0", "MAX(" + name + ") + 0"), TRUE)
                : table.select(List.of(seconds("MIN(" + name + ")"), seconds("MAX(" + name + ")")), name + " > 0");
        return session.queryOneWithoutTimeout(
                sql,
                row -> row.getString(1) == null || row.getString(2) == null
                        ? List.of()
                        : List.of(new BigDecimal(row.getString(1)), new BigDecimal(row.getString(2))));
    }

    /** Up to {@code count} ranges, even between the two values. The outer ones are open, so that none is missed. */
    List<String> ranges(BigDecimal least, BigDecimal greatest, int count) {
        boolean fractional = column.family().isNumeric() && column.scale() != 0;
        BigDecimal width = greatest.subtract(least).add(fractional ? BigDecimal.ZERO : ONE);
        TreeSet<BigDecimal> cuts = new TreeSet<>();
        for (int i = 1; i < count; i++) {
            cuts.add(least.add(width.multiply(BigDecimal.valueOf(i))
                    .divide(BigDecimal.valueOf(count), fractional ? MICRO_DIGITS : 0, RoundingMode.DOWN)));
        }
        List<String> ranges = new ArrayList<>();
        String from = TRUE;
        for (BigDecimal cut : cuts.tailSet(least, false)) {
            ranges.add(Conditions.all(from, compare(Operator.LESS, cut)));
            from = compare(Operator.AT_LEAST, cut);
        }
        ranges.add(from);
        return ranges;
    }

    /** Narrows the ranges to the bounds, and gives the rows with NULL to the first. */
    List<String> within(String bounds, List<String> ranges) {
        List<String> narrowed = new ArrayList<>();
        ranges.forEach(range -> narrowed.add(Conditions.all(bounds, range)));
        if (!narrowed.get(0).equals(TRUE) && (times != null || column.isNullable())) {
            narrowed.set(0, Conditions.any(narrowed.get(0), times == null ? name + " <=> NULL" : times.isNull()));
        }
        return narrowed;
    }

    String compare(Operator operator, BigDecimal value) {
        if (times == null) {

            // A YEAR would take 24 for 2024.
            String operand = column.family() == TypeFamily.YEAR ? name + " + 0" : name;
            return operator.apply(operand, Sql.number(value, column.family().isFloating()));
        }
        Instant instant = Instant.ofEpochSecond(
                value.longValue(), value.remainder(ONE).movePointRight(9).longValue());
        return times.compare(operator, instant);
    }

    private String seconds(String time) {
        return column.family() == TypeFamily.TIMESTAMP
                ? TimestampSql.secondsUnbounded(time)
                : TimestampSql.secondsInUtc(time);
    }
}
