package io.github.mysqlexactlyonce.testing;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.connector.datagen.source.GeneratorFunction;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.StringUtils;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Flink's SQL and DataStream environments on an embedded cluster. Closing it cancels the job that still runs. */
public final class FlinkJob implements AutoCloseable {
    /** As the value of a setting, removes its default. */
    public static final String UNSET = "<unset>";

    /** The setting that names the savepoint or checkpoint to start from. */
    public static final String RESTORE_FROM = "execution.state-recovery.path";

    private static final Duration TIME_LIMIT = Duration.ofMinutes(2);
    private static final Path TEMPORARY = temporaryFolder();

    private final Path checkpointDir;
    private final StreamExecutionEnvironment env;
    private final StreamTableEnvironment tables;
    private JobClient job;

    private FlinkJob(Map<String, String> modeDefaults, Map<String, String> overrides) {
        checkpointDir = TEMPORARY.resolve(UUID.randomUUID().toString());
        Map<String, String> settings = new HashMap<>(modeDefaults);
        settings.put("parallelism.default", "2");
        settings.put("restart-strategy.type", "none");
        settings.put("table.local-time-zone", "UTC");
        settings.put("execution.checkpointing.dir", checkpointDir.toUri().toString());
        settings.putAll(Loopback.FLINK_SETTINGS);
        settings.putAll(overrides);
        settings.values().removeIf(UNSET::equals);
        Configuration configuration = Configuration.fromMap(settings);
        env = StreamExecutionEnvironment.getExecutionEnvironment(configuration);
        tables = StreamTableEnvironment.create(
                env,
                EnvironmentSettings.newInstance()
                        .withConfiguration(configuration)
                        .build());
    }

    public static FlinkJob streaming() {
        return streaming(Map.of());
    }

    /** Unless the settings differ: parallelism 2, no restarts, UTC, and a checkpoint every 200 ms. */
    public static FlinkJob streaming(Map<String, String> settings) {
        return new FlinkJob(Map.of("execution.checkpointing.interval", "200 ms"), settings);
    }

    public static FlinkJob batch() {
        return batch(Map.of());
    }

    public static FlinkJob batch(Map<String, String> settings) {
        return new FlinkJob(Map.of("execution.runtime-mode", "BATCH"), settings);
    }

    public StreamExecutionEnvironment env() {
        return env;
    }

    public StreamTableEnvironment tables() {
        return tables;
    }

    /** Where checkpoints go unless the settings say otherwise. It outlives the job, but not the JVM. */
    public Path checkpointDir() {
        return checkpointDir;
    }

    public void declare(String name, String columns, Map<String, String> options) {
        tables.executeSql(ddl(name, columns, options));
    }

    public static String ddl(String name, String columns, Map<String, String> options) {
        String with = options.entrySet().stream()
                .map(option ->
                        "'" + option.getKey() + "' = '" + option.getValue().replace("'", "''") + "'")
                .collect(joining(", "));
        return "CREATE TABLE " + name + " (" + columns + ") WITH (" + with + ")";
    }

    /** A source that gives the same records again after a restart. A rate of 0 means as fast as possible. */
    public <T> DataStream<T> generate(
            long count, int perSecond, TypeInformation<T> type, GeneratorFunction<Long, T> record) {
        var rate = perSecond == 0 ? RateLimiterStrategy.noOp() : RateLimiterStrategy.perSecond(perSecond);
        return env.fromSource(
                new DataGeneratorSource<>(record, count, rate, type), WatermarkStrategy.noWatermarks(), "generated");
    }

    /** Declares a generated view whose column {@code n} holds each number from 0 to count - 1. */
    public void declareNumbers(String name, long count, int perSecond) {
        Schema schema = Schema.newBuilder().column("f0", "BIGINT NOT NULL").build();
        tables.createTemporaryView(
                name,
                tables.fromDataStream(generate(count, perSecond, Types.LONG, n -> n), schema)
                        .as("n"));
    }

    /** Runs a statement, and waits for the job if it starts one. */
    public void run(String sql) throws Exception {
        TableResult result = tables.executeSql(sql);
        if (result.getJobClient().isPresent()) {
            track(result);
            awaitEnd();
        }
    }

    /** Starts an INSERT without waiting for it. */
    public JobClient start(String sql) {
        return track(tables.executeSql(sql));
    }

    /** Starts what was built on {@link #env()} without waiting for it. */
    public JobClient start() throws Exception {
        job = env.executeAsync();
        return job;
    }

