package io.github.mysqlexactlyonce.sink.committer;

import static java.util.Objects.requireNonNull;

import io.github.mysqlexactlyonce.journal.BatchId;
import io.github.mysqlexactlyonce.journal.BatchMaker;
import io.github.mysqlexactlyonce.journal.Journal;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Manifest;
import io.github.mysqlexactlyonce.journal.Manifest.Flag;
import io.github.mysqlexactlyonce.journal.Part;
import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.ledger.Owner;
import io.github.mysqlexactlyonce.mysql.error.Retry;
import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.sink.config.JobSettings;
import io.github.mysqlexactlyonce.sink.config.Refusals;
import io.github.mysqlexactlyonce.sink.config.Sibling;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.sink.config.SinkSummary;
import io.github.mysqlexactlyonce.sink.writer.Committable;
import io.github.mysqlexactlyonce.target.ApplyMetrics;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a batch at each barrier and, once its checkpoint is complete, records that and hands it to the {@link Applier}.
 * It assumes that barriers come in order, that a notification may be lost or late, and that a restored checkpoint is complete.
 */
final class BatchCommitter {
    private static final Logger LOG = LoggerFactory.getLogger(BatchCommitter.class);

    /** Well below the time after which Flink kills a TaskManager whose task does not stop. */
    private static final Duration FINISH_AFTER_CANCEL = Duration.ofSeconds(30);

    private static final long MILLIS_BETWEEN_LOOKS = 5;

    private final SinkSpec spec;
    private final JobSettings job;
    private final JobID jobId;
    private final @Nullable JournalFolder folder;
    private final BatchMaker batches;
    private final Applier applier;
    private final Optional<ProgressPublisher> progress;

    /** Null also for state of version 1, which Flink's committer finishes. */
    private final @Nullable SinkState restored;

    private final List<Part> parts = new ArrayList<>();
    private final NavigableMap<Long, SinkState> uncommitted = new TreeMap<>();
    private @Nullable BatchId marked;
    private @Nullable BatchId lastBatch;
    private long lastCheckpoint;
    private long lastBarrierNanos = System.nanoTime();
    private boolean wasPaced;

    BatchCommitter(
            SinkSpec spec,
            JobSettings job,
            RuntimeContext task,
            OptionalLong restoredCheckpoint,
            @Nullable SinkState stored)
            throws IOException {
        this.spec = spec;
        this.job = job;
        this.jobId = task.getJobInfo().getJobId();
        this.folder = job.folder(jobId, restoredCheckpoint);
        this.lastCheckpoint = restoredCheckpoint.orElse(0);
        SinkState start = (stored == null ? SinkState.ofNewSink(job.newSinkId(jobId)) : stored)
                .continuedIn(spec.target().table().toString(), job.journalRoots());
        this.restored = stored == null || stored.table().isEmpty() ? null : start;
        this.batches = new BatchMaker(job.run(jobId), start, folder);
        Owner owner = job.owner(task.getJobInfo(), task.getTaskInfo(), restoredCheckpoint);
        this.applier = new Applier(spec, job, start.sinkId(), owner, folder, new ApplyMetrics(task.getMetricGroup()));
        this.progress = Optional.ofNullable(job.isCheckpointed() ? folder : null)
                .map(own -> new ProgressPublisher(
                        own,
                        applier,
                        job.checkpointInterval(),
                        spec.get(SinkOptions.JOURNAL_MAX_BACKLOG).getBytes()));
        task.getMetricGroup().gauge("appliedCheckpoint", applier::appliedCheckpoint);
        task.getMetricGroup().gauge("connections", applier::connections);
        task.getMetricGroup().gauge("waitingRows", applier::waitingRows);
        task.getMetricGroup().gauge("unappliedRows", () -> applier.backlog().changes());
        task.getMetricGroup().gauge("unappliedBytes", () -> applier.backlog().bytes());
        LOG.info(
                "{} The sink has the id {} and goes on from batch {}.",
                SinkSummary.of(spec, job),
                start.sinkId(),
                start.batch().sequence());
        if (folder == null && job.isCheckpointed()) {
            LOG.warn(
                    "The sink for {} has no journal. So checkpoints hold its rows, at most 64 MB each, and wait for MySQL; a cancel may lose"
                            + " rows; and a replica is not repaired. Set 'sink.journal.dir'.",
                    spec.target().table());
        }
    }

    /** If the applier fails, {@code onFailure} gets code that throws its failure. */
    @SuppressWarnings("FutureReturnValueIgnored") // The failure stays in the applier's outcome.
    void start(List<Sibling> siblings, Consumer<ThrowingRunnable<IOException>> onFailure) throws IOException {
        applier.start(restored, siblings, sinkNumber -> job.run(jobId, sinkNumber));
        applier.outcome().exceptionally(failure -> {
            onFailure.accept(this::throwFailure);
            return null;
        });
        publishProgress();
        if (restored != null) {
            complete(lastCheckpoint, restored);
        }
    }

    void publishProgress() {
        progress.ifPresent(ProgressPublisher::publish);
    }

    void add(Committable written) {
        parts.addAll(written.parts());
        wasPaced |= written.wasPaced();
    }

