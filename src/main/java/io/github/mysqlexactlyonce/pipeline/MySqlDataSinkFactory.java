package io.github.mysqlexactlyonce.pipeline;

import static java.util.stream.Collectors.toSet;

import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.sink.config.SinkInput;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.table.ConnectorOptions;
import java.time.ZoneId;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.cdc.common.configuration.ConfigOption;
import org.apache.flink.cdc.common.configuration.ConfigOptions;
import org.apache.flink.cdc.common.factories.DataSinkFactory;
import org.apache.flink.cdc.common.factories.FactoryHelper;
import org.apache.flink.cdc.common.sink.DataSink;
import org.apache.flink.configuration.Configuration;

/** Makes the sink of a YAML pipeline. Its options have the names and meanings that they have in SQL. */
@Internal
public final class MySqlDataSinkFactory implements DataSinkFactory {
    /** Holds the ledger if the URL names no database. */
    private static final String OWN_DATABASE = "flink_sink";

    /** The pipeline's own settings decide these. */
    private static final Set<Object> NOT_FOR_PIPELINES = Set.of(
            SinkOptions.DELIVERY_GUARANTEE,
            SinkOptions.SCHEMA_CHANGE,
            SinkOptions.BUFFER_FLUSH_INTERVAL,
            SinkOptions.BUFFER_FLUSH_MAX_ROWS,
            SinkOptions.MAX_RETRIES,
            SinkOptions.BIT_BYTE_ORDER,
            SinkOptions.UPDATE_ONLY,
            SinkOptions.CLEAR_ON_DELETE,
            SinkOptions.OPERATOR_IDS);

    @Override
    public String identifier() {
        return ConnectorOptions.IDENTIFIER;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(named(ConnectorOptions.URL.key()));
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Stream.concat(
                        Stream.of(
                                ConnectorOptions.USERNAME,
                                ConnectorOptions.PASSWORD,
                                ConnectorOptions.PASSWORD_FILE,
                                ConnectorOptions.MAX_RETRY_TIMEOUT),
                        SinkOptions.ALL.stream().filter(option -> !NOT_FOR_PIPELINES.contains(option)))
                .map(option -> named(option.key()))
                .collect(toSet());
    }

    @Override
    public DataSink createDataSink(Context context) {
        FactoryHelper.createFactoryHelper(this, context).validateExcept(ConnectorOptions.PROPERTIES_PREFIX);
        Map<String, String> given = context.getFactoryConfiguration().toMap();
        given.putIfAbsent(SinkOptions.FOREIGN_KEYS.key(), "trust");
        Configuration options = Configuration.fromMap(given);
        // An id of 0 is a value that the source has, not a request for a new one.
        ConnectionOptions connection =
                ConnectorOptions.connection(options, given).withSqlMode("NO_AUTO_VALUE_ON_ZERO");
        TableName name = new TableName(connection.database().orElse(OWN_DATABASE), "*");
        return new MySqlDataSink(new SinkSpec(connection, name, options, SinkInput.ofAnyShape(zone(context))));
    }

    private static ZoneId zone(Context context) {
        String zone = context.getPipelineConfiguration().toMap().getOrDefault("local-time-zone", "systemDefault");
        return zone.equals("systemDefault") ? ZoneId.systemDefault() : ZoneId.of(zone);
    }

    /** Flink CDC only checks the names. Flink's own options parse the values. */
    private static ConfigOption<?> named(String key) {
        return ConfigOptions.key(key).stringType().noDefaultValue();
    }
}
