package io.github.mysqlexactlyonce.source.scan;

import static io.github.mysqlexactlyonce.source.filter.Conditions.TRUE;

import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.sql.TypedNames;
import io.github.mysqlexactlyonce.source.BoundTable;
import io.github.mysqlexactlyonce.source.filter.Conditions;
import io.github.mysqlexactlyonce.source.filter.Operator;
import java.io.IOException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** Splits a scan into even ranges of a column that the user has chosen. */
@Internal
public final class Partitioning implements Serializable {
    private static final long serialVersionUID = 1L;

    private final String column;
    private final @Nullable Integer count;
    private final @Nullable String lowerBound;
    private final @Nullable String upperBound;

    /** The name and the bounds are as the user typed them. */
    public Partitioning(
            String column, @Nullable Integer count, @Nullable String lowerBound, @Nullable String upperBound) {
        this.column = TypedNames.unquote(column);
        this.count = count;
        this.lowerBound = lowerBound;
        this.upperBound = upperBound;
    }

    int count(int parallelism) {
        return count == null ? parallelism : count;
    }

    /** Conditions that no row meets twice, and that each row meets once unless it lies outside the bounds. */
    List<String> ranges(Session session, BoundTable table, int wanted) throws IOException {
        Column chosen = table.column(column, "Correct 'scan.partition.column'.");
        if (!PartitionColumn.fits(chosen)) {
            throw new IOException(String.format(
                    "Cannot split the scan by %s.%s: 'scan.partition.column' must be a numeric, date or timestamp"
                            + " column. Without the option, the scan is split by the primary key, of any type.",
                    table.definition().name(), chosen));
        }
        PartitionColumn partitionColumn = new PartitionColumn(table, chosen);
        Optional<BigDecimal> lower = partitionColumn.parse(session, "scan.partition.lower-bound", lowerBound);
        Optional<BigDecimal> upper = partitionColumn.parse(session, "scan.partition.upper-bound", upperBound);
        if (lower.isPresent() && upper.isPresent() && lower.get().compareTo(upper.get()) > 0) {
            throw new IOException(String.format(
                    "'scan.partition.lower-bound' = '%s' is above 'scan.partition.upper-bound' = '%s'. Exchange them.",
                    lowerBound, upperBound));
        }
        List<String> ranges = List.of(TRUE);
        if (wanted > 1) {
            List<BigDecimal> extent = lower.isPresent() && upper.isPresent()
                    ? List.of(lower.get(), upper.get())
                    : partitionColumn.extent(session);
            if (!extent.isEmpty()) {
                ranges = partitionColumn.ranges(lower.orElse(extent.get(0)), upper.orElse(extent.get(1)), wanted);
            }
        }
        String bounds = Conditions.all(
                lower.map(value -> partitionColumn.compare(Operator.AT_LEAST, value))
                        .orElse(TRUE),
                upper.map(value -> partitionColumn.compare(Operator.AT_MOST, value))
                        .orElse(TRUE));
        return partitionColumn.within(bounds, ranges);
    }
}
