package io.github.mysqlexactlyonce.ledger;

import io.github.mysqlexactlyonce.journal.BatchId;

/** How far one lane of a stage has come. Its slot is compared and set together with the lane's rows. */
public final class LanePosition {
    static final String SLOT_PREFIX = "lane/";

    private final String stage;
    private final Owner owner;
    private final long chains;
    private final boolean done;
    private final boolean putsOffNext;

    private LanePosition(String stage, Owner owner, long chains, boolean done, boolean putsOffNext) {
        this.stage = stage;
        this.owner = owner;
        this.chains = chains;
        this.done = done;
        this.putsOffNext = putsOffNext;
    }

    public static LanePosition start(BatchId batch, int stage, Owner owner) {
        return new LanePosition(batch + "/" + stage, owner, 0, false, false);
    }

    public static String slot(int lane) {
        return SLOT_PREFIX + lane;
    }

    /** How many chains are applied or put off. */
    public long chains() {
        return chains;
    }

    public boolean isDone() {
        return done;
    }

    /** Whether the next chain continues one that was put off, and so must wait too. */
    public boolean putsOffNext() {
        return putsOffNext;
    }

    public LanePosition advance(int moreChains, boolean nowDone, boolean nowPutsOffNext) {
        return new LanePosition(stage, owner, chains + moreChains, nowDone, nowPutsOffNext);
    }

    LanePosition ownedBy(Owner newOwner) {
        return new LanePosition(stage, newOwner, chains, done, putsOffNext);
    }

    public String format() {
        return new Fields()
                .put("stage", stage)
                .put("owner", owner)
                .put("chains", chains)
                .put("done", done)
                .put("puts-off-next", putsOffNext)
                .toString();
    }

    static LanePosition parse(String text) {
        Fields in = Fields.parse(text);
        return new LanePosition(
                in.text("stage"),
                Owner.parse(in.text("owner")),
                in.number("chains"),
                in.flag("done"),
                in.flag("puts-off-next"));
    }
}
