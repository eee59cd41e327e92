package io.github.mysqlexactlyonce.catalog;

import io.github.mysqlexactlyonce.mysql.sql.TypedNames;
import io.github.mysqlexactlyonce.table.CatalogClient;
import io.github.mysqlexactlyonce.table.CatalogLogin;
import io.github.mysqlexactlyonce.table.ConnectorOptions;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;
import org.apache.flink.table.factories.FactoryUtil;

/** Answers {@code CREATE CATALOG ... WITH ('type' = 'mysql-exactly-once')}. */
@Internal
public final class MySqlCatalogFactory implements CatalogFactory {
    static final ConfigOption<String> BASE_URL = ConfigOptions.key("base-url")
            .stringType()
            .noDefaultValue()
            .withDescription("The JDBC URL. It may list several hosts, and needs no database.");
    static final ConfigOption<String> DEFAULT_DATABASE = ConfigOptions.key("default-database")
            .stringType()
            .noDefaultValue()
            .withDescription("The database of names that give none. By default, the one in the URL.");

    @Override
    public String factoryIdentifier() {
        return ConnectorOptions.IDENTIFIER;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(BASE_URL);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of(
                DEFAULT_DATABASE,
                ConnectorOptions.USERNAME,
                ConnectorOptions.PASSWORD,
                ConnectorOptions.PASSWORD_FILE,
                ConnectorOptions.MAX_RETRY_TIMEOUT);
    }

    @Override
    public Catalog createCatalog(Context context) {
        FactoryUtil.CatalogFactoryHelper helper = FactoryUtil.createCatalogFactoryHelper(this, context);
        helper.validateExcept(ConnectorOptions.PROPERTIES_PREFIX);
        ReadableConfig options = helper.getOptions();
        CatalogLogin login = login(options, context);
        String database = options.getOptional(DEFAULT_DATABASE)
                .map(TypedNames::unquote)
                .filter(name -> !name.isEmpty())
                .or(login.connection()::database)
                .orElseThrow(
                        () -> new ValidationException(
                                "The catalog has no default database. Set 'default-database', or end 'base-url' with /database."));
        return new MySqlCatalog(context.getName(), database, login, context.getClassLoader());
    }

    private static CatalogLogin login(ReadableConfig options, Context context) {
        try {
            return new CatalogLogin(
                    options.get(BASE_URL),
                    options.get(ConnectorOptions.USERNAME),
                    options.get(ConnectorOptions.PASSWORD),
                    options.get(ConnectorOptions.PASSWORD_FILE),
                    ConnectorOptions.driverProperties(context.getOptions()),
                    options.get(ConnectorOptions.MAX_RETRY_TIMEOUT));
        } catch (IllegalArgumentException badUrl) {
            throw new ValidationException(CatalogClient.inCatalogTerms(badUrl), badUrl);
        }
    }
}
