package io.github.mysqlexactlyonce.target.encoding;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.UniqueKey;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.types.BitByteOrder;
import io.github.mysqlexactlyonce.types.FieldEncoder;
import io.github.mysqlexactlyonce.types.SetMembers;
import io.github.mysqlexactlyonce.types.ValueKind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/** What would stop a binding from working, each with its fix. */
@Internal
public final class Mismatches {
    private Mismatches() {}

    /** What is wrong whatever Flink's types are. A column that MySQL lacks is the caller's to judge. */
    public static Optional<String> inStructure(Session session, Binding binding) throws MySqlException {
        Optional<String> problem = engine(binding.table())
                .or(() -> inComparedColumns(binding))
                .or(() -> key(binding))
                .or(() -> uncleared(binding));
        return problem.isPresent() || binding.layout().rules().skipsAbsentRows() ? problem : required(session, binding);
    }

    public static Optional<String> inTypes(Binding binding, InputFields input) {
        for (Map.Entry<Integer, Column> pair : binding.columns().entrySet()) {
            LogicalType type = input.type().getTypeAt(pair.getKey());
            if (!ValueKind.of(type).writes(pair.getValue().family())
                    && !SetMembers.areListedBy(type, pair.getValue().family())) {
                return Optional.of(String.format(
                        "The column %s.%s cannot hold Flink's type %s. Change one of the two types, or CAST in the query.",
                        binding.table().name(), pair.getValue(), type.asSummaryString()));
            }
            if (binding.layout().type(pair.getKey()) == RowLayout.FieldType.BYTES
                    && BitByteOrder.mattersFor(pair.getValue())
                    && input.bitOrder().isEmpty()) {
                return Optional.of(String.format(
                        "Flink writes bytes into %s.%s, and their order is not known. Set 'sink.bit-byte-order' to 'little-endian' if they"
                                + " come from mysql-cdc or Debezium, or to 'big-endian' if they come from this connector or from JDBC.",
                        binding.table().name(), pair.getValue()));
            }
        }
        return Optional.empty();
    }

    /** The columns in which MySQL will round floating-point values or fractions of a second. */
    public static List<Column> rounded(Binding binding, InputFields input) {
        return binding.written().keySet().stream()
                .filter(field -> !binding.layout().isCompared(field)
                        && FieldEncoder.mayRound(
                                binding.column(field), input.type().getTypeAt(field)))
                .map(binding::column)
                .collect(toList());
    }

    public static String unknownColumn(String flinkColumn, TableDefinition table) {
        return String.format(
                "The table %s has no column %s; it has %s. Correct the name, add the column, or set"
                        + " 'sink.schema-change' = 'evolve' to have it added.",
                table.name(),
                Sql.name(flinkColumn),
                table.columns().stream().map(Column::name).collect(joining(", ")));
    }

    public static boolean hasTransactions(TableDefinition table) {
        return table.engine().filter("InnoDB"::equalsIgnoreCase).isPresent();
    }

    private static Optional<String> engine(TableDefinition table) {
        if (table.engine().isEmpty()) {
            return Optional.of(
                    table.name() + " is a view, which hides its keys. Set 'table-name' to the table behind it.");
        }
        return table.engine()
                .filter(engine -> !hasTransactions(table))
                .map(engine -> String.format(
                        "The table %s uses the engine %s, but writing exactly once takes InnoDB's transactions. Run: ALTER TABLE %s ENGINE=InnoDB",
                        table.name(), engine, table.name().quoted()));
    }

    /** Whether the key and the version can be written and compared. */
    public static Optional<String> inComparedColumns(Binding binding) {
        RowLayout layout = binding.layout();
        for (int field = 0; field < layout.size(); field++) {
            if (layout.isCompared(field) && !binding.columns().containsKey(field)) {
                return Optional.of(String.format(
                        "The sink finds rows by %s, but %s has no such column that can be written. Add it, or name its new name in 'sink.column-mapping'.",
                        Sql.name(layout.names().get(field)), binding.table().name()));
            }
        }
        if (binding.written().isEmpty()) {
            return Optional.of(binding.table().name() + " has none of Flink's columns " + layout.names()
                    + " as one that can be written.");
        }
        return Optional.ofNullable(binding.written().get(layout.rules().version()))
                .filter(column ->
                        !column.family().isNumeric() && !column.family().hasDate())
                .map(column -> String.format(
                        "'sink.version-column' names %s.%s, whose values MySQL would not order as Flink does. Make it a number, DATETIME or TIMESTAMP.",
                        binding.table().name(), column));
    }

    private static Optional<String> key(Binding binding) {
        if (binding.layout().key().isEmpty() || binding.keyIndex().isPresent()) {
            return Optional.empty();
        }
        List<String> key = binding.layout().key().stream()
                .map(field -> binding.column(field).name())
                .collect(toList());
        List<UniqueKey> found = binding.table().uniqueKeys();
        return Optional.of(String.format(
                "Flink's primary key (%s) is not a unique key of %s, which has %s. Updates would pile up as new rows."
                        + " Declare a key in Flink that MySQL has, or run: ALTER TABLE %s ADD UNIQUE (%s)",
                String.join(", ", key),
                binding.table().name(),
                found.isEmpty()
                        ? "none"
                        : found.stream().map(UniqueKey::toString).collect(joining(" and ")),
                binding.table().name().quoted(),
                Sql.names(key)));
    }

    private static Optional<String> uncleared(Binding binding) {
        return binding.clearedFields().stream()
                .map(binding::column)
                .filter(column -> !column.isNullable())
                .findFirst()
                .map(column -> String.format(
                        "The column %s.%s is NOT NULL, so 'sink.clear-on-delete' cannot set it to NULL. Make it nullable, or leave it out of 'sink.update-columns'.",
                        binding.table().name(), column));
    }

    private static Optional<String> required(Session session, Binding binding) throws MySqlException {
        TableDefinition table = binding.table();
        Optional<Column> unfilled = table.columns().stream()
                .filter(column ->
                        column.isRequired() && !binding.written().containsValue(column) && !table.replacesNull(column))
                .findFirst();
        Column written = binding.written().values().iterator().next();
        if (unfilled.isPresent() && table.triggers().areHidden(session, table.name(), unfilled.get(), written)) {
            return Optional.empty();
        }
        return unfilled.map(column -> String.format(
                "The column %s.%s is NOT NULL without a default, and the job has no data for it. Write it from"
                        + " Flink, or run: ALTER TABLE %s ALTER %s SET DEFAULT ...",
                binding.table().name(), column, binding.table().name().quoted(), column.quotedName()));
    }
}
