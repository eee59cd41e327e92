package io.github.mysqlexactlyonce.table;

import io.github.mysqlexactlyonce.source.scan.Partitioning;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.source.lookup.LookupOptions;
import org.apache.flink.table.factories.FactoryUtil;
import org.jspecify.annotations.Nullable;

/** The options of scans and lookups. Those of the caches are Flink's own {@link LookupOptions}. */
final class SourceOptions {
    /** Whether MySQL evaluates filters. */
    public enum FilterPolicy {
        ALWAYS,
        NEVER
    }

    static final ConfigOption<String> PARTITION_COLUMN = ConfigOptions.key("scan.partition.column")
            .stringType()
            .noDefaultValue()
            .withDescription("A numeric, date or timestamp column to split the scan by, in place of the primary key.");
    static final ConfigOption<Integer> PARTITION_NUM = ConfigOptions.key("scan.partition.num")
            .intType()
            .noDefaultValue()
            .withDescription("How many ranges of that column to read. By default, the scan's parallelism.");
    static final ConfigOption<String> PARTITION_LOWER_BOUND = ConfigOptions.key("scan.partition.lower-bound")
            .stringType()
            .noDefaultValue()
            .withDescription("Rows with a smaller value in that column are not read.");
    static final ConfigOption<String> PARTITION_UPPER_BOUND = ConfigOptions.key("scan.partition.upper-bound")
            .stringType()
            .noDefaultValue()
            .withDescription("Rows with a larger value in that column are not read.");
    static final ConfigOption<Integer> FETCH_SIZE = ConfigOptions.key("scan.fetch-size")
            .intType()
            .defaultValue(0)
            .withDescription(
                    "The most rows taken from the connection at a time; 0 or less leaves it to the connector.");
    static final ConfigOption<Boolean> AUTO_COMMIT = ConfigOptions.key("scan.auto-commit")
            .booleanType()
            .defaultValue(true)
            .withDescription("Has no effect: rows stream either way.");
    static final ConfigOption<FilterPolicy> FILTER_POLICY = ConfigOptions.key("filter.handling.policy")
            .enumType(FilterPolicy.class)
            .defaultValue(FilterPolicy.ALWAYS)
            .withDescription("Whether MySQL evaluates the filters that it can.");
    static final ConfigOption<Boolean> LOOKUP_ASYNC = ConfigOptions.key("lookup.async")
            .booleanType()
            .defaultValue(true)
            .withDescription("Whether a lookup join gathers waiting keys into one query.");
    static final ConfigOption<Long> LEGACY_CACHE_MAX_ROWS = ConfigOptions.key("lookup.cache.max-rows")
            .longType()
            .defaultValue(-1L)
            .withDescription("If positive, turns on a PARTIAL cache of this size.");
    static final ConfigOption<Duration> LEGACY_CACHE_TTL = ConfigOptions.key("lookup.cache.ttl")
            .durationType()
            .defaultValue(Duration.ofSeconds(10))
            .withDescription("How long that cache keeps a row.");
    static final ConfigOption<Boolean> LEGACY_CACHE_MISSING_KEY = ConfigOptions.key("lookup.cache.caching-missing-key")
            .booleanType()
            .defaultValue(true)
            .withDescription("Whether that cache remembers keys that have no row.");

    static final Set<ConfigOption<?>> ALL = Set.of(
            PARTITION_COLUMN,
            PARTITION_NUM,
            PARTITION_LOWER_BOUND,
            PARTITION_UPPER_BOUND,
            FETCH_SIZE,
            AUTO_COMMIT,
            FactoryUtil.SOURCE_PARALLELISM,
            FILTER_POLICY,
            LOOKUP_ASYNC,
            LEGACY_CACHE_MAX_ROWS,
            LEGACY_CACHE_TTL,
            LEGACY_CACHE_MISSING_KEY,
            LookupOptions.MAX_RETRIES,
            LookupOptions.CACHE_TYPE,
            LookupOptions.PARTIAL_CACHE_MAX_ROWS,
            LookupOptions.PARTIAL_CACHE_EXPIRE_AFTER_ACCESS,
            LookupOptions.PARTIAL_CACHE_EXPIRE_AFTER_WRITE,
            LookupOptions.PARTIAL_CACHE_CACHE_MISSING_KEY,
            LookupOptions.FULL_CACHE_RELOAD_STRATEGY,
            LookupOptions.FULL_CACHE_PERIODIC_RELOAD_INTERVAL,
            LookupOptions.FULL_CACHE_PERIODIC_RELOAD_SCHEDULE_MODE,
            LookupOptions.FULL_CACHE_TIMED_RELOAD_ISO_TIME,
            LookupOptions.FULL_CACHE_TIMED_RELOAD_INTERVAL_IN_DAYS);

    private SourceOptions() {}

    static boolean pushesFilters(ReadableConfig options) {
        return options.get(FILTER_POLICY) == FilterPolicy.ALWAYS;
    }

    static boolean hasBounds(ReadableConfig options) {
        return options.get(PARTITION_LOWER_BOUND) != null || options.get(PARTITION_UPPER_BOUND) != null;
    }

    static @Nullable Partitioning partitioning(ReadableConfig options) {
        String column = options.get(PARTITION_COLUMN);
        if (column != null) {
            return new Partitioning(
                    column,
                    atLeast(1, options, PARTITION_NUM),
                    options.get(PARTITION_LOWER_BOUND),
                    options.get(PARTITION_UPPER_BOUND));
        }
        for (ConfigOption<?> option : List.of(PARTITION_NUM, PARTITION_LOWER_BOUND, PARTITION_UPPER_BOUND)) {
            if (options.getOptional(option).isPresent()) {
                throw new ValidationException(String.format(
                        "'%s' needs '%s'. Name a column, or remove the option to split the scan by the primary key.",
                        option.key(), PARTITION_COLUMN.key()));
            }
        }
        return null;
    }

    /** The option's value if the user has set one. */
    static @Nullable Integer atLeast(int least, ReadableConfig options, ConfigOption<Integer> option) {
        Integer value = options.getOptional(option).orElse(null);
        if (value != null && value < least) {
            throw new ValidationException(
                    String.format("'%s' is %d, but must be at least %d.", option.key(), value, least));
        }
        return value;
    }
}
