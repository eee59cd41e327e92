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

/** The ledger's main slot for a sink: who owns it, what is applied, and what is under way. */
public final class Head {
    public static final String SLOT = "head";

    private static final int MOST_SUPERSEDED = 16;

    private final List<String> supersededRuns = new ArrayList<>();
    private final Ancestry ancestry = new Ancestry();
    private final Expiry expiry = new Expiry();
    private Owner owner;
    private BatchId applied = BatchId.ROOT;
    /** Equal to {@code applied} between steps. */
    private BatchId begun = BatchId.ROOT;

    private BatchId firstBegun = BatchId.ROOT;
    private int stage;
    private String endedRun = "";
    private boolean appends;

    @SuppressWarnings("unused") // For whoever queries the ledger.
    private String committedAt = "";

    public Head(Owner owner) {
        this.owner = owner;
    }

    public Owner owner() {
        return owner;
    }

    /** Takes the sink from an earlier attempt or another job. Neither can take it back. */
    public void claim(Owner claimant) throws IOException {
        if (hasSuperseded(claimant.run())) {
            throw new RefusalException(
                    "Another job that started from this job's state has taken over its place in the ledger, which "
                            + owner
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
        }
        owner = claimant;
    }

    public BatchId applied() {
        return applied;
    }

    public Ancestry ancestry() {
        return ancestry;
    }

    /** The last batch of the step that is under way. */
    public Optional<BatchId> inProgress() {
        return begun.equals(applied) ? Optional.empty() : Optional.of(begun);
    }

    /** Whether the step that is under way starts with this batch. */
    public boolean hasBegunWith(BatchId batch) {
        return inProgress().isPresent() && firstBegun.equals(batch);
    }

    public boolean isUnderWay(Step step) {
        return applied.equals(step.parent()) && begun.equals(step.last().id());
    }

    public int stage() {
        return stage;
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

    /** Whether the sink passed this batch's sequence number at least the retention time ago. */
    public boolean isOld(BatchId batch, long now) {
        return batch.sequence() <= expiry.expiredUpTo(now);
    }

    /** Forgets whatever came after the step's parent. */
    public void begin(Step step) {
        ancestry.moveTo(step.parent());
        applied = step.parent();
        firstBegun = step.batches().get(0).id();
        begun = step.last().id();
        stage = 0;
        endedRun = step.last().is(Manifest.Flag.LAST) ? begun.run() : "";
        appends |= step.batches().stream().anyMatch(batch -> batch.has(Change.Kind.INSERT));
    }

    public void nextStage() {
        stage++;
    }

    public void finish(Step step, long now, Duration retention) {
        step.batches().forEach(batch -> ancestry.moveTo(batch.id()));
        expiry.applied(begun.sequence(), now, retention);
        applied = begun;
        stage = 0;
        committedAt = Instant.ofEpochMilli(now).toString();
    }
}
