package io.github.mysqlexactlyonce.ledger;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.journal.BatchId;
import io.github.mysqlexactlyonce.journal.Manifest;
import io.github.mysqlexactlyonce.journal.Step;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/** The ledger's main slot for a sink: who owns it, what is applied, and what is under way. */
@Internal
public final class Head {
    public static final String SLOT = "head";

    /** In place of a checkpoint, for a sink that no other need wait for. */
    public static final long UNRELATED = Long.MAX_VALUE;

    private static final int MOST_SUPERSEDED = 16;

    private Owner owner;

    private String committedAt = "";

    private BatchId applied = BatchId.ROOT;
    private long appliedChanges;
    private long waitingRows;
    private long checkpoint;

    // The step that is under way. It may have no batches, and only try the rows that wait.
    private boolean inProgress;
    private BatchId firstBegun = BatchId.ROOT;
    private BatchId begun = BatchId.ROOT;
    private int stage;
    private long steps;
    private long stagesDone;

    private long clock;
    private long clockBeforeReplay = -1;
    private String endedRun = "";
    private boolean appends;
    private final List<String> supersededRuns = new ArrayList<>();
    private final Ancestry ancestry = new Ancestry();
    private final Expiry expiry = new Expiry();
    private final Expiry stepExpiry = new Expiry();

    public Head(Owner owner) {
        this.owner = owner;
    }

    public Owner owner() {
        return owner;
    }

    /** Takes the sink from an earlier attempt or another job. Neither can take it back. */
    public void claim(Owner claimant) throws IOException {
        if (hasSuperseded(claimant.run())) {
            throw new RefusalException("Another job that started from this job's state has taken over its place in the"
                    + " ledger, which " + owner
                    + " now holds, so this job must not write any more. Run only one job from each savepoint.");
        }
        if (claimant.isEarlierAttemptThan(owner)) {
            throw new IOException(
                    "A later attempt of this task has taken over the ledger, so this one stops. Nothing is lost.");
        }
        if (!owner.run().equals(claimant.run())) {
            supersededRuns.add(owner.run());
            supersededRuns
                    .subList(0, Math.max(0, supersededRuns.size() - MOST_SUPERSEDED))
                    .clear();
            checkpoint = 0;
        }
        owner = claimant;
    }

    public BatchId applied() {
        return applied;
    }

    /** When the last step ended. */
    public Optional<Instant> committedAt() {
        return Optional.of(committedAt).filter(time -> !time.isEmpty()).map(Instant::parse);
    }

    public long appliedChanges() {
        return appliedChanges;
    }

    public long waitingRows() {
        return waitingRows;
    }

    void setWaitingRows(long rows) {
        waitingRows = rows;
    }

    /** The owner has applied its checkpoints up to this one. Its job's sinks for related tables go by it. */
    public long checkpoint() {
        return checkpoint;
    }

    public void reach(long appliedCheckpoint) {
        checkpoint = appliedCheckpoint;
    }

    public Ancestry ancestry() {
        return ancestry;
    }

    /** Where the step that is under way ends. */
    public Optional<BatchId> inProgress() {
        return inProgress ? Optional.of(begun) : Optional.empty();
    }

    /** Whether the step that is under way starts with this batch. */
    public boolean hasBegunWith(BatchId batch) {
        return inProgress && firstBegun.equals(batch);
    }

    public boolean isUnderWay(Step step) {
        return inProgress && applied.equals(step.parent()) && begun.equals(step.end());
    }

    /** How many of the step's own stages are done. */
    public int stage() {
        return stage;
    }

    /** Differs for each stage of each step. */
    public String stageName() {
        return applied + ".." + begun + "/" + stage + "/" + stagesDone;
    }

    /** The number of the step that is under way, or that comes next. */
    public long step() {
        return steps + 1;
    }

    /** The sink's clock at the last step. */
    public long clock() {
        return clock;
    }

    /** Whether, at this reading of its clock, the sink may still be producing rows that are older than the table's. */
    public boolean isReplaying(long sinkClock) {
        return clockBeforeReplay >= 0 && sinkClock <= clockBeforeReplay;
    }

    /** Whether the last batch of this run's input has been begun. */
    public boolean hasEnded(String run) {
        return endedRun.equals(run);
    }

    /** Whether any batch has held rows that a replay would add again. */
    public boolean appends() {
        return appends;
    }

    public boolean hasSuperseded(String run) {
        return supersededRuns.contains(run);
    }

    public List<String> supersededRuns() {
        return supersededRuns;
    }

    /** Whether the sink passed this batch's sequence number at least the retention time ago. */
    public boolean isOld(BatchId batch, long now) {
        return batch.sequence() <= expiry.expiredUpTo(now);
    }

    /** Whether the rows that a step left waiting were taken up at least the retention time ago. */
    public boolean areWaitingRowsOld(long ofStep, long now) {
        long expired = stepExpiry.expiredUpTo(now);
        return ofStep < expired || (ofStep == expired && expired == steps && waitingRows == 0);
    }

    /** Whether a step from this batch would repeat what the table has, or has begun to get. */
    public boolean isPast(BatchId parent) {
        return inProgress || !parent.equals(applied);
    }

    /** Forgets whatever came after the step's parent. */
    public void begin(Step step) {
        if (isPast(step.parent())) {
            clockBeforeReplay = Math.max(clockBeforeReplay, clock);
            expiry.goBackTo(step.parent().sequence());
        }
        ancestry.moveTo(step.parent());
        applied = step.parent();
        inProgress = true;
        firstBegun = step.batches().stream().findFirst().map(Manifest::id).orElse(applied);
        begun = step.end();
        stage = 0;
        if (step.last().isPresent()) {
            endedRun = step.last().get().is(Manifest.Flag.LAST) ? begun.run() : "";
        }
        appends |= step.batches().stream().anyMatch(batch -> batch.has(Change.Kind.INSERT::equals));
    }

    /** A stage that only held rows that wait is not one of the step's own. */
    public void endStage(boolean isStepsOwn) {
        stage += isStepsOwn ? 1 : 0;
        stagesDone++;
    }

    public void finish(Step step, long sinkClock, long now, Duration retention) {
        for (Manifest batch : step.batches()) {
            ancestry.moveTo(batch.id());
            appliedChanges += batch.volume().changes();
        }
        if (!step.batches().isEmpty()) {
            expiry.applied(begun.sequence(), now, retention);
        }
        stepExpiry.applied(++steps, now, retention);
        applied = begun;
        inProgress = false;
        stage = 0;
        clock = sinkClock;
        committedAt = Instant.ofEpochMilli(now).toString();
    }
}
