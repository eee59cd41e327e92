package io.github.mysqlexactlyonce.target.evolve;

import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.encoding.Mismatches;
import io.github.mysqlexactlyonce.types.MySqlTypes;
import io.github.mysqlexactlyonce.types.Widening;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The ALTER TABLE statement that adds what a table lacks, and widens what is narrower than in Flink. */
final class Alteration {
    private static final Logger LOG = LoggerFactory.getLogger(Alteration.class);

    private final TableDefinition table;
    private final List<WantedColumn> added;
    private final Map<Column, LogicalType> narrow = new LinkedHashMap<>();

    Alteration(Binding binding, RowType row, List<WantedColumn> added) {
        this.table = binding.table();
        this.added = added;
        binding.written().forEach((field, column) -> {
            LogicalType type = row.getTypeAt(field);
            // As a DOUBLE, a stored FLOAT key would no longer equal the value that made it.
            boolean isFloatingKey =
                    binding.layout().key().contains(field) && type.is(LogicalTypeFamily.APPROXIMATE_NUMERIC);
            if (!isFloatingKey
                    && (Widening.isTooShort(column, type)
                            || Widening.ofScalar(column, type).isPresent())) {
                narrow.put(column, type);
            }
        });
    }

    /** A table that the sink will refuse anyway is better left as it is. */
    static boolean isWorthwhile(Binding binding) {
        return Mismatches.hasTransactions(binding.table())
                && (binding.layout().key().isEmpty()
                        || (binding.keyIndex().isPresent()
                                && binding.columns()
                                        .keySet()
                                        .containsAll(binding.layout().key())));
    }

    boolean isEmpty() {
        return added.isEmpty() && narrow.isEmpty();
    }

    /** Empty if keys forbid all of it. */
    Optional<String> statement(Keys keys, int longestInline) {
        List<String> clauses = new ArrayList<>();
        Map<String, Long> newLengths = new HashMap<>();
        narrow.forEach((column, type) -> Optional.of(column)
                .filter(candidate -> !keys.isInForeignKey(candidate))
                .flatMap(free -> Widening.ofScalar(free, type)
                        .or(() -> longer(free, MySqlTypes.length(type), keys, newLengths, longestInline)))
                .flatMap(wider -> ColumnLine.withType(table, column, wider))
                .ifPresentOrElse(
                        line -> clauses.add("MODIFY " + line),
                        () -> LOG.warn(
                                "{}.{} is narrower than Flink's {}, but its indexes or foreign keys keep it so.",
                                table.name(),
                                column,
                                type.asSummaryString())));
        // Rows that are there already, and other writers, have no value for a new column.
        added.forEach(column -> clauses.add(
                "ADD COLUMN " + column.definition(column.mySqlTypeIn(table, longestInline), true, table.dialect())));
        return clauses.isEmpty()
                ? Optional.empty()
                : Optional.of("ALTER TABLE " + table.name().quoted() + " " + String.join(", ", clauses));
    }

    private static Optional<String> longer(
            Column column, long wanted, Keys keys, Map<String, Long> newLengths, int longestInline) {
        OptionalLong indexed = keys.longest(column, newLengths);
        if (indexed.isEmpty()) {
            return Optional.of(Widening.ofString(column, wanted, longestInline));
        }
        long length = Math.min(wanted, indexed.getAsLong());
        if (length <= column.length()) {
            return Optional.empty();
        }
        newLengths.put(column.name(), length);
        return Optional.of(Widening.ofString(column, length, MySqlTypes.UNBOUNDED));
    }
}
