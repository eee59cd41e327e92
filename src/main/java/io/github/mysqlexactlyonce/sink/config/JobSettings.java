package io.github.mysqlexactlyonce.sink.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.mysqlexactlyonce.journal.Journal;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.ledger.RefusalException;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.apache.flink.streaming.api.operators.InputFormatOperatorFactory;
import org.apache.flink.streaming.api.transformations.LegacySourceTransformation;
import org.apache.flink.streaming.api.transformations.WithBoundedness;
import org.jspecify.annotations.Nullable;

/** What the sink learns of its job while the graph is made. Its operators get no configuration later. */
public final class JobSettings implements Serializable {
    private static final long serialVersionUID = 1L;

    private static final String JOURNAL_FOLDER = "mysql-exactly-once-journal";
    private static final Set<String> EMBEDDED_TARGETS = Set.of("local", "minicluster");

    /** Tells this sink from the job's others, and this job from an earlier one with the same job id. */
    private final UUID graphId = UUID.randomUUID();

    private final boolean checkpointed;
    private final Duration checkpointInterval;
    private final Duration checkpointTimeout;
    private final List<String> journalRoots;
    private final String tableFolder;
    private final @Nullable String refusal;

    public JobSettings(SinkSpec spec, DataStream<?> stream) {
        ReadableConfig config = stream.getExecutionEnvironment().getConfiguration();
        CheckpointConfig checkpoints = stream.getExecutionEnvironment().getCheckpointConfig();
        boolean bounded = isBounded(List.of(stream.getTransformation()));
        RuntimeExecutionMode mode = config.get(ExecutionOptions.RUNTIME_MODE);
        boolean batch = mode == RuntimeExecutionMode.BATCH
                || (mode == RuntimeExecutionMode.AUTOMATIC
                        && isBounded(stream.getExecutionEnvironment().getTransformations()));
        this.checkpointed = checkpoints.isCheckpointingEnabled() && !batch;
        this.checkpointInterval = Duration.ofMillis(
                checkpointed
                        ? Math.max(checkpoints.getCheckpointInterval(), checkpoints.getMinPauseBetweenCheckpoints())
                        : 0);
        this.checkpointTimeout = Duration.ofMillis(checkpoints.getCheckpointTimeout());
        this.journalRoots = spec.journalDir()
                .or(() -> defaultJournalDir(config))
                .map(List::of)
                .orElse(List.of());
        this.tableFolder = folderName(spec.target().table());
        this.refusal = checkpointed
                ? checkpointProblem(checkpoints, config)
                : bounded || batch
                        ? null
                        : "This job has a source that Flink takes for unbounded, and no checkpoints, so the sink might never"
                                + " write a row. Set execution.checkpointing.interval, or 'sink.delivery-guarantee' = 'at-least-once'.";
    }

    /** Called when the job runs, so that EXPLAIN works with any settings. */
    public void requireSafe() {
        FlinkRelease.requireSupported();
        if (refusal != null) {
            throw Refusals.nonRecoverable(new RefusalException(refusal));
        }
    }

    public boolean isCheckpointed() {
        return checkpointed;
    }

    public Duration checkpointInterval() {
        return checkpointInterval;
    }

    public Duration checkpointTimeout() {
        return checkpointTimeout;
    }

    public List<String> journalRoots() {
        return journalRoots;
    }

    public String tableFolder() {
        return tableFolder;
    }

    /** The id of a sink that restored none. It outlasts restarts, which a job without checkpoints relies on. */
    public String newSinkId(JobID job) {
        return UUID.nameUUIDFromBytes((graphId + "/" + job).getBytes(UTF_8))
                .toString()
                .replace("-", "");
    }

    /** Names one submission of the job. */
    public String run(JobID job) {
        return newSinkId(job).substring(16);
    }

    @Nullable
    public JournalFolder folder(JobID job, OptionalLong restoredCheckpoint) {
        return journalRoots.isEmpty()
                ? null
                : new JournalFolder(new Journal(journalRoots), tableFolder, run(job), restoredCheckpoint.orElse(0));
    }

    private static boolean isBounded(List<Transformation<?>> ends) {
        return ends.stream()
                .flatMap(end -> end.getTransitivePredecessors().stream())
                .filter(WithBoundedness.class::isInstance)
                .allMatch(source ->
                        ((WithBoundedness) source).getBoundedness() == Boundedness.BOUNDED || readsInputFormat(source));
    }

    /** Such a source ends, as VALUES does, although Flink marks it as unbounded. */
    private static boolean readsInputFormat(Transformation<?> source) {
        return source instanceof LegacySourceTransformation
                && ((LegacySourceTransformation<?>) source).getOperatorFactory() instanceof InputFormatOperatorFactory;
    }

    private static @Nullable String checkpointProblem(CheckpointConfig checkpoints, ReadableConfig config) {
        if (checkpoints.getCheckpointingConsistencyMode() != CheckpointingMode.EXACTLY_ONCE) {
            return "With execution.checkpointing.mode = AT_LEAST_ONCE a restart repeats rows. Set it to EXACTLY_ONCE, or set"
                    + " 'sink.delivery-guarantee' = 'at-least-once'.";
        }
        if (!config.get(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH)) {
            return "With execution.checkpointing.checkpoints-after-tasks-finish = false the last rows are never committed. Set it to true.";
        }
        return null;
    }

    private static Optional<String> defaultJournalDir(ReadableConfig config) {
        boolean embedded = EMBEDDED_TARGETS.contains(
                config.getOptional(DeploymentOptions.TARGET).orElse(""));
        Optional<String> temporary = Optional.of(
                        JOURNAL_FOLDER + "-" + System.getProperty("user.name").replaceAll("\\W", "_"))
                .filter(name -> embedded)
                .map(name -> java.nio.file.Path.of(System.getProperty("java.io.tmpdir"), name)
                        .toUri()
                        .toString());
        return config.getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY)
                .map(checkpoints -> new Path(checkpoints, JOURNAL_FOLDER).toString())
                .or(() -> temporary);
    }

    private static String folderName(TableName table) {
        return table.toString().replaceAll("[^\\w.-]", "_");
    }
}
