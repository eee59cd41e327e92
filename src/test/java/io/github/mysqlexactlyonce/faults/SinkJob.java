package io.github.mysqlexactlyonce.faults;

import static io.github.mysqlexactlyonce.faults.SharedCluster.FLINK;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.apache.flink.table.api.DataTypes.FIELD;
import static org.apache.flink.table.api.DataTypes.INT;
import static org.apache.flink.table.api.DataTypes.STRING;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.sink.MySqlSink;
import io.github.mysqlexactlyonce.sink.MySqlSinkBuilder;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.SerializedThrowable;

/**
 * A job that writes a {@link Feed} of rows (id INT, v STRING) to the table t. Unless its settings differ, it never
 * restarts, and takes a checkpoint only when told to.
 */
final class SinkJob implements AutoCloseable {
    private static final Map<Integer, SinkJob> OPEN = new ConcurrentHashMap<>();
    private static final AtomicInteger CREATED = new AtomicInteger();

    private final int number = CREATED.incrementAndGet();
    private final Feed feed;
    private final Path folder;
    private final MySqlSinkBuilder<Long> sink;
    private final Map<String, String> settings = new HashMap<>();
    private final AtomicBoolean crashAsked = new AtomicBoolean();
    private volatile long read;
    private final List<org.apache.flink.core.fs.Path> jars = new ArrayList<>();
    private final List<MySqlSinkBuilder<Long>> otherSinks = new ArrayList<>();
    private volatile long firstPosition;
    private boolean chained;
    private List<String> tables = List.of();
    private JobID id;
    private CompletableFuture<JobResult> result = CompletableFuture.completedFuture(null);

    SinkJob(TestDatabase db) {
        this(db, new Feed());
    }

    SinkJob(TestDatabase db, Feed feed) {
        int own = number;
        this.feed = feed;
        this.folder = temporaryFolder();
        this.sink = MySqlSink.<Long>builder()
                .setUrl(db.url())
                .setUsername(db.username())
                .setPassword(db.password())
                .setTable("t")
                .setColumns(FIELD("id", INT()), FIELD("v", STRING()))
                .setMapper(position -> numbered(own).feed.get(position));
        set("parallelism.default", "2");
        set("restart-strategy.type", "none");
        set("execution.checkpointing.interval", "100000 d");
        set("execution.checkpointing.dir", folder.toUri().toString());
        set("execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION");
        OPEN.put(number, this);
    }

    SinkJob set(String flinkSetting, String value) {
        settings.put(flinkSetting, value);
        return this;
    }

    SinkJob checkpointingByItself() {
        return set("execution.checkpointing.interval", "200 ms");
    }

    /** One writer in the source's thread, so that no rows wait in Flink's network buffers. */
    SinkJob chained() {
        chained = true;
        return set("parallelism.default", "1");
    }

    /** The job's class loader prefers this jar to the class path. */
    SinkJob withJar(Path jar) {
        jars.add(new org.apache.flink.core.fs.Path(jar.toUri()));
        return this;
    }

    SinkJob restarting() {
        return set("restart-strategy.type", "fixed-delay")
                .set("restart-strategy.fixed-delay.attempts", "1000000")
                .set("restart-strategy.fixed-delay.delay", "100 ms");
    }

    SinkJob with(Consumer<MySqlSinkBuilder<Long>> change) {
        change.accept(sink);
        return this;
    }

    <V> SinkJob with(ConfigOption<V> option, V value) {
        return with(builder -> builder.setOption(option, value));
    }

    /** Adds a sink for another table, which gets the same positions. */
    SinkJob alsoWriting(MySqlSinkBuilder<Long> other) {
        otherSinks.add(other);
        return this;
    }

    /** Starts without state where the last job stopped reading, as from a consumer group's offsets. */
    SinkJob startAfresh() throws Exception {
        firstPosition = read;
        return start();
    }

    long firstPosition() {
        return firstPosition;
    }

    SinkJob keyed() {
        return with(builder -> builder.setPrimaryKey("id"));
    }

    /** A keyed sink for each of these tables in place of t. A third field of each row names its table. */
    SinkJob writing(String... names) {
        tables = List.of(names);
        return keyed();
    }

    SinkJob url(String url) {
        return with(builder -> builder.setUrl(url));
    }

    SinkJob start() throws Exception {
        return submit(SavepointRestoreSettings.none());
    }

    SinkJob restore(String state) throws Exception {
        return submit(SavepointRestoreSettings.forPath(state, false));
    }

    void send(Row... rows) {
        feed.add(rows.length, i -> rows[i]);
    }

    /** Sends rows whose id is their position in the feed. */
    void sendNumbered(int count) {
        int first = (int) feed.size();
        IntFunction<Row> row = i -> Row.of(first + i, "v" + (first + i));
        feed.add(count, row);
    }

    /** Completes a checkpoint that holds all rows sent so far, and returns its path. It does not wait for the commit. */
    String checkpoint() throws Exception {
        awaitAllRead();
        return FLINK.triggerCheckpoint(id).get(2, MINUTES);
    }

    /** Like {@link #checkpoint}, and waits until it is applied. Returns its path. */
    String commit() throws Exception {
        String path = checkpoint();
        long checkpoint = Long.parseLong(path.substring(path.lastIndexOf('-') + 1));
        await(() -> metric("appliedCheckpoint") >= checkpoint);
        return path;
    }

    void write(Row... rows) throws Exception {
        send(rows);
        commit();
    }

