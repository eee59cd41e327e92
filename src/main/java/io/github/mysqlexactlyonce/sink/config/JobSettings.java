package io.github.mysqlexactlyonce.sink.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.mysqlexactlyonce.journal.Journal;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.ledger.Owner;
import io.github.mysqlexactlyonce.mysql.SubmissionCheck;
import io.github.mysqlexactlyonce.protocol.CommitSettings;
import io.github.mysqlexactlyonce.sink.SinkOptions;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobInfo;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.TaskInfo;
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
import org.apache.flink.table.api.ValidationException;
import org.jspecify.annotations.Nullable;

/** What the sink learns of its job while the graph is made. Its operators get no configuration later. */
@Internal
public final class JobSettings implements Serializable {
    private static final long serialVersionUID = 1L;

    private static final String JOURNAL_FOLDER = "mysql-exactly-once-journal";
    private static final Set<String> EMBEDDED_TARGETS = Set.of("local", "minicluster");

    /** The first digits of a run, which all sinks of one job share. */
    private static final int JOB_DIGITS = 12;

    private final String graphId;
    private final int sinkNumber;
    private final boolean batch;
    private final boolean mayRestore;
    private final boolean splitsUpdates;

    private final boolean checkpointed;
    private final Duration checkpointInterval;
    private final Duration checkpointTimeout;
    private final List<String> journalRoots;
    private final String tableFolder;
    private final @Nullable String refusal;

    /**
     * Reads the settings of the stream's job.
     *
     * @param graphId tells this job from an earlier one with the same job id
     * @param sinkNumber tells this sink from the job's others
     */
    public JobSettings(SinkSpec spec, DataStream<?> stream, String graphId, int sinkNumber) {
        this.graphId = graphId;
        this.sinkNumber = sinkNumber;
        ReadableConfig config = stream.getExecutionEnvironment().getConfiguration();
        CheckpointConfig checkpoints = stream.getExecutionEnvironment().getCheckpointConfig();
        boolean bounded = isBounded(List.of(stream.getTransformation()));
        RuntimeExecutionMode mode = config.get(ExecutionOptions.RUNTIME_MODE);
        this.batch = mode == RuntimeExecutionMode.BATCH
                || (mode == RuntimeExecutionMode.AUTOMATIC
                        && isBounded(stream.getExecutionEnvironment().getTransformations()));
        this.mayRestore = SubmissionCheck.mayRestore(config);
        this.checkpointed = checkpoints.isCheckpointingEnabled() && !batch;
        this.splitsUpdates = checkpointed
                && (checkpoints.isUnalignedCheckpointsEnabled()
                        || checkpoints.getCheckpointingConsistencyMode() != CheckpointingMode.EXACTLY_ONCE);
        this.checkpointInterval = Duration.ofMillis(
                checkpointed
                        ? Math.max(checkpoints.getCheckpointInterval(), checkpoints.getMinPauseBetweenCheckpoints())
                        : 0);
        this.checkpointTimeout = Duration.ofMillis(checkpoints.getCheckpointTimeout());
        this.journalRoots = journalRoots(spec, config);
        this.tableFolder = JournalFolder.tableFolder(spec.target().table().toString());
        this.refusal = checkpointed
                ? checkpointProblem(checkpoints, config)
                : bounded || batch
                        ? null
                        : "This job has a source that Flink takes for unbounded, and no checkpoints, so the sink might never"
                                + " write a row. Set execution.checkpointing.interval, or 'sink.delivery-guarantee' = 'at-least-once'.";
    }

    /** Called as the job is submitted, so that EXPLAIN works with any settings. */
    public void checkSubmission(SinkSpec spec) {
        if (refusal != null && spec.isExactlyOnce()) {
            throw new ValidationException(refusal);
        }
        spec.preflight().checkIfReachable(mayRestore);
    }

    public boolean isCheckpointed() {
        return checkpointed;
    }

    public boolean isBatch() {
        return batch;
    }

    /** Whether a barrier can fall between a retraction and its key's new row. */
    public boolean splitsUpdates() {
        return splitsUpdates;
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
        return hash(graphId + "/" + job + "/" + sinkNumber);
    }

    /** Names one submission of this sink. */
    public String run(JobID job) {
        return run(job, sinkNumber);
    }

    public String run(JobID job, int ofSink) {
        return hash(graphId + "/" + job).substring(0, JOB_DIGITS) + String.format("%04x", ofSink);
    }

    /** What the runs of one job's sinks start with. */
    public static String jobOf(String run) {
        return run.substring(0, Math.min(run.length(), JOB_DIGITS));
    }

    public Owner owner(JobInfo job, TaskInfo task, OptionalLong restoredCheckpoint) {
        return new Owner(
                        run(job.getJobId()),
                        restoredCheckpoint.orElse(0),
                        task.getAttemptNumber(),
                        System.currentTimeMillis(),
                        job.getJobName(),
                        job.getJobId().toString())
                .withJournal(journalRoots.stream().findFirst().orElse(""));
    }

    public CommitSettings commitSettings(SinkSpec spec) {
        return new CommitSettings(
                spec.get(SinkOptions.ALLOW_REPLAY), checkpointed, spec.get(SinkOptions.JOURNAL_RETENTION));
    }

    private static String hash(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString().replace("-", "");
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

    /** Where the journal is, or nothing if the sink has none. */
    public static List<String> journalRoots(SinkSpec spec, ReadableConfig config) {
        return spec.journalDir()
                .or(() -> defaultJournalDir(config))
                .map(List::of)
                .orElse(List.of());
    }

    /** Where the journal is unless a sink says otherwise. */
    public static Optional<String> defaultJournalDir(ReadableConfig config) {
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
}
