package io.github.mysqlexactlyonce.table;

import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a catalog's passwords out of its tables' options, which SHOW CREATE TABLE and compiled plans print. The options
 * hold a random handle, so that a copy made with LIKE in another catalog can log in too, while this one is open.
 */
@Internal
public final class CatalogLogin {
    static final ConfigOption<String> OPTION = ConfigOptions.key("catalog-login")
            .stringType()
            .noDefaultValue()
            .withDescription("Set by the catalog: stands for its password, unless the table has its own.");

    private static final Map<String, CatalogLogin> OPEN = new ConcurrentHashMap<>();
    private static final Pattern SECRET = Pattern.compile("(?i)password|@");

    private final String handle = UUID.randomUUID().toString();
    private final String url;
    private final @Nullable String username;
    private final @Nullable String password;
    private final @Nullable String passwordFile;
    private final Map<String, String> properties;
    private final ConnectionOptions connection;

    public CatalogLogin(
            String url,
            @Nullable String username,
            @Nullable String password,
            @Nullable String passwordFile,
            Map<String, String> properties,
            Duration retryTimeout) {
        this.url = url;
        this.username = username;
        this.password = password;
        this.passwordFile = passwordFile;
        this.properties = properties;
        this.connection =
                new ConnectionOptions(url, username, password, properties, retryTimeout).withPasswordFile(passwordFile);
    }

    public ConnectionOptions connection() {
        return connection;
    }

    public void open() {
        OPEN.put(handle, this);
    }

    public void close() {
        OPEN.remove(handle);
    }

    /** The options that a table needs beside its name, in a map that the caller may change. */
    public Map<String, String> tableOptions() {
        Map<String, String> options = new HashMap<>();
        options.put("connector", ConnectorOptions.IDENTIFIER);
        options.put(ConnectorOptions.URL.key(), shownUrl());
        options.put(OPTION.key(), handle);
        if (username != null) {
            options.put(ConnectorOptions.USERNAME.key(), username);
        }
        if (!connection.retryTimeout().equals(ConnectionOptions.DEFAULT_RETRY_TIMEOUT)) {
            options.put(
                    ConnectorOptions.MAX_RETRY_TIMEOUT.key(),
                    connection.retryTimeout().toMillis() + " ms");
        }
        properties.forEach((name, value) -> {
            if (!SECRET.matcher(name).find()) {
                options.put(ConnectorOptions.PROPERTIES_PREFIX + name, value);
            }
        });
        return options;
    }

    /** The open catalog whose table has these options, unless more than its name has been changed or added. */
    public static Optional<CatalogLogin> behind(Map<String, String> tableOptions) {
        Map<String, String> unnamed = new HashMap<>(tableOptions);
        unnamed.remove(ConnectorOptions.TABLE_NAME.key());
        return Optional.ofNullable(OPEN.get(unnamed.getOrDefault(OPTION.key(), "")))
                .filter(login -> login.tableOptions().equals(unnamed));
    }

    private String shownUrl() {
        return SECRET.matcher(url).find() ? "jdbc:mysql://" + connection.addresses() + "/" : url;
    }

    static ConnectionOptions connection(ReadableConfig options, Map<String, String> tableProperties) {
        CatalogLogin login = OPEN.get(options.get(OPTION));
        if (login == null) {
            throw new ValidationException("This table takes its password from a catalog that is no longer open here."
                    + " Declare the table again from the catalog, or give it a 'password'.");
        }
        String tableUrl = options.get(ConnectorOptions.URL);
        Map<String, String> properties = new HashMap<>(login.properties);
        properties.putAll(tableProperties);
        ConnectionOptions connection = new ConnectionOptions(
                        tableUrl.equals(login.shownUrl()) ? login.url : tableUrl,
                        options.get(ConnectorOptions.USERNAME),
                        login.password,
                        properties,
                        options.get(ConnectorOptions.MAX_RETRY_TIMEOUT))
                .withPasswordFile(login.passwordFile);
        if (!connection.addresses().equals(login.connection.addresses())) {
            throw new ValidationException(String.format(
                    "This table's 'url' leads to %s, but its catalog's password is for %s. Give it a 'password'.",
                    connection, login.connection));
        }
        return connection;
    }
}
