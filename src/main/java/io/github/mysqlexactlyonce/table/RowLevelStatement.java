package io.github.mysqlexactlyonce.table;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.sink.SinkOptions;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelDelete.RowLevelDeleteInfo;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelUpdate.RowLevelUpdateInfo;

/** An UPDATE or DELETE that runs as a job: Flink scans the rows, and the sink changes them by their key. */
final class RowLevelStatement implements RowLevelUpdateInfo, RowLevelDeleteInfo {
    private static final String DECLARE_A_KEY =
            "Declare PRIMARY KEY (...) NOT ENFORCED with the columns of a unique key in MySQL";

    /** How streams are merged and delivered has no bearing on what a statement means. */
    private static final List<ConfigOption<?>> ONLY_FOR_INSERT = List.of(
            SinkOptions.DELIVERY_GUARANTEE,
            SinkOptions.UPDATE_COLUMNS,
            SinkOptions.IGNORE_NULL_WHEN_UPDATE,
            SinkOptions.IGNORE_DELETE,
            SinkOptions.CLEAR_ON_DELETE,
            SinkOptions.VERSION_COLUMN,
            SinkOptions.DEAD_LETTER_TABLE);

    private final ResolvedSchema schema;
    private final List<String> assigned;

    private RowLevelStatement(TableName table, ResolvedSchema schema, List<String> assigned) {
        if (!schema.getColumns().stream().allMatch(Column::isPhysical)) {
            // The planner drops these columns from the scan when it adds metadata.
            throw new ValidationException(
                    "This statement runs as a job, and Flink cannot have it notice other sessions' changes to " + table
                            + " while the table is declared with computed or metadata columns. Run it on a table that is declared without them: CREATE TEMPORARY TABLE plain LIKE ... (EXCLUDING GENERATED EXCLUDING METADATA EXCLUDING WATERMARKS).");
        }
        this.schema = schema;
        this.assigned = assigned;
    }

    static RowLevelStatement update(TableName table, ResolvedSchema schema, List<Column> assigned) {
        List<String> key = schema.getPrimaryKey()
                .orElseThrow(() -> new ValidationException(
                        "UPDATE needs a key to find the rows of " + table + " by. " + DECLARE_A_KEY + "."))
                .getColumns();
        for (Column column : assigned) {
            if (key.contains(column.getName())) {
                throw new ValidationException(String.format(
                        "UPDATE cannot set %s, which is part of the key of %s: Flink does not pass on the old key, so"
                                + " the old row would stay. Declare the table with another of its unique keys, or run"
                                + " the statement in MySQL.",
                        Sql.name(column.getName()), table));
            }
        }
        return new RowLevelStatement(
                table, schema, assigned.stream().map(Column::getName).collect(toList()));
    }

    static RowLevelStatement delete(TableName table, ResolvedSchema schema) {
        if (schema.getPrimaryKey().isEmpty()) {
            throw new ValidationException("Flink has to pick the rows of this DELETE, and so needs a key to find them"
                    + " by in " + table + ". " + DECLARE_A_KEY + ", or only compare columns with constants.");
        }
        return new RowLevelStatement(table, schema, List.of());
    }

    boolean deletes() {
        return assigned.isEmpty();
    }

    /** The metadata in which the scan tells the sink what it saw in the columns that the statement overwrites. */
    List<String> digests() {
        return (deletes() ? schema.getColumnNames() : assigned)
                .stream().map(name -> name + RowLayout.DIGEST).collect(toList());
    }

    @Override
    public Optional<List<Column>> requiredColumns() {
        Stream<Column> digests = digests().stream().map(name -> Column.metadata(name, DataTypes.STRING(), null, false));
        return Optional.of(Stream.concat(schema.getColumns().stream(), digests).collect(toList()));
    }

    /** The statement takes effect once and as a whole, and an UPDATE leaves the columns that it does not set. */
    ReadableConfig sinkOptions(ReadableConfig tableOptions) {
        Configuration options = Configuration.fromMap(tableOptions.toMap());
        ONLY_FOR_INSERT.forEach(options::removeConfig);
        options.set(SinkOptions.ATOMIC_CHECKPOINTS, true);
        // A row that was deleted after the scan must not come back.
        options.set(SinkOptions.UPDATE_ONLY, true);
        // The rows come from this connector's own scan.
        options.set(SinkOptions.BIT_BYTE_ORDER, "big-endian");
        if (!deletes()) {
            options.set(SinkOptions.UPDATE_COLUMNS, Sql.names(assigned));
        }
        return options;
    }
}