    /** Returns what the checkpoint must hold. */
    SinkState snapshot(long checkpoint) throws IOException {
        throwFailure();
        if (lastBatch == null) {
            makeBatch(checkpoint, false);
        }
        lastCheckpoint = checkpoint;
        uncommitted.put(checkpoint, batches.state());
        return batches.state();
    }

    void endInput() throws IOException {
        makeBatch(lastCheckpoint + 1, true);
        lastBatch = batches.state().batch();
        if (!job.isCheckpointed()) {
            complete(lastCheckpoint + 1, batches.state());
        }
    }

    /** Returns without waiting for MySQL, unless there is no journal to keep the rows meanwhile. */
    void commit(long checkpoint) throws IOException {
        Map.Entry<Long, SinkState> complete = uncommitted.floorEntry(checkpoint);
        if (complete == null) {
            return;
        }
        uncommitted.headMap(checkpoint, true).clear();
        complete(complete.getKey(), complete.getValue());
        while (folder == null && applier.appliedCheckpoint() < complete.getKey()) {
            throwFailure();
            Retry.pause(MILLIS_BETWEEN_LOOKS);
        }
        batches.applied(applier.appliedBatch());
    }

    private void complete(long checkpoint, SinkState state) throws IOException {
        BatchId previous = marked;
        // A sink without a batch is marked too, since it may inherit the rows that a dead job left waiting.
        if (folder != null && job.isCheckpointed() && !state.batch().equals(previous)) {
            folder.markComplete(state);
            marked = state.batch();
            if (previous != null) {
                folder.unmark(previous);
            }
        }
        applier.complete(checkpoint, state, state.batch().equals(lastBatch));
    }

    private void makeBatch(long checkpoint, boolean isLast) throws IOException {
        if (batches.state().batch().equals(BatchId.ROOT) && (isLast || !parts.isEmpty())) {
            try {
                applier.claim(batches.state());
            } catch (IOException e) {
                throw Refusals.unlessNonRecoverable(e);
            }
        }
        for (Part part : job.isCheckpointed() ? parts : List.<Part>of()) {
            // Once the checkpoint is complete, it is too late to find out.
            new Journal(job.journalRoots()).requireReadable(part.segments());
        }
        long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastBarrierNanos);
        lastBarrierNanos = System.nanoTime();
        Optional<Manifest> batch =
                batches.next(checkpoint, wasPaced || applier.isParentLoading() ? 0 : millis, parts, flags(isLast));
        parts.clear();
        wasPaced = false;
        batch.ifPresent(applier::add);
        batch.ifPresent(made -> progress.ifPresent(publisher -> publisher.noteShares(made)));
    }

    private Set<Flag> flags(boolean isLast) {
        Set<Flag> flags = EnumSet.noneOf(Flag.class);
        if (isLast) {
            flags.add(Flag.LAST);
        }
        if (isLast && spec.input().overwrites) {
            flags.add(Flag.OVERWRITE);
        }
        // With neither checkpoints nor a journal, a retry could not finish a batch that is half applied.
        if (spec.get(SinkOptions.ATOMIC_CHECKPOINTS)
                || spec.input().overwrites
                || (!job.isCheckpointed() && folder == null)) {
            flags.add(Flag.ATOMIC);
        }
        return flags;
    }

    private void throwFailure() throws IOException {
        try {
            applier.outcome().getNow(null);
        } catch (CompletionException wrapper) {
            Throwable failure = requireNonNull(wrapper.getCause());
            ExceptionUtils.rethrowIOException(
                    failure instanceof IOException ? Refusals.unlessNonRecoverable((IOException) failure) : failure);
        }
    }

    /** Waits until all is applied, but after a cancel only for a while, and not at all if the task is failing. */
    void close(boolean isFailing, BooleanSupplier isCancelled) throws IOException {
        try (applier) {
            if (!isFailing) {
                awaitApplier(isCancelled);
            }
        } finally {
            progress.ifPresent(ProgressPublisher::publishClosed);
        }
        if (!isFailing && !isCancelled.getAsBoolean()) {
            throwFailure();
        } else if (applier.backlog().changes() > 0) {
            LOG.warn(
                    "The task stops before its complete checkpoints are all in {}. The rest is applied when the job is restored{}.",
                    spec.target().table(),
                    folder == null ? "" : ", or by the next job on this table and journal");
        }
    }

    private void awaitApplier(BooleanSupplier isCancelled) {
        if (isCancelled.getAsBoolean() && applier.backlog().changes() > 0) {
            LOG.info(
                    "Finishing the complete checkpoints for {} before the task stops.",
                    spec.target().table());
        }
        long lastUncancelled = System.nanoTime();
        while (!applier.outcome().isDone() && System.nanoTime() - lastUncancelled < FINISH_AFTER_CANCEL.toNanos()) {
            if (isCancelled.getAsBoolean()) {
                applier.cancel();
            } else {
                applier.finish();
                lastUncancelled = System.nanoTime();
            }
            try {
                applier.outcome().get(ProgressPublisher.MILLIS_BETWEEN_CALLS, TimeUnit.MILLISECONDS);
            } catch (InterruptedException | ExecutionException | TimeoutException e) {
                // Flink interrupts a task that it cancels, and a failure stays in the outcome.
                publishProgress();
            }
        }
    }
}
