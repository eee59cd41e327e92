package io.github.mysqlexactlyonce.ledger;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.journal.BatchId;
import io.github.mysqlexactlyonce.journal.Manifest;
import java.io.IOException;
import java.time.Duration;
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
    private BatchId last = BatchId.ROOT;
    /** Equal to {@code last} between batches. */
    private BatchId begun = BatchId.ROOT;

    private int stage;
    private String endedRun = "";
    private boolean appends;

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
                    + " ledger, so this job must not write any more. Run only one job from each savepoint.");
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

    public BatchId last() {
        return last;
    }

    public Ancestry ancestry() {
        return ancestry;
    }

    /** The batch of which a part may be applied. */
    public Optional<BatchId> inProgress() {
        return begun.equals(last) ? Optional.empty() : Optional.of(begun);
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

    /** Forgets whatever came after the batch's parent. */
    public void begin(Manifest batch) {
        ancestry.moveTo(batch.parent());
        last = batch.parent();
        begun = batch.id();
        stage = 0;
        endedRun = batch.is(Manifest.Flag.LAST) ? batch.id().run() : "";
        appends |= batch.has(Change.Kind.INSERT);
    }

    public void nextStage() {
        stage++;
    }

    public void finish(long now, Duration retention) {
        ancestry.moveTo(begun);
        expiry.applied(begun.sequence(), now, retention);
        last = begun;
        stage = 0;
    }

    String format() {
        Fields out = new Fields()
                .put("applied", last.format())
                .put("begun", begun.format())
                .put("stage", stage)
                .put("owner", owner)
                .putList("superseded", supersededRuns)
                .put("ended", endedRun)
                .put("appends", appends);
        ancestry.write(out);
        expiry.write(out);
        return out.toString();
    }

    public static Head parse(String text) {
        Fields in = Fields.parse(text);
        Head head = new Head(Owner.parse(in.text("owner")));
        head.last = BatchId.parse(in.text("applied"));
        head.begun = BatchId.parse(in.text("begun"));
        head.stage = (int) in.number("stage");
        head.supersededRuns.addAll(in.list("superseded"));
        head.endedRun = in.text("ended");
        head.appends = in.flag("appends");
        head.ancestry.read(in);
        head.expiry.read(in);
        return head;
    }
}
