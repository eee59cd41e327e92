package io.github.mysqlexactlyonce.sink.committer;

import io.github.mysqlexactlyonce.change.Volume;
import io.github.mysqlexactlyonce.journal.BatchId;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Manifest;
import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.ledger.Head;
import io.github.mysqlexactlyonce.ledger.Owner;
import io.github.mysqlexactlyonce.mysql.error.Retry;
import io.github.mysqlexactlyonce.protocol.CommitProtocol;
import io.github.mysqlexactlyonce.protocol.CommitResources;
import io.github.mysqlexactlyonce.protocol.DeadJobs;
import io.github.mysqlexactlyonce.protocol.Goal;
import io.github.mysqlexactlyonce.protocol.PendingBatch;
import io.github.mysqlexactlyonce.protocol.Sweeper;
import io.github.mysqlexactlyonce.protocol.Throughput;
import io.github.mysqlexactlyonce.protocol.WaitLimits;
import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.sink.config.JobSettings;
import io.github.mysqlexactlyonce.sink.config.Sibling;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.target.ApplyMetrics;
import io.github.mysqlexactlyonce.target.ForeignKeys;
import io.github.mysqlexactlyonce.target.MySqlDestination;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works through a sink's complete batches on a thread of its own, so that no checkpoint waits for MySQL. */
final class Applier implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Applier.class);

    private static final long MILLIS_BETWEEN_LOOKS = 25;

    /** Trying waiting rows without a new batch takes at most about a fifth of the time. */
    private static final int REST_AFTER_A_RETRY = 4;

    /** A parent that takes this many changes a second is being loaded, and its children's wait has not begun. */
    private static final int CHANGES_PER_SECOND_OF_A_LOAD = 1000;

    private final SinkSpec spec;
    private final JobSettings job;
    private final ApplyMetrics metrics;
    private final Throughput throughput = new Throughput();
    private final Backlog backlog = new Backlog(throughput);
    private final ForeignKeyOrder order = new ForeignKeyOrder();
    private final RelatedSinks related = new RelatedSinks();
    private final Map<String, MySqlDestination> destinations = new ConcurrentHashMap<>();
    private final MySqlDestination destination;
    private final LaneThreads lanes;
    private final HotKeys hotKeys;
    private final DeadJobs deadJobs;
    private final CommitProtocol protocol;
    private final Optional<Housekeeping> housekeeping;
    private final CompletableFuture<Void> outcome = new CompletableFuture<>();
    private @Nullable Thread thread;

    private volatile @Nullable Head head;
    private volatile long appliedCheckpoint;
    private volatile long parentsLoadUntil = System.nanoTime();

    private volatile boolean isCancelled;
    private long nextRetry = System.nanoTime();
    private long lookedAt = System.nanoTime();

    Applier(
            SinkSpec spec,
            JobSettings job,
            String sinkId,
            Owner owner,
            @Nullable JournalFolder folder,
            ApplyMetrics metrics) {
        this.spec = spec;
        this.job = job;
        this.metrics = metrics;
        this.destination = destination(sinkId);
        this.lanes = new LaneThreads(spec, throughput);
        this.hotKeys = new HotKeys(job.checkpointInterval());
        this.deadJobs = new DeadJobs(destination, Heartbeats::isDead, this::destination);
        this.protocol = new CommitProtocol(
                        destination,
                        owner,
                        job.commitSettings(spec),
                        new CommitResources(lanes, throughput, System::currentTimeMillis, folder))
                .after(deadJobs);
        this.housekeeping = Optional.ofNullable(folder)
                .map(own -> new Housekeeping(
                        own,
                        new Sweeper(destination, own.journal(), job.tableFolder(), System::currentTimeMillis),
                        spec.get(SinkOptions.JOURNAL_RETENTION)));
    }

    private MySqlDestination destination(String sinkId) {
        return destinations.computeIfAbsent(
                sinkId, id -> MySqlDestination.withLedger(spec.target(), id, spec.connections(), metrics));
    }

    /** It connects at the first complete checkpoint. {@code restored} is the state whose batches it must look up. */
    void start(@Nullable SinkState restored, List<Sibling> siblings, IntFunction<String> runs) {
        thread = new ExecutorThreadFactory("mysql-exactly-once-applier").newThread(() -> {
            try {
                if (backlog.awaitAfter(-1)) {
                    prepare(restored, siblings, runs);
                    run();
                }
                outcome.complete(null);
            } catch (Throwable failure) {
                outcome.completeExceptionally(failure);
            }
        });
        thread.start();
    }

    /** Done once it has closed in good order, or has failed. */
    CompletableFuture<Void> outcome() {
        return outcome;
    }

    /** On the caller's thread. Once a sink has a batch, a missing ledger entry must mean that something is wrong. */
    void claim(SinkState ofNewSink) throws IOException {
        if (head == null) {
            protocol.claim(ofNewSink);
        }
    }

    void add(Manifest batch) {
        backlog.add(new PendingBatch(batch));
    }

    void complete(long checkpoint, SinkState state, boolean isLast) {
        backlog.complete(checkpoint, state, isLast);
    }

    /** Has it apply all that is complete, and end. */
    void finish() {
        backlog.close();
    }

    /** Like {@link #finish}, but it no longer waits for MySQL or for other sinks. */
    void cancel() {
        isCancelled = true;
        destinations.values().forEach(MySqlDestination::stopRetrying);
        backlog.close();
    }

    private void prepare(@Nullable SinkState restored, List<Sibling> siblings, IntFunction<String> runs)
            throws IOException {
        if (restored != null) {
            backlog.addRestored(protocol.claim(restored));
        }
        related.discover(spec, siblings, runs);
        Backlog.Due due = backlog.due();
        if (restored != null && related.hasChildren()) {
            order.assumeHeldDeletes(due.batches.isEmpty() ? due.checkpoint : due.batches.get(0).checkpoint - 1);
        }
        if (housekeeping.isPresent()) {
            deadJobs.find(due.state, job.tableFolder(), System.currentTimeMillis());
        }
    }

    private void run() throws IOException, InterruptedException {
        long seen = -1;
        boolean isHeldUp = false;
        while ((isHeldUp && !isCancelled) || backlog.awaitAfter(seen)) {
            Backlog.Due due = backlog.due();
            takeTurn(due, due.checkpoint > seen);
            seen = due.checkpoint;
            isHeldUp = order.holdsDeletes() || !backlog.due().batches.isEmpty();
        }
        if (!isCancelled) {
            end(backlog.due().state);
        }
    }

    /** Also runs for a checkpoint without rows, so that an idle sink notices a replica that lacks some. */
    private void takeTurn(Backlog.Due due, boolean isNewCheckpoint) throws IOException, InterruptedException {
        lookAtRelatedSinks();
        // In batch mode a sink may not even start before another has ended.
        boolean isOrdered = !job.isBatch();
        ForeignKeyOrder.Turn turn = order.next(
                due.batches,
                due.checkpoint,
                isOrdered ? related::parentsCheckpoint : wanted -> Head.UNRELATED,
                isOrdered && related.hasChildren() ? related::childrensCheckpoint : null);
        if (turn.batches == 0 && !turn.releasesDeletes && !isNewCheckpoint && turn.checkpoint == appliedCheckpoint) {
            Retry.pause(MILLIS_BETWEEN_LOOKS);
            return;
        }
        long start = System.nanoTime();
        boolean mayRetry = isNewCheckpoint && start - nextRetry >= 0 && !turn.holdsDeletes;
        List<PendingBatch> batches = due.batches.subList(0, turn.batches);
        SinkState state =
                turn.batches < due.batches.size() ? due.state.at(due.batches.get(turn.batches).parent) : due.state;
        // Where nothing else can come, a row that does not fit is bad at once, and an atomic batch fails as a whole.
        boolean isAll = backlog.hasLastBatch()
                && related.isEmpty()
                && due.batches.size() == 1
                && due.state.batch().equals(backlog.due().state.batch());
        WaitLimits limits = isAll ? WaitLimits.NONE : limits(job.splitsUpdates(), turn.holdsDeletes);
        commit(
                new Goal(
                        state,
                        limits,
                        related.isEmpty() ? Head.UNRELATED : turn.checkpoint,
                        mayRetry || turn.releasesDeletes),
                batches);
        backlog.removeFirst(turn.batches);
        if (mayRetry) {
            related.retryWaitingRows(protocol, metrics, false);
            nextRetry = turn.batches > 0 ? start : System.nanoTime() + REST_AFTER_A_RETRY * (System.nanoTime() - start);
        }
        if (turn.batches > 0 || due.batches.isEmpty()) {
            metrics.committed(start);
        }
        appliedCheckpoint = turn.checkpoint;
        if (housekeeping.isPresent() && housekeeping.get().sweepIfDue()) {
            deadJobs.forgetOld(System.currentTimeMillis());
        }
        // Related sinks would wait for this one, and without a journal so would the checkpoints.
        if (related.isEmpty() && housekeeping.isPresent()) {
            backlog.rest(hotKeys.restAfter(throughput.takeKeys(), System.nanoTime() - start));
        }
    }

    private void commit(Goal goal, List<PendingBatch> expected) throws IOException {
        Set<BatchId> replayed = new HashSet<>();
        head = protocol.commit(goal, replayed::add);
        expected.forEach(batch -> replayed.remove(batch.id));
        if (!replayed.isEmpty()) {
            metrics.replayed(replayed.size());
            LOG.warn(
                    "MySQL lacked {} batches for {} that came before; they were replayed from the journal.",
                    replayed.size(),
                    spec.target().table());
        }
    }

    /**
     * No update is split at a stop or at the end of the input. At the end, the last of the related sinks also settles
     * what all of them have left waiting: none can stay to do so itself, since it would hold up the job's checkpoints.
     */
    private void end(SinkState state) throws IOException {
        long waiting = retryWaitingRows(state, false);
        if (!backlog.hasLastBatch()) {
            return;
        }
        for (long before = Long.MAX_VALUE; waiting > 0 && waiting < before; waiting = retryWaitingRows(state, false)) {
            before = waiting;
        }
        while (waiting > 0 && related.haveAllEnded()) {
            // The last of them may have ended since these rows were tried.
            long left = retryWaitingRows(state, false);
            waiting = left < waiting ? left : retryWaitingRows(state, true);
        }
        if (!job.isCheckpointed() && waitingRows() == 0) {
            housekeeping.ifPresent(Housekeeping::deleteOwnFiles);
        }
    }

    /** Returns how many rows still wait, here and in the related sinks that have ended. */
    private long retryWaitingRows(SinkState state, boolean isLastTry) throws IOException {
        lookAtRelatedSinks();
        if (waitingRows() > 0) {
            commit(
                    new Goal(state, isLastTry ? WaitLimits.NONE : limits(false, false), Head.UNRELATED, true),
                    List.of());
        }
        return waitingRows() + related.retryWaitingRows(protocol, metrics, isLastTry);
    }

    private void lookAtRelatedSinks() throws IOException {
        Head own = head;
        related.look(own == null ? List.of() : own.supersededRuns());
        long now = System.nanoTime();
        long nanos = now - lookedAt;
        if (nanos >= TimeUnit.SECONDS.toNanos(1)) {
            lookedAt = now;
            if (related.takeParentsChanges() >= CHANGES_PER_SECOND_OF_A_LOAD * (nanos / 1e9)) {
                parentsLoadUntil = now + 2 * nanos;
            }
        }
    }

    private WaitLimits limits(boolean splitsUpdates, boolean holdsDeletes) {
        WaitLimits limits = WaitLimits.of(spec.get(SinkOptions.MAX_ROW_WAIT), splitsUpdates, holdsDeletes);
        return spec.target().foreignKeys() == ForeignKeys.TRUST ? limits.forCopy() : limits;
    }

    boolean isParentLoading() {
        return System.nanoTime() - parentsLoadUntil < 0;
    }

    int connections() {
        return lanes.connections();
    }

    Volume backlog() {
        return backlog.volume();
    }

    /** Whether it lets batches gather on purpose, so that its backlog says nothing of MySQL's speed. */
    boolean isResting() {
        return backlog.isResting();
    }

    Throughput throughput() {
        return throughput;
    }

    long appliedCheckpoint() {
        return appliedCheckpoint;
    }

    BatchId appliedBatch() {
        Head own = head;
        return own == null ? BatchId.ROOT : own.applied();
    }

    long waitingRows() {
        Head own = head;
        return own == null ? 0 : own.waitingRows();
    }

    @Nullable
    String obstacle() {
        return destinations.values().stream()
                .flatMap(each -> each.obstacle().stream())
                .findFirst()
                .orElse(null);
    }

    long fingerprint() {
        return destination.fingerprint();
    }

    /** Running transactions fail. */
    @Override
    public void close() {
        cancel();
        housekeeping.ifPresent(Housekeeping::close);
        destinations.values().forEach(MySqlDestination::close);
        related.close();
        lanes.close();
        if (thread != null) {
            thread.interrupt();
        }
    }
}