    /** The rows of a bounded query once its retractions are applied: sorted, columns joined by '|', bytes in hex. */
    public List<String> select(String query) throws Exception {
        TableResult result = tables.executeSql(query);
        track(result);
        List<String> rows = new ArrayList<>();
        try (CloseableIterator<Row> changes = result.collect()) {
            changes.forEachRemaining(change -> {
                if (change.getKind() == RowKind.INSERT || change.getKind() == RowKind.UPDATE_AFTER) {
                    rows.add(text(change));
                } else {
                    rows.remove(text(change));
                }
            });
        }
        rows.sort(null);
        return rows;
    }

    /** Writes changes such as {@code +U 1|a} to a declared table, in order, and waits for the job. */
    public void write(String table, String... lines) throws Exception {
        List<DataType> types =
                tables.from(table).getResolvedSchema().toSinkRowDataType().getChildren();
        write(
                table,
                Arrays.stream(lines).map(line -> ChangeLines.parse(line, types)).collect(toList()));
    }

    /** Writes changes to a declared table, in order, and waits for the job. */
    public void write(String table, List<Row> changes) throws Exception {
        boolean insertOnly = changes.stream().allMatch(change -> change.getKind() == RowKind.INSERT);
        DataStream<Row> stream = env.fromData(changes, rowType(table)).setParallelism(1);
        track(changelog(table, stream, insertOnly ? ChangelogMode.insertOnly() : ChangelogMode.all())
                .executeInsert(table));
        awaitEnd();
    }

    /** The type of the rows that a declared table takes. */
    public TypeInformation<Row> rowType(String table) {
        return ExternalTypeInfo.of(tables.from(table).getResolvedSchema().toSinkRowDataType());
    }

    /** Gives a stream the columns and key of a declared table, so that the planner passes its changes on as they are. */
    public Table changelog(String table, DataStream<Row> changes, ChangelogMode mode) {
        ResolvedSchema target = tables.from(table).getResolvedSchema();
        Schema.Builder schema = Schema.newBuilder().fromRowDataType(target.toSinkRowDataType());
        target.getPrimaryKey().ifPresent(key -> schema.primaryKey(key.getColumns()));
        return tables.fromChangelogStream(changes, schema.build(), mode);
    }

    /** Waits for the job started last, and throws if it failed. */
    public void awaitEnd() throws Exception {
        awaitEnd(TIME_LIMIT);
    }

    public void awaitEnd(Duration limit) throws Exception {
        try {
            job.getJobExecutionResult().get(limit.toSeconds(), SECONDS);
        } catch (TimeoutException e) {
            close();
            throw new AssertionError("The job did not end within " + limit.toSeconds() + " s.", e);
        }
    }

    /** Stops the job started last, and returns the value for {@link #RESTORE_FROM}. */
    public String stopWithSavepoint() throws Exception {
        String folder = checkpointDir.resolve("savepoints").toUri().toString();
        await(() -> job.getJobStatus().get() == JobStatus.RUNNING);
        // Flink refuses a savepoint until every task runs.
        String savepoint = patiently()
                .ignoreExceptionsMatching(e -> String.valueOf(e.getMessage()).contains("Not all required tasks"))
                .until(
                        () -> job.stopWithSavepoint(false, folder, SavepointFormatType.CANONICAL)
                                .get(TIME_LIMIT.toSeconds(), SECONDS),
                        Objects::nonNull);
        awaitEnd();
        return savepoint;
    }

    /** Waits for a condition, and fails if it does not come to hold in time. */
    public static void await(Callable<Boolean> condition) {
        patiently().until(condition);
    }

    private static ConditionFactory patiently() {
        return Awaitility.await()
                .atMost(TIME_LIMIT)
                .pollInterval(Duration.ofMillis(25))
                .pollInSameThread()
                .dontCatchUncaughtExceptions();
    }

    @Override
    public void close() {
        if (job == null || job.getJobExecutionResult().isDone()) {
            return;
        }
        try {
            job.cancel().exceptionally(endedMeanwhile -> null).join();
        } catch (IllegalStateException endedMeanwhile) {
            // An embedded cluster goes down with its job.
        }
        await(job.getJobExecutionResult()::isDone);
    }

    private JobClient track(TableResult result) {
        job = result.getJobClient().orElseThrow();
        return job;
    }

    private static String text(Row row) {
        return IntStream.range(0, row.getArity())
                .mapToObj(row::getField)
                .map(value -> value == null ? "NULL" : valueText(value))
                .collect(joining("|"));
    }

    private static String valueText(Object value) {
        return value instanceof byte[]
                ? StringUtils.byteToHexString((byte[]) value)
                : StringUtils.arrayAwareToString(value);
    }

    private static Path temporaryFolder() {
        try {
            Path folder = Files.createTempDirectory("flink-jobs");
            Runtime.getRuntime().addShutdownHook(new Thread(() -> FileUtils.deleteQuietly(folder.toFile())));
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
