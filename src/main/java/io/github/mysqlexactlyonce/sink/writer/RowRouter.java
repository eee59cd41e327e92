package io.github.mysqlexactlyonce.sink.writer;

import static java.util.Objects.requireNonNull;

import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.target.ColumnHistory;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

/** Routes rows of one shape: all to the sink's table, or each to the table that its record names. */
@Internal
public final class RowRouter<T> implements Router<T> {
    /** Reads the name of a table in the sink's database, or null for the sink's own table. */
    public interface TableSelector<T> extends Serializable {
        @Nullable
        String tableOf(T record);
    }

    private final TableName own;
    private final Intakes intakes;
    private final Function<T, RowData> mapper;
    private final @Nullable TableSelector<T> selector;
    private final Map<String, RowIntake> bySpelling = new HashMap<>();
    private final Map<TableName, RowIntake> byTable = new HashMap<>();
    private final @Nullable RowIntake only;

    private RowRouter(
            SinkSpec spec,
            Intakes intakes,
            ColumnHistory restored,
            Function<T, RowData> mapper,
            @Nullable TableSelector<T> selector)
            throws IOException {
        this.own = spec.target().table();
        this.intakes = intakes;
        this.mapper = mapper;
        this.selector = selector;
        if (selector == null) {
            only = intakes.openOnlyTable(restored);
            byTable.put(own, only);
        } else {
            only = null;
            intakes.prepareOwnTables();
        }
    }

    public static <T> Router.Factory<T> factory(
            SerializableFunction<T, RowData> mapper, @Nullable TableSelector<T> selector) {
        return (spec, intakes, restored) -> new RowRouter<>(spec, intakes, restored, mapper, selector);
    }

    @Override
    public void route(T record) throws IOException {
        (only != null ? only : intakeOf(record)).add(mapper.apply(record));
    }

    @Override
    public Optional<RowIntake> intakeFor(TableName table) throws IOException {
        if (only == null && !byTable.containsKey(table)) {
            byTable.put(table, intakes.open(table));
        }
        return Optional.ofNullable(byTable.get(table));
    }

    @Override
    public void follow(long appliedFingerprint) {
        byTable.values().forEach(intake -> intake.follow(appliedFingerprint));
    }

    private RowIntake intakeOf(T record) throws IOException {
        String spelling = Objects.requireNonNullElse(requireNonNull(selector).tableOf(record), own.table());
        RowIntake intake = bySpelling.get(spelling);
        if (intake == null) {
            intake = intakeFor(intakes.tableNamed(own.database(), spelling)).orElseThrow();
            bySpelling.put(spelling, intake);
        }
        return intake;
    }
}
