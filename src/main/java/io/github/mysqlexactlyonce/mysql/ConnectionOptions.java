package io.github.mysqlexactlyonce.mysql;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.mysql.cj.MysqlType;
import com.mysql.cj.conf.ConnectionUrl;
import com.mysql.cj.conf.HostInfo;
import com.mysql.cj.conf.PropertyDefinitions;
import com.mysql.cj.exceptions.CJException;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** Where MySQL is, who logs in, and how long to keep trying. */
@Internal
public final class ConnectionOptions implements Serializable {
    private static final long serialVersionUID = 1L;

    static {
        // That thread would outlive the job and pin its class loader. Every connection here is closed by its pool.
        System.getProperties().putIfAbsent(PropertyDefinitions.SYSP_disableAbandonedConnectionCleanup, "true");
    }

    public static final Duration DEFAULT_RETRY_TIMEOUT = Duration.ofMinutes(5);

    /** A property that the driver ignores, but that keeps these sessions out of others' pools. */
    static final String ADDED_SQL_MODE = "addedSqlMode";

    /** Another that the driver ignores. Pools are shared among tables, so it is no part of their key. */
    private static final String TABLE = "tableForTheLog";

    /** Used where neither the URL nor the user's properties say otherwise. */
    private static final Map<String, String> DEFAULTS = Map.of(
            "connectTimeout", "3000",
            "socketTimeout", "30000",
            "connectionAttributes", "program_name:mysql-exactly-once");

    /** What the connector's statements and its failure handling rely on. */
    private static final Map<String, String> REQUIRED = Map.ofEntries(
            Map.entry("characterEncoding", "UTF-8"),
            Map.entry("characterSetResults", "UTF-8"),
            Map.entry("connectionCollation", "utf8mb4_general_ci"),
            Map.entry("autoReconnect", "false"),
            Map.entry("autoReconnectForPools", "false"),
            Map.entry("allowMultiQueries", "false"),
            Map.entry("useLocalSessionState", "true"),
            Map.entry("useLocalTransactionState", "false"),
            Map.entry("jdbcCompliantTruncation", "false"),
            Map.entry("useCursorFetch", "false"),
            Map.entry("tinyInt1isBit", "false"),
            Map.entry("yearIsDateType", "false"),
            Map.entry("openTelemetry", "DISABLED"));

    private final String url;
    private final Properties properties = new Properties();
    private final Duration retryTimeout;
    private final boolean tinyInt1IsBoolean;
    private final @Nullable PasswordFile passwordFile;

    /** Throws {@link IllegalArgumentException} for a URL that the driver cannot use. */
    public ConnectionOptions(
            String url,
            @Nullable String username,
            @Nullable String password,
            Map<String, String> driverProperties,
            Duration retryTimeout) {
        this.url = url.strip().replaceFirst("(?i)^(jdbc:)?mysql(?=[:+])", "jdbc:mysql");
        this.retryTimeout = retryTimeout;
        this.passwordFile = null;
        properties.putAll(driverProperties);
        if (username != null) {
            properties.put("user", username);
        }
        if (password != null) {
            properties.put("password", password);
        }
        Map<String, String> given = hosts().get(0).getHostProperties();
        tinyInt1IsBoolean = isOn(given.getOrDefault("tinyInt1isBit", "true"));
        DEFAULTS.forEach((name, value) -> properties.put(name, given.getOrDefault(name, value)));
        given.forEach(this::nameOwnDriverClasses);
        properties.putAll(REQUIRED);
    }

    private ConnectionOptions(
            ConnectionOptions base, Map<String, String> otherProperties, @Nullable PasswordFile passwordFile) {
        this.url = base.url;
        this.retryTimeout = base.retryTimeout;
        this.tinyInt1IsBoolean = base.tinyInt1IsBoolean;
        this.passwordFile = passwordFile;
        properties.putAll(base.properties);
        properties.putAll(otherProperties);
    }

    /** Takes the password from this file, if one is named. It need not exist where no connection is made. */
    public ConnectionOptions withPasswordFile(@Nullable String path) {
        if (path == null) {
            return this;
        }
        if (hosts().stream()
                .anyMatch(host -> !Objects.toString(host.getPassword(), "").isEmpty())) {
            throw new IllegalArgumentException(
                    "There is both a 'password-file' and a password, in 'password', 'url' or 'properties.password'. Remove one of them.");
        }
        return new ConnectionOptions(this, Map.of(), new PasswordFile(path));
    }

