package io.github.mysqlexactlyonce.sink.config;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.MergeRules;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.mysql.sql.TypedNames;
import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.target.ForeignKeys;
import io.github.mysqlexactlyonce.target.Preflight;
import io.github.mysqlexactlyonce.target.SchemaChange;
import io.github.mysqlexactlyonce.target.Target;
import io.github.mysqlexactlyonce.target.bookkeeping.LedgerReader;
import io.github.mysqlexactlyonce.target.encoding.ColumnMapping;
import io.github.mysqlexactlyonce.types.BitByteOrder;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.RowType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that a sink is told, checked. Options that do not go together are refused here, before a job starts. */
@Internal
public final class SinkSpec implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(SinkSpec.class);

    private static final int FIRST_CONNECTIONS = 4;
    private static final int MOST_CONNECTIONS = 8;
    private static final Pattern TABLE_NAME = Pattern.compile("[\\x01-\\uFFFF]{1,64}(?<! )");

    private static final List<ConfigOption<?>> ONLY_EXACTLY_ONCE = List.of(
            SinkOptions.CONNECTIONS,
            SinkOptions.JOURNAL_DIR,
            SinkOptions.JOURNAL_RETENTION,
            SinkOptions.JOURNAL_MAX_BACKLOG,
            SinkOptions.LEDGER_TABLE,
            SinkOptions.ALLOW_REPLAY);
    private static final List<ConfigOption<?>> ONLY_AT_LEAST_ONCE =
            List.of(SinkOptions.BUFFER_FLUSH_MAX_ROWS, SinkOptions.BUFFER_FLUSH_INTERVAL);

    private enum Guarantee {
        EXACTLY_ONCE,
        AT_LEAST_ONCE
    }

    private enum OperatorIds {
        BY_TABLE,
        BY_POSITION
    }

    private final Configuration options = new Configuration();
    private final SinkInput input;
    private final boolean exactlyOnce;
    private final boolean operatorIdsByTable;
    private final RowLayout layout;
    private final Target target;

    public SinkSpec(ConnectionOptions connection, TableName table, ReadableConfig given, SinkInput input) {
        SinkOptions.ALL.forEach(option -> copy(option, given));

        this.input = options.contains(SinkOptions.BIT_BYTE_ORDER)
                ? input.withBitOrder(choice(SinkOptions.BIT_BYTE_ORDER, BitByteOrder.values()))
                : input;
        this.exactlyOnce = choice(SinkOptions.DELIVERY_GUARANTEE, Guarantee.values()) == Guarantee.EXACTLY_ONCE;
        this.operatorIdsByTable = choice(SinkOptions.OPERATOR_IDS, OperatorIds.values()) == OperatorIds.BY_TABLE;
        this.layout = input.hasShape()
                ? LayoutOptions.layout(input, options)
                : input.fields.layout(List.of(), new MergeRules(Set.of(), false, MergeRules.NO_VERSION));
        this.target = new Target(
                connection,
                table,
                exactlyOnce ? besides(table, SinkOptions.LEDGER_TABLE) : null,
                options.contains(SinkOptions.DEAD_LETTER_TABLE) ? besides(table, SinkOptions.DEAD_LETTER_TABLE) : null,
                options.getOptional(SinkOptions.COLUMN_MAPPING)
                        .map(ColumnMapping::parse)
                        .orElse(ColumnMapping.NONE),
                choice(SinkOptions.SCHEMA_CHANGE, SchemaChange.values()),
                choice(SinkOptions.FOREIGN_KEYS, ForeignKeys.values()),
                input.hasManyTables,
                previousNames(table));
        validate();
    }

    private SinkSpec(SinkSpec sink, TableName table, SinkInput input) {
        this.options.addAll(sink.options);
        this.input = input.forManyTables();
        this.exactlyOnce = sink.exactlyOnce;
        this.operatorIdsByTable = sink.operatorIdsByTable;
        this.layout = LayoutOptions.layout(input, options);
        this.target = sink.target.forTable(table);
        LayoutOptions.requireWorkable(target.mapping(), layout);
    }

    /** The same options, for one of the sink's many tables. */
    public SinkSpec forTable(TableName table, SinkInput itsInput) {
        try {
            return new SinkSpec(this, table, itsInput);
        } catch (ValidationException e) {
            throw new ValidationException("Cannot write " + table + ": " + e.getMessage(), e);
        }
    }

    public boolean hasManyTables() {
        return input.hasManyTables;
    }

    /** Refuses a name that came with a record, unless the sink may write such a table. */
    public void requireWritable(TableName table) throws IOException {
        String name = table.table();
        if (!TABLE_NAME.matcher(name).matches()) {
            throw new IOException("A record names the table " + Sql.name(name)
                    + ", but a name has 1 to 64 characters and ends with no space. Correct the name.");
        }
        if (target.isOwnTable(table)) {
            throw new IOException(
                    "A record names " + table
                            + ", which the sink keeps for itself. Leave that table out, or set 'sink.ledger-table' or 'sink.dead-letter-table' to another.");
        }
    }

    public <T> T get(ConfigOption<T> option) {
        return options.get(option);
    }

    Optional<String> journalDir() {
        return options.getOptional(SinkOptions.JOURNAL_DIR).map(String::strip);
    }

    public boolean isExactlyOnce() {
        return exactlyOnce;
    }

    public SinkInput input() {
        return input;
    }

    public RowLayout layout() {
        return layout;
    }

    public Target target() {
        return target;
    }

    public Preflight preflight() {
        return new Preflight(target, input.fields, layout);
    }

    public boolean deletes() {
        return input.overwrites || ((input.retracts || input.hasOperation()) && !get(SinkOptions.IGNORE_DELETE));
    }

    /** The most that apply rows at once, and so the lanes that a stage is split into. */
    public int connections() {
        return options.getOptional(SinkOptions.CONNECTIONS).orElse(MOST_CONNECTIONS);
    }

    /** How many apply rows until the sink has measured what helps. */
    public int firstConnections() {
        return options.getOptional(SinkOptions.CONNECTIONS).orElse(FIRST_CONNECTIONS);
    }

    public LedgerReader ledgerReader() {
        return new LedgerReader(target.connection(), besides(target.table(), SinkOptions.LEDGER_TABLE), target.table());
    }

    public boolean hasOperatorIdsByTable() {
        return operatorIdsByTable;
    }

    /** The names under which this sink's state may have been stored, the oldest first and today's last. */
    public List<String> tableNames() {
        return Stream.concat(previousNames(target.table()).stream(), Stream.of(target.table()))
                .map(TableName::toString)
                .collect(toList());
    }

    private List<TableName> previousNames(TableName table) {
        return options.getOptional(SinkOptions.PREVIOUS_TABLE_NAMES).stream()
                .flatMap(typed -> TypedNames.splitList(typed).stream())
                .map(name ->
                        TableName.parse(SinkOptions.PREVIOUS_TABLE_NAMES.key(), name, Optional.of(table.database())))
                .collect(toList());
    }

    public void logOptionsWithoutEffect() {
        List<String> idle = Stream.concat(
                        (exactlyOnce ? ONLY_AT_LEAST_ONCE : ONLY_EXACTLY_ONCE).stream(),
                        Stream.of(SinkOptions.MAX_RETRIES))
                .filter(options::contains)
                .map(ConfigOption::key)
                .collect(toList());
        if (!idle.isEmpty()) {
            LOG.warn(
                    "The options {} have no effect when {} is written {}.",
                    idle,
                    target.table(),
                    exactlyOnce ? "exactly once" : "at least once");
        }
    }

    private void validate() {
        LayoutOptions.requireWorkable(target.mapping(), layout);
        require(
                !exactlyOnce
                        || !target.hasDeadLetters()
                        || !besides(target.table(), SinkOptions.DEAD_LETTER_TABLE)
                                .equals(besides(target.table(), SinkOptions.LEDGER_TABLE)),
                "'sink.dead-letter-table' and 'sink.ledger-table' name the same table. Give each its own.");
        require(
                get(SinkOptions.MAX_ROW_WAIT).toSeconds() <= Change.LONGEST_WAIT_SECONDS,
                "'sink.max-row-wait' must be at most 9 h.");
        require(connections() >= 1, "'sink.connections' must be at least 1.");
        require(get(SinkOptions.BUFFER_FLUSH_MAX_ROWS) >= 0, "'sink.buffer-flush.max-rows' must not be negative.");
        require(
                exactlyOnce || !get(SinkOptions.ATOMIC_CHECKPOINTS),
                "'sink.atomic-checkpoints' needs 'sink.delivery-guarantee' = 'exactly-once': at least once, rows are written between checkpoints.");
        require(
                exactlyOnce || !input.overwrites,
                "INSERT OVERWRITE needs 'sink.delivery-guarantee' = 'exactly-once': at least once, rows are written before the input is complete.");
        require(
                !input.overwrites || !input.hasManyTables,
                "INSERT OVERWRITE replaces one table, so it does not go with the metadata column 'table'.");
        for (RowType.RowField field : input.fields.unsupported()) {
            require(
                    false,
                    "MySQL has no type for the column " + Sql.name(field.getName()) + " "
                            + field.getType().asSummaryString() + ". CAST it to STRING or BYTES in the query.");
        }
    }

    private TableName besides(TableName table, ConfigOption<String> option) {
        TableName own = TableName.parse(option.key(), get(option), Optional.of(table.database()));
        require(
                !own.equals(table),
                "'" + option.key() + "' names the table that the sink writes. Give it a table of its own.");
        return own;
    }

    private <T> void copy(ConfigOption<T> option, ReadableConfig from) {
        from.getOptional(option)
                .filter(value -> !value.toString().isBlank())
                .ifPresent(value -> options.set(option, value));
    }

    private <E extends Enum<E>> E choice(ConfigOption<String> option, E[] choices) {
        String typed = get(option).strip().replaceAll("[-_ ]", "_");
        return Arrays.stream(choices)
                .filter(choice -> choice.name().equalsIgnoreCase(typed))
                .findFirst()
                .orElseThrow(() -> new ValidationException(String.format(
                        "'%s' is '%s', but must be one of %s.",
                        option.key(),
                        get(option),
                        Arrays.toString(choices).toLowerCase(Locale.ROOT).replace('_', '-'))));
    }

    public static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new ValidationException(otherwise);
        }
    }
}