    void writeNumbered(int count) throws Exception {
        sendNumbered(count);
        commit();
    }

    String savepoint() throws Exception {
        awaitAllRead();
        return FLINK.triggerSavepoint(id, savepoints(), false, SavepointFormatType.CANONICAL)
                .get(2, MINUTES);
    }

    /** Returns the savepoint. */
    String stop() throws Exception {
        awaitRunning();
        String savepoint = FLINK.stopWithSavepoint(id, savepoints(), false, SavepointFormatType.CANONICAL)
                .get(2, MINUTES);
        FlinkJob.await(result::isDone);
        return savepoint;
    }

    /** Asks Flink to cancel the job, and does not wait for its end. */
    void beginCancel() {
        FLINK.cancelJob(id).exceptionally(endedMeanwhile -> null).join();
    }

    void cancel() {
        if (!result.isDone()) {
            beginCancel();
            FlinkJob.await(result::isDone);
        }
    }

    /** Fails the source's task, and waits until Flink has started it again. */
    void crash() throws Exception {
        awaitRunning();
        long before = restarts();
        crashAsked.set(true);
        await(() -> restarts() > before);
        awaitRunning();
    }

    /** Waits for the job to fail, and returns the stack trace with its causes. */
    String failure() {
        FlinkJob.await(result::isDone);
        return trace().orElseThrow(() -> new AssertionError("The job ended without a failure."));
    }

    /** Waits for a condition, but not for longer than the job runs. */
    void await(Callable<Boolean> condition) {
        FlinkJob.await(() -> {
            assertThat(result.isDone())
                    .withFailMessage(() -> "The job has ended: " + trace().orElse("no failure"))
                    .isFalse();
            return condition.call();
        });
    }

    void awaitRunning() {
        await(() -> tasks().stream()
                .map(AccessExecutionVertex::getExecutionState)
                .collect(toSet())
                .equals(Set.of(ExecutionState.RUNNING)));
    }

    void awaitAllRead() {
        awaitRunning();
        await(() -> read == feed.size());
    }

    long restarts() throws Exception {
        return tasks().stream()
                .mapToLong(task -> task.getCurrentExecutionAttempt().getAttemptNumber())
                .max()
                .orElse(0);
    }

    long metric(String name) {
        return SharedCluster.metric(id, name);
    }

    void awaitMetric(String name, long value) {
        await(() -> metric(name) == value);
    }

    JobID id() {
        return id;
    }

    AccessExecutionGraph graph() throws Exception {
        return FLINK.getArchivedExecutionGraph(id).get(2, MINUTES);
    }

    /** Holds checkpoints, savepoints and the journal. */
    Path folder() {
        return folder;
    }

    List<Path> files(String ending) {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(
                            file -> Files.isRegularFile(file) && file.toString().endsWith(ending))
                    .collect(toList());
        } catch (IOException | UncheckedIOException deletedMeanwhile) {
            return files(ending);
        }
    }

    Feed feed() {
        return feed;
    }

    /** How many rows of the feed the source has passed on. */
    long read() {
        return read;
    }

    @Override
    public void close() {
        cancel();
        OPEN.remove(number);
        FileUtils.deleteDirectoryQuietly(folder.toFile());
    }

    static SinkJob numbered(int number) {
        return OPEN.get(number);
    }

    void hasRead(long position) {
        read = position;
    }

    void crashIfAsked() {
        if (crashAsked.get() && crashAsked.getAndSet(false)) {
            throw new IllegalStateException("A planned crash.");
        }
    }

    private SinkJob submit(SavepointRestoreSettings state) throws Exception {
        int own = number;
        Configuration configuration = Configuration.fromMap(settings);
        SavepointRestoreSettings.toConfiguration(state, configuration);
        var env = new StreamExecutionEnvironment(configuration);
        DataStream<Long> positions = env.fromSource(new FeedSource(own), WatermarkStrategy.noWatermarks(), "feed")
                .setParallelism(1);
        if (!chained) {
            positions = positions.keyBy(
                    position -> (Integer) numbered(own).feed.get(position).getField(0), Types.INT);
        }
        for (MySqlSinkBuilder<Long> other : otherSinks) {
            positions.sinkTo(other.build());
        }
        if (tables.isEmpty()) {
            positions.sinkTo(sink.build());
        }
        for (String table : tables) {
            sink.setTable(table)
                    .setMapper(position -> Row.project(numbered(own).feed.get(position), new int[] {0, 1}));
            positions
                    .filter(position ->
                            table.equals(numbered(own).feed.get(position).getField(2)))
                    .sinkTo(sink.build());
        }
        JobGraph graph = env.getStreamGraph().getJobGraph();

        jars.forEach(graph::addJar);
        read = -1;
        id = FLINK.submitJob(graph).get(2, MINUTES).getJobID();
        result = FLINK.requestJobResult(id);
        return this;
    }

    private List<AccessExecutionVertex> tasks() throws Exception {
        List<AccessExecutionVertex> tasks = new ArrayList<>();
        graph().getAllExecutionVertices().forEach(tasks::add);
        return tasks;
    }

    private Optional<String> trace() {
        return result.join().getSerializedThrowable().map(SerializedThrowable::getFullStringifiedStackTrace);
    }

    private String savepoints() {
        return folder.resolve("savepoints").toUri().toString();
    }

    private static Path temporaryFolder() {
        try {
            return Files.createTempDirectory("sink-job");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
