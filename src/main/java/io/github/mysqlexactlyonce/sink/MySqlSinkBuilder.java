package io.github.mysqlexactlyonce.sink;

import static io.github.mysqlexactlyonce.sink.config.SinkSpec.require;

import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.sink.config.SinkInput;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.sink.writer.RowRouter;
import io.github.mysqlexactlyonce.target.encoding.InputFields;
import java.time.Duration;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

/**
 * Builds a {@link MySqlSink}. The URL, the table, the columns and a mapper are required.
 *
 * @param <T> the stream's records
 */
@PublicEvolving
public final class MySqlSinkBuilder<T> {
    private final Configuration options = new Configuration();
    private final Map<String, String> driverProperties = new HashMap<>();
    private @Nullable String url;
    private @Nullable String table;
    private @Nullable String username;
    private @Nullable String password;
    private @Nullable String passwordFile;
    private @Nullable DataType columns;
    private @Nullable Function<DataType, SerializableFunction<T, RowData>> mapper;
    private RowRouter.@Nullable TableSelector<T> selector;
    private List<String> key = List.of();
    private Duration retryTimeout = ConnectionOptions.DEFAULT_RETRY_TIMEOUT;
    private ZoneId zone = ZoneId.systemDefault();

    MySqlSinkBuilder() {}

    /** A JDBC URL, which may list several hosts. */
    public MySqlSinkBuilder<T> setUrl(String url) {
        this.url = url;
        return this;
    }

    /** As {@code table} or {@code database.table}. */
    public MySqlSinkBuilder<T> setTable(String table) {
        this.table = table;
        return this;
    }

    /**
     * Sends each record to the table that it names, in the database of {@link #setTable}, or to that table if it names
     * none. The name is taken as it is, without quotes.
     */
    public MySqlSinkBuilder<T> setTableSelector(SerializableFunction<T, @Nullable String> toTable) {
        this.selector = toTable::apply;
        return this;
    }

    public MySqlSinkBuilder<T> setUsername(String username) {
        this.username = username;
        return this;
    }

    public MySqlSinkBuilder<T> setPassword(String password) {
        this.password = password;
        return this;
    }

    /** In place of {@link #setPassword}: a local file on each TaskManager, which is read for each new connection. */
    public MySqlSinkBuilder<T> setPasswordFile(String path) {
        this.passwordFile = path;
        return this;
    }

    /** The columns that the mapper fills, in its order. */
    public MySqlSinkBuilder<T> setColumns(DataTypes.Field... fields) {
        this.columns = DataTypes.ROW(fields);
        return this;
    }

    /** The columns of a unique key in MySQL. With it, rows are upserted or deleted as their {@code RowKind} says. */
    public MySqlSinkBuilder<T> setPrimaryKey(String... columnNames) {
        this.key = List.of(columnNames);
        return this;
    }

    /** Turns a record into a row, with its fields by position or by name. */
    public MySqlSinkBuilder<T> setMapper(SerializableFunction<T, Row> toRow) {
        this.mapper = type -> new RowConverter<>(toRow, type);
        return this;
    }

    /** Like {@link #setMapper}, for records that are already in Flink's internal form. */
    public MySqlSinkBuilder<T> setRowDataMapper(SerializableFunction<T, RowData> toRow) {
        this.mapper = type -> toRow;
        return this;
    }

    /** Sets one of {@link SinkOptions}. */
    public <V> MySqlSinkBuilder<T> setOption(ConfigOption<V> option, V value) {
        require(SinkOptions.ALL.contains(option), "'" + option.key() + "' is not one of SinkOptions.");
        options.set(option, value);
        return this;
    }

    public MySqlSinkBuilder<T> setDriverProperty(String name, String value) {
        driverProperties.put(name, value);
        return this;
    }

    /** How long to keep trying without progress before the job fails. */
    public MySqlSinkBuilder<T> setMaxRetryTimeout(Duration timeout) {
        this.retryTimeout = timeout;
        return this;
    }

    /** The clock by which an instant goes into a DATETIME or DATE column; by default the submitting JVM's. */
    public MySqlSinkBuilder<T> setTimeZone(ZoneId zone) {
        this.zone = zone;
        return this;
    }

    public MySqlSink<T> build() {
        ConnectionOptions connection = new ConnectionOptions(
                        given(url, "setUrl"), username, password, driverProperties, retryTimeout)
                .withPasswordFile(passwordFile);
        TableName name = TableName.parse("table-name", given(table, "setTable"), connection.database());
        DataType type = given(columns, "setColumns");
        RowType row = (RowType) type.getLogicalType();
        InputFields fields = InputFields.all(row, zone);
        // Nothing says in advance whether a stream deletes, so a missing right to is only found when one does.
        SinkInput input = new SinkInput(fields, row.getFieldNames(), key, false, false);
        return MySqlSink.of(
                new SinkSpec(connection, name, options, selector == null ? input : input.forManyTables()),
                given(mapper, "setMapper").apply(type),
                selector);
    }

    private static <V> V given(@Nullable V value, String setter) {
        if (value == null) {
            throw new ValidationException("Call " + setter + "() before build().");
        }
        return value;
    }
}
