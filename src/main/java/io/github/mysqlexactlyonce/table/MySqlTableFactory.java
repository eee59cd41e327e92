package io.github.mysqlexactlyonce.table;

import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.SubmissionCheck;
import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.source.TableRead;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;

/** Makes a table's source and sink. Each accepts the other's options, and neither connects while Flink plans. */
@Internal
public final class MySqlTableFactory implements DynamicTableSinkFactory, DynamicTableSourceFactory {
    @Override
    public String factoryIdentifier() {
        return ConnectorOptions.IDENTIFIER;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return ConnectorOptions.REQUIRED;
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        Set<ConfigOption<?>> options = new HashSet<>(ConnectorOptions.OPTIONAL);
        options.addAll(SourceOptions.ALL);
        options.addAll(SinkOptions.ALL);
        options.add(FactoryUtil.SINK_PARALLELISM);
        return options;
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        ReadableConfig options = validatedOptions(context);
        ConnectionOptions connection =
                ConnectorOptions.connection(options, context.getCatalogTable().getOptions());
        return new MySqlTableSink(
                connection,
                ConnectorOptions.table(options, connection),
                options,
                context.getCatalogTable().getResolvedSchema(),
                localZone(context));
    }

    /** A compiled plan takes these from the catalog when it is run. */
    @Override
    public Set<ConfigOption<?>> forwardOptions() {
        return Set.of(
                ConnectorOptions.URL,
                ConnectorOptions.USERNAME,
                ConnectorOptions.PASSWORD,
                ConnectorOptions.PASSWORD_FILE,
                CatalogLogin.OPTION);
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        ReadableConfig options = validatedOptions(context);
        return MySqlTableSource.create(
                options, tableRead(context, options), SubmissionCheck.mayRestore(context.getConfiguration()));
    }

    private static TableRead tableRead(Context context, ReadableConfig options) {
        ConnectionOptions connection =
                ConnectorOptions.connection(options, context.getCatalogTable().getOptions());
        RowType columns = (RowType) context.getPhysicalRowDataType().getLogicalType();
        List<String> key = context.getCatalogTable()
                .getResolvedSchema()
                .getPrimaryKey()
                .map(UniqueConstraint::getColumns)
                .orElse(List.of());
        return new TableRead(connection, ConnectorOptions.table(options, connection), localZone(context), columns, key);
    }

    private static ZoneId localZone(Context context) {
        String zone = context.getConfiguration().get(TableConfigOptions.LOCAL_TIME_ZONE);
        return zone.equals(TableConfigOptions.LOCAL_TIME_ZONE.defaultValue())
                ? ZoneId.systemDefault()
                : ZoneId.of(zone);
    }

    private ReadableConfig validatedOptions(Context context) {
        FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, context);
        helper.validateExcept(ConnectorOptions.PROPERTIES_PREFIX);
        return helper.getOptions();
    }
}
