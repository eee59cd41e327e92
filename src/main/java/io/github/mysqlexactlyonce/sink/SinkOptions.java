package io.github.mysqlexactlyonce.sink;

import java.time.Duration;
import java.util.Set;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;

/** The options for writing, in SQL and in {@link MySqlSinkBuilder#setOption}. */
@PublicEvolving
public final class SinkOptions {
    public static final ConfigOption<String> DELIVERY_GUARANTEE = ConfigOptions.key("sink.delivery-guarantee")
            .stringType()
            .defaultValue("exactly-once")
            .withDescription("'at-least-once' writes without waiting for checkpoints.");
    public static final ConfigOption<Integer> CONNECTIONS = ConfigOptions.key("sink.connections")
            .intType()
            .noDefaultValue()
            .withDescription("The most connections that apply rows. By default the sink finds the number, up to 8.");
    public static final ConfigOption<String> JOURNAL_DIR = ConfigOptions.key("sink.journal.dir")
            .stringType()
            .noDefaultValue()
            .withDescription("A folder that all TaskManagers share. By default it is beside the checkpoints.");
    public static final ConfigOption<Duration> JOURNAL_RETENTION = ConfigOptions.key("sink.journal.retention")
            .durationType()
            .defaultValue(Duration.ofMinutes(15))
            .withDescription("How long applied rows are kept, to repair a replica that is promoted without them.");
    public static final ConfigOption<MemorySize> JOURNAL_MAX_BACKLOG = ConfigOptions.key("sink.journal.max-backlog")
            .memoryType()
            .defaultValue(MemorySize.ofMebiBytes(1024))
            .withDescription("How many rows, by their size, may wait in the journal before the writers stop.");

    public static final ConfigOption<Duration> MAX_ROW_WAIT = ConfigOptions.key("sink.max-row-wait")
            .durationType()
            .defaultValue(Duration.ofMinutes(10))
            .withDescription("How long a row may wait for another table's row before it is a bad row.");

    public static final ConfigOption<String> OPERATOR_IDS = ConfigOptions.key("sink.operator-ids")
            .stringType()
            .defaultValue("by-table")
            .withDescription("'by-position' restores a savepoint whose sink had no operator ids of its own.");

    public static final ConfigOption<String> PREVIOUS_TABLE_NAMES = ConfigOptions.key("sink.previous-table-names")
            .stringType()
            .noDefaultValue()
            .withDescription("The names that the table had when this job's state was stored, the oldest first.");

    public static final ConfigOption<String> LEDGER_TABLE = ConfigOptions.key("sink.ledger-table")
            .stringType()
            .defaultValue("flink_sink_ledger")
            .withDescription("The table that records what is applied.");
    public static final ConfigOption<Boolean> ALLOW_REPLAY = ConfigOptions.key("sink.allow-replay")
            .booleanType()
            .defaultValue(false)
            .withDescription("Go on from a state that MySQL has moved past, even if that duplicates rows.");
    public static final ConfigOption<Boolean> ATOMIC_CHECKPOINTS = ConfigOptions.key("sink.atomic-checkpoints")
            .booleanType()
            .defaultValue(false)
            .withDescription("Apply each checkpoint in one transaction.");
    public static final ConfigOption<String> DEAD_LETTER_TABLE = ConfigOptions.key("sink.dead-letter-table")
            .stringType()
            .noDefaultValue()
            .withDescription("Where bad rows go. Without it, a bad row fails the job.");
    public static final ConfigOption<String> COLUMN_MAPPING = ConfigOptions.key("sink.column-mapping")
            .stringType()
            .noDefaultValue()
            .withDescription("old:new for a renamed column and old: for a dropped one, with commas between.");
    public static final ConfigOption<String> SCHEMA_CHANGE = ConfigOptions.key("sink.schema-change")
            .stringType()
            .defaultValue("adapt")
            .withDescription(
                    "'evolve' also creates the table, adds columns and widens types; 'fail' stops at any change.");
    public static final ConfigOption<String> FOREIGN_KEYS = ConfigOptions.key("sink.foreign-keys")
            .stringType()
            .defaultValue("check")
            .withDescription("'trust' lets rows come in any order, for a copy of a database that has checked them.");