    /** False where the password is in a file that this machine lacks, as a client that only submits jobs may. */
    boolean canLogInHere() {
        return passwordFile == null || passwordFile.isReadable();
    }

    Optional<PasswordFile> passwordFile() {
        return Optional.ofNullable(passwordFile);
    }

    /** For sessions that have this SQL mode too. */
    public ConnectionOptions withSqlMode(String mode) {
        return with(Map.of(ADDED_SQL_MODE, mode));
    }

    /** For sessions whose lines in the log name this table. */
    public ConnectionOptions forTable(String table) {
        return with(Map.of(TABLE, table));
    }

    /** The servers stand in where there is none, as for a catalog. */
    String table() {
        return properties.containsKey(TABLE) ? properties.getProperty(TABLE) : addresses();
    }

    /** The bundle has the driver in another package. Its usual one is spelt in pieces, or shading would move that too. */
    private void nameOwnDriverClasses(String property, @Nullable String value) {
        String usual = String.join(".", "com", "mysql", "cj", "");
        if (value != null
                && value.contains(usual)
                && !property.toLowerCase(Locale.ROOT).contains("password")) {
            String own = MysqlType.class.getPackageName() + ".";
            properties.put(property, value.replaceAll("(?<![\\w.])" + Pattern.quote(usual), own));
        }
    }

    private ConnectionOptions with(Map<String, String> otherProperties) {
        return new ConnectionOptions(this, otherProperties, passwordFile);
    }

    public Duration retryTimeout() {
        return retryTimeout;
    }

    /** The database that the URL names, if any. */
    public Optional<String> database() {
        return Optional.ofNullable(hosts().get(0).getDatabase()).filter(name -> !name.isEmpty());
    }

    /** Such as {@code db1:3306,db2:3306}: safe to show, unlike the URL. */
    public String addresses() {
        return hosts().stream().map(HostInfo::getHostPortPair).collect(joining(","));
    }

    /** True unless the user has set {@code allowLoadLocalInfile=false}. */
    public boolean allowsLocalInfile() {
        return isOn(hosts().get(0).getHostProperties().getOrDefault("allowLoadLocalInfile", "true"));
    }

    /** False where the user has set {@code tinyInt1isBit=false}. */
    public boolean tinyInt1IsBoolean() {
        return tinyInt1IsBoolean;
    }

    public ZeroDates zeroDates() {
        return ZeroDates.of(hosts().get(0).getProperty("zeroDateTimeBehavior"));
    }

    /** Equal where one's connections can serve the other, given its {@link #database()}. It holds the password. */
    Object poolKey() {
        return withoutDatabase().forTable("").hosts().stream()
                .map(host -> List.of(
                        host.getHostPortPair(),
                        String.valueOf(host.getUser()),
                        String.valueOf(host.getPassword()),
                        Objects.toString(passwordFile, ""),
                        host.getHostProperties()))
                .collect(toList());
    }

    /** Unless the driver is to create it as it connects. */
    ConnectionOptions withoutDatabase() {
        return isOn(hosts().get(0).getProperty("createDatabaseIfNotExist")) ? this : with(Map.of("dbname", ""));
    }

    private static boolean isOn(@Nullable String value) {
        return "true".equalsIgnoreCase(value) || "yes".equalsIgnoreCase(value);
    }

    /** Zero where the user has turned the time-out off. */
    int socketTimeoutMillis() {
        return Integer.parseInt(properties.getProperty("socketTimeout").strip());
    }

    List<HostInfo> hosts() {
        try {
            return ConnectionUrl.getConnectionUrlInstance(url, properties).getHostsList();
        } catch (
                @SuppressWarnings("UnusedException")
                CJException mayQuoteThePassword) {
            throw new IllegalArgumentException("The option 'url' is not a MySQL JDBC URL. Write it as"
                    + " jdbc:mysql://host:3306/database?name=value, with commas between several hosts,"
                    + " and percent-encode any of & = @ % in a value.");
        }
    }

    @Override
    public String toString() {
        return addresses();
    }
}
