package io.github.mysqlexactlyonce.table;

import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.SubmissionCheck;
import io.github.mysqlexactlyonce.source.TableRead;
import io.github.mysqlexactlyonce.source.filter.Filter;
import io.github.mysqlexactlyonce.source.filter.FilterTranslator;
import io.github.mysqlexactlyonce.source.scan.MySqlSource;
import io.github.mysqlexactlyonce.source.scan.Scan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.RowLevelModificationScanContext;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.LookupTableSource.LookupRuntimeProvider;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.connector.source.abilities.SupportsRowLevelModificationScan;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/** What the planner sees of a table that is scanned or looked up. */
class MySqlTableSource
        implements ScanTableSource,
                LookupTableSource,
                SupportsProjectionPushDown,
                SupportsLimitPushDown,
                SupportsReadingMetadata,
                SupportsRowLevelModificationScan {
    private final ReadableConfig options;
    private final boolean mayRestore;
    private TableRead read;
    private long limit = Scan.NO_LIMIT;

    private MySqlTableSource(ReadableConfig options, TableRead read, boolean mayRestore) {
        this.mayRestore = mayRestore;
        this.options = options;
        this.read = read;
    }

    static MySqlTableSource create(ReadableConfig options, TableRead read, boolean mayRestore) {
        return SourceOptions.pushesFilters(options)
                ? new Filtering(options, read, mayRestore)
                : new MySqlTableSource(options, read, mayRestore);
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return ChangelogMode.insertOnly();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        // A restored scan may have finished, and its table be gone.
        SubmissionCheck check = new SubmissionCheck(mayRestore ? () -> {} : read::checkIfReachable);
        return SourceProvider.of(
                new MySqlSource(
                        new Scan(
                                read,
                                SourceOptions.partitioning(options),
                                options.get(SourceOptions.FETCH_SIZE),
                                limit),
                        check),
                SourceOptions.atLeast(1, options, FactoryUtil.SOURCE_PARALLELISM));
    }

    @Override
    public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
        return LookupProviders.create(options, read, context.getKeys());
    }

    @Override
    public boolean supportsNestedProjection() {
        return false;
    }

    @Override
    public void applyProjection(int[][] paths, DataType produced) {
        read = read.project(paths);
    }

    /** So that a table that is declared with the sink's {@code op} column can be read, and a statement can ask for digests. */
    @Override
    public Map<String, DataType> listReadableMetadata() {
        Map<String, DataType> metadata = new LinkedHashMap<>(Map.of(MySqlTableSink.OPERATION, DataTypes.STRING()));
        read.declared().getFieldNames().forEach(name -> metadata.put(name + RowLayout.DIGEST, DataTypes.STRING()));
        return metadata;
    }

    @Override
    public void applyReadableMetadata(List<String> keys, DataType produced) {
        read = read.withMetadata(keys);
        // The planner makes a source anew to share it with a subquery, and then only these say that it feeds a
        // statement.
        read = keys.stream().anyMatch(key -> key.endsWith(RowLayout.DIGEST)) ? read.forUpdate() : read;
    }

    @Override
    public void applyLimit(long limit) {
        this.limit = limit;
    }

    @Override
    public RowLevelModificationScanContext applyRowLevelModificationScan(
            RowLevelModificationType type, @Nullable RowLevelModificationScanContext earlier) {
        RowLevelModificationScanContext context = earlier == null ? new StatementSources() : earlier;
        if (context instanceof StatementSources) {
            ((StatementSources) context).sources.add(this);
        }
        return context;
    }

    @Override
    public DynamicTableSource copy() {
        MySqlTableSource copy = create(options, read, mayRestore);
        copy.limit = limit;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return "MySQL " + read.table();
    }

    /** The tables that one UPDATE or DELETE reads. Only its sink knows which of them are on the servers that it changes. */
    static final class StatementSources implements RowLevelModificationScanContext {
        private final List<MySqlTableSource> sources = new ArrayList<>();

        static void readFromPrimary(@Nullable RowLevelModificationScanContext context, ConnectionOptions changed) {
            if (context instanceof StatementSources) {
                for (MySqlTableSource source : ((StatementSources) context).sources) {
                    if (source.read.connection().addresses().equals(changed.addresses())) {
                        source.read = source.read.forUpdate();
                    }
                }
            }
        }
    }

    /** A class of its own, since Flink rewrites the conditions of any source that has this ability. */
    private static final class Filtering extends MySqlTableSource implements SupportsFilterPushDown {
        Filtering(ReadableConfig options, TableRead read, boolean mayRestore) {
            super(options, read, mayRestore);
        }

        @Override
        public Result applyFilters(List<ResolvedExpression> conditions) {

            FilterTranslator translator = new FilterTranslator(super.read.declared());
            List<Filter> filters = new ArrayList<>();
            List<ResolvedExpression> pushed = new ArrayList<>();
            List<ResolvedExpression> left = new ArrayList<>();
            for (ResolvedExpression condition : conditions) {
                Optional<Filter> filter = translator.translate(condition);
                filter.ifPresent(filters::add);
                (filter.isPresent() ? pushed : left).add(condition);
            }
            super.read = super.read.where(filters);
            return Result.of(pushed, left);
        }
    }
}