    public static final ConfigOption<String> BIT_BYTE_ORDER = ConfigOptions.key("sink.bit-byte-order")
            .stringType()
            .noDefaultValue()
            .withDescription(
                    "How bytes fill a BIT column of over 8 bits: 'big-endian', or 'little-endian' as from mysql-cdc.");

    public static final ConfigOption<String> UPDATE_COLUMNS = ConfigOptions.key("sink.update-columns")
            .stringType()
            .noDefaultValue()
            .withDescription("The only columns that an existing row takes.");
    public static final ConfigOption<Boolean> IGNORE_NULL_WHEN_UPDATE = ConfigOptions.key(
                    "sink.ignore-null-when-update")
            .booleanType()
            .defaultValue(false)
            .withDescription("NULL leaves an existing row's value.");
    public static final ConfigOption<Boolean> IGNORE_DELETE = ConfigOptions.key("sink.ignore-delete")
            .booleanType()
            .defaultValue(false)
            .withDescription("Never delete a row.");
    public static final ConfigOption<Boolean> UPDATE_ONLY = ConfigOptions.key("sink.update-only")
            .booleanType()
            .defaultValue(false)
            .withDescription("Never insert a row: skip a change whose key the table lacks.");

    public static final ConfigOption<Boolean> CLEAR_ON_DELETE = ConfigOptions.key("sink.clear-on-delete")
            .booleanType()
            .defaultValue(false)
            .withDescription("A delete keeps the row, and sets the columns that this sink updates to NULL.");

    public static final ConfigOption<String> VERSION_COLUMN = ConfigOptions.key("sink.version-column")
            .stringType()
            .noDefaultValue()
            .withDescription(
                    "Skip a change whose value here is less than the stored row's. A delete with NULL here always deletes.");
    public static final ConfigOption<Integer> BUFFER_FLUSH_MAX_ROWS = ConfigOptions.key("sink.buffer-flush.max-rows")
            .intType()
            .defaultValue(20_000)
            .withDescription("At least once: write when this many rows wait. 0 turns it off.");
    public static final ConfigOption<Duration> BUFFER_FLUSH_INTERVAL = ConfigOptions.key("sink.buffer-flush.interval")
            .durationType()
            .defaultValue(Duration.ofSeconds(1))
            .withDescription("At least once: write this often. 0 turns it off.");
    public static final ConfigOption<Integer> MAX_RETRIES = ConfigOptions.key("sink.max-retries")
            .intType()
            .noDefaultValue()
            .withDescription("Has no effect: 'connection.max-retry-timeout' ends the retries.");

    public static final Set<ConfigOption<?>> ALL = Set.of(
            DELIVERY_GUARANTEE,
            CONNECTIONS,
            JOURNAL_DIR,
            JOURNAL_RETENTION,
            JOURNAL_MAX_BACKLOG,
            MAX_ROW_WAIT,
            OPERATOR_IDS,
            PREVIOUS_TABLE_NAMES,
            LEDGER_TABLE,
            ALLOW_REPLAY,
            ATOMIC_CHECKPOINTS,
            DEAD_LETTER_TABLE,
            COLUMN_MAPPING,
            SCHEMA_CHANGE,
            FOREIGN_KEYS,
            BIT_BYTE_ORDER,
            UPDATE_COLUMNS,
            IGNORE_NULL_WHEN_UPDATE,
            IGNORE_DELETE,
            UPDATE_ONLY,
            CLEAR_ON_DELETE,
            VERSION_COLUMN,
            BUFFER_FLUSH_MAX_ROWS,
            BUFFER_FLUSH_INTERVAL,
            MAX_RETRIES);

    private SinkOptions() {}
}
