package io.github.mysqlexactlyonce.table;

import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import java.net.URL;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;

/** The options that say which table is meant and how to reach it. */
@Internal
public final class ConnectorOptions {
    public static final String IDENTIFIER = "mysql-exactly-once";
    public static final String PROPERTIES_PREFIX = "properties.";

    public static final ConfigOption<String> URL = ConfigOptions.key("url")
            .stringType()
            .noDefaultValue()
            .withDescription("The JDBC URL. It may list several hosts.");
    public static final ConfigOption<String> TABLE_NAME = ConfigOptions.key("table-name")
            .stringType()
            .noDefaultValue()
            .withDescription("The MySQL table, as table or database.table.");
    public static final ConfigOption<String> USERNAME =
            ConfigOptions.key("username").stringType().noDefaultValue().withDescription("The MySQL account.");
    public static final ConfigOption<String> PASSWORD =
            ConfigOptions.key("password").stringType().noDefaultValue().withDescription("The account's password.");
    public static final ConfigOption<String> PASSWORD_FILE = ConfigOptions.key("password-file")
            .stringType()
            .noDefaultValue()
            .withDescription("A local file with the account's password, read for each new connection.");
    public static final ConfigOption<String> DRIVER = ConfigOptions.key("driver")
            .stringType()
            .noDefaultValue()
            .withDescription("Has no effect: the connector brings its own driver.");
    public static final ConfigOption<String> COMPATIBLE_MODE = ConfigOptions.key("compatible-mode")
            .stringType()
            .noDefaultValue()
            .withDescription("Has no effect: the connector asks the server what it is.");

    public static final ConfigOption<Duration> MAX_RETRY_TIMEOUT = ConfigOptions.key("connection.max-retry-timeout")
            .durationType()
            .defaultValue(ConnectionOptions.DEFAULT_RETRY_TIMEOUT)
            .withDescription("How long to keep trying without progress before the job fails.");

    static final Set<ConfigOption<?>> REQUIRED = Set.of(URL, TABLE_NAME);
    static final Set<ConfigOption<?>> OPTIONAL =
            Set.of(USERNAME, PASSWORD, PASSWORD_FILE, DRIVER, COMPATIBLE_MODE, MAX_RETRY_TIMEOUT, CatalogLogin.OPTION);

    private ConnectorOptions() {}

    public static ConnectionOptions connection(ReadableConfig options, Map<String, String> rawOptions) {
        if (options.getOptional(CatalogLogin.OPTION).isPresent()
                && options.get(PASSWORD) == null
                && options.get(PASSWORD_FILE) == null) {
            return CatalogLogin.connection(options, driverProperties(rawOptions));
        }
        return new ConnectionOptions(
                        options.get(URL),
                        options.get(USERNAME),
                        options.get(PASSWORD),
                        driverProperties(rawOptions),
                        options.get(MAX_RETRY_TIMEOUT))
                .withPasswordFile(options.get(PASSWORD_FILE));
    }

    static TableName table(ReadableConfig options, ConnectionOptions connection) {
        return TableName.parse(TABLE_NAME.key(), options.get(TABLE_NAME), connection.database());
    }

    public static Map<String, String> driverProperties(Map<String, String> rawOptions) {
        Map<String, String> properties = new HashMap<>();
        rawOptions.forEach((key, value) -> {
            if (key.startsWith(PROPERTIES_PREFIX)) {
                properties.put(key.substring(PROPERTIES_PREFIX.length()), value);
            }
        });
        return properties;
    }
}
