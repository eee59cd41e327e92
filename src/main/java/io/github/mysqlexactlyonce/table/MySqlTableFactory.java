package io.github.mysqlexactlyonce.table;

import java.util.HashSet;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.FactoryUtil;

/** Makes a table's source and sink. Each accepts the other's options, and neither connects while Flink plans. */
public final class MySqlTableFactory implements DynamicTableFactory {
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
        return options;
    }

    ReadableConfig validatedOptions(Context context) {
        FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, context);
        helper.validateExcept(ConnectorOptions.PROPERTIES_PREFIX);
        return helper.getOptions();
    }
}
