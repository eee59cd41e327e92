package io.github.mysqlexactlyonce.table;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.sink.MySqlSink;
import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.sink.config.SinkInput;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.sink.writer.RowRouter;
import io.github.mysqlexactlyonce.source.TableRead;
import io.github.mysqlexactlyonce.source.filter.Filter;
import io.github.mysqlexactlyonce.source.filter.FilterTranslator;
import io.github.mysqlexactlyonce.target.encoding.InputFields;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.RowLevelModificationScanContext;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.sink.abilities.SupportsDeletePushDown;
import org.apache.flink.table.connector.sink.abilities.SupportsOverwrite;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelDelete;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelDelete.RowLevelDeleteInfo;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelUpdate;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelUpdate.RowLevelUpdateInfo;
import org.apache.flink.table.connector.sink.abilities.SupportsTruncate;
import org.apache.flink.table.connector.sink.abilities.SupportsWritingMetadata;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Tells the planner what the sink takes, and the sink what the statement sends. */
final class MySqlTableSink
        implements DynamicTableSink,
                SupportsWritingMetadata,
                SupportsOverwrite,
                SupportsTruncate,
                SupportsDeletePushDown,
                SupportsRowLevelDelete,
                SupportsRowLevelUpdate {
    static final String OPERATION = "op";
    static final String TABLE = "table";

    private final ConnectionOptions connection;
    private final TableName table;
    private final ReadableConfig options;
    private final ResolvedSchema schema;
    private final ZoneId zone;

    private List<String> metadata = List.of();
    private @Nullable ChangelogMode queryMode;
    private boolean overwrites;
    private List<Filter> deleteFilters = List.of();
    private @Nullable RowLevelStatement statement;

    MySqlTableSink(
            ConnectionOptions connection, TableName table, ReadableConfig options, ResolvedSchema schema, ZoneId zone) {
        this.connection = connection;
        this.table = table;
        this.options = options;
        this.schema = schema;
        this.zone = zone;
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        // Only the first call tells what the query sends. Flink 2 later asks with all kinds, to see what the sink
        // takes.
        queryMode = queryMode == null ? requested : queryMode;
        if (requested.containsOnly(RowKind.INSERT)) {
            // Otherwise Flink 2.3 asks for ON CONFLICT wherever it cannot prove the key unique.
            return ChangelogMode.insertOnly();
        }
        if (key().isEmpty()) {
            throw new ValidationException(
                    "The query updates or deletes rows of " + table + ", which needs a key to find them by."
                            + " Declare PRIMARY KEY (...) NOT ENFORCED with the columns of a unique key in MySQL.");
        }
        // Not upsert(): from Flink 2.1 that allows deletes without their version column.
        return ChangelogMode.newBuilder()
                .addContainedKind(RowKind.INSERT)
                .addContainedKind(RowKind.UPDATE_AFTER)
                .addContainedKind(RowKind.DELETE)
                .build();
    }

    @Override
    public Map<String, DataType> listWritableMetadata() {
        return new TreeMap<>(Map.of(OPERATION, DataTypes.STRING(), TABLE, DataTypes.STRING()));
    }

    @Override
    public void applyWritableMetadata(List<String> keys, DataType consumed) {
        metadata = List.copyOf(keys);
    }

    @Override
    public void applyOverwrite(boolean overwrite) {
        overwrites = overwrite;
    }

    @Override
    public void executeTruncation() {
        ImmediateStatements.truncate(wholeTable());
    }

    @Override
    public boolean applyDeleteFilters(List<ResolvedExpression> conditions) {
        FilterTranslator translator = new FilterTranslator(wholeTable().declared());
        deleteFilters = conditions.stream()
                .flatMap(condition -> translator.translate(condition).stream())
                .collect(toList());
        // A statement sees what a SELECT would, and only a scan knows the bounds.
        return deleteFilters.size() == conditions.size()
                && (conditions.isEmpty() || SourceOptions.pushesFilters(options))
                && !SourceOptions.hasBounds(options);
    }

    @Override
    public Optional<Long> executeDeletion() {
        return Optional.of(ImmediateStatements.delete(wholeTable().where(deleteFilters)));
    }

    @Override
    public RowLevelDeleteInfo applyRowLevelDelete(@Nullable RowLevelModificationScanContext scan) {
        statement = RowLevelStatement.delete(table, schema);
        MySqlTableSource.StatementSources.readFromPrimary(scan, connection);
        return statement;
    }

    @Override
    public RowLevelUpdateInfo applyRowLevelUpdate(
            List<Column> assigned, @Nullable RowLevelModificationScanContext scan) {
        statement = RowLevelStatement.update(table, schema, assigned);
        MySqlTableSource.StatementSources.readFromPrimary(scan, connection);
        return statement;
    }

    private TableRead wholeTable() {
        return new TableRead(
                connection,
                table,
                zone,
                (RowType) schema.toPhysicalRowDataType().getLogicalType(),
                key());
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
        if (overwrites && !context.isBounded()) {
            throw new ValidationException("INSERT OVERWRITE replaces " + table
                    + " when its input ends, which takes batch mode. SET 'execution.runtime-mode' = 'batch'.");
        }
        List<String> physical = DataType.getFieldNames(schema.toPhysicalRowDataType());
        boolean deletes = statement == null ? retracts() : statement.deletes();
        SinkInput input = new SinkInput(fields(physical, listed(context)), physical, key(), deletes, overwrites);
        ReadableConfig sinkOptions = statement == null ? insertOptions() : statement.sinkOptions(options);
        input = statement == null ? input.asQueryResult() : input;
        Optional<Integer> tableName = positionOf(TABLE, listed(context));
        MySqlSink<RowData> sink = MySqlSink.of(
                new SinkSpec(connection, table, sinkOptions, tableName.isPresent() ? input.forManyTables() : input),
                row -> row,
                tableName.map(MySqlTableSink::tableAt).orElse(null));
        return SinkV2Provider.of(sink, options.get(FactoryUtil.SINK_PARALLELISM));
    }

    private boolean retracts() {
        return queryMode != null && (queryMode.contains(RowKind.DELETE) || queryMode.contains(RowKind.UPDATE_BEFORE));
    }

    /** A catalog's table takes the bytes of a BIT as it gives them, but not from a changelog, which may be Debezium's. */
    private ReadableConfig insertOptions() {
        Configuration all = Configuration.fromMap(options.toMap());
        if (all.contains(CatalogLogin.OPTION) && !retracts() && !all.contains(SinkOptions.BIT_BYTE_ORDER)) {
            all.set(SinkOptions.BIT_BYTE_ORDER, "big-endian");
        }
        return all;
    }

    /** The columns of {@code INSERT INTO t (columns)}, or all. */
    @SuppressWarnings("deprecation") // Its replacement is not in Flink 1.20.
    private List<Column> listed(Context context) {
        if (statement != null) {
            return schema.getColumns();
        }
        return context.getTargetColumns()
                .filter(paths -> paths.length > 0)
                .map(paths -> Arrays.stream(paths)
                        .map(path -> schema.getColumns().get(path[0]))
                        .collect(toList()))
                .orElse(schema.getColumns());
    }

    /** A row holds all physical columns, listed or not, and then the metadata or a statement's digests. */
    private InputFields fields(List<String> physical, List<Column> listed) {
        RowType all = (RowType) schema.toPhysicalRowDataType().getLogicalType();
        Set<String> names = listed.stream().map(Column::getName).collect(toSet());
        List<Integer> positions = IntStream.range(0, physical.size())
                .filter(i -> names.contains(physical.get(i)))
                .boxed()
                .collect(toCollection(ArrayList::new));
        List<RowType.RowField> written = positions.stream()
                .map(all.getFields()::get)
                .map(this::withComment)
                .collect(toCollection(ArrayList::new));
        List<String> digests = statement == null ? List.of() : statement.digests();
        for (int i = 0; i < digests.size(); i++) {
            written.add(new RowType.RowField(digests.get(i), VarCharType.STRING_TYPE));
            positions.add(physical.size() + i);
        }
        return new InputFields(
                new RowType(written), positions, positionOf(OPERATION, listed).orElse(InputFields.NO_OPERATION), zone);
    }

    /** Empty unless the statement writes this metadata. */
    private Optional<Integer> positionOf(String metadataKey, List<Column> listed) {
        boolean isListed = listed.stream()
                .filter(Column.MetadataColumn.class::isInstance)
                .anyMatch(column -> ((Column.MetadataColumn) column)
                        .getMetadataKey()
                        .orElse(column.getName())
                        .equals(metadataKey));
        return Optional.of(metadata.indexOf(metadataKey))
                .filter(index -> index >= 0 && isListed)
                .map(index -> DataType.getFieldCount(schema.toPhysicalRowDataType()) + index);
    }

    private static RowRouter.TableSelector<RowData> tableAt(int position) {
        return row -> row.isNullAt(position) ? null : row.getString(position).toString();
    }

    private RowType.RowField withComment(RowType.RowField field) {
        return schema.getColumn(field.getName())
                .flatMap(Column::getComment)
                .map(comment -> new RowType.RowField(field.getName(), field.getType(), comment))
                .orElse(field);
    }

    private List<String> key() {
        return schema.getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of());
    }

    @Override
    public DynamicTableSink copy() {
        MySqlTableSink copy = new MySqlTableSink(connection, table, options, schema, zone);
        copy.metadata = metadata;
        copy.queryMode = queryMode;
        copy.overwrites = overwrites;
        copy.deleteFilters = deleteFilters;
        copy.statement = statement;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return ConnectorOptions.IDENTIFIER + "(" + table + ")";
    }
}
