package io.github.mysqlexactlyonce.ledger;

import org.apache.flink.annotation.Internal;

/** How far one lane of a stage has come. Its slot is compared and set together with the lane's rows. */
@Internal
public final class LanePosition {
    static final String SLOT_PREFIX = "lane/";

    /** The start of a lane that runs whole in one transaction, and so needs no slot. */
    public static final LanePosition UNRECORDED = new LanePosition("", "", 0, false, false);

    private final String stage;
    private final String owner;
    private final long keys;
    private final boolean done;
    private final boolean defersNext;

    LanePosition(String stage, String owner, long keys, boolean done, boolean defersNext) {
        this.stage = stage;
        this.owner = owner;
        this.keys = keys;
        this.done = done;
        this.defersNext = defersNext;
    }

    public static String slot(int lane) {
        return SLOT_PREFIX + lane;
    }

    /** How many {@code KeyChanges} are applied or deferred. */
    public long keys() {
        return keys;
    }

    public boolean isDone() {
        return done;
    }

    /** Whether the next changes continue a key that was deferred, and so must wait too. */
    public boolean defersNext() {
        return defersNext;
    }

    public LanePosition advance(int moreKeys, boolean nowDone, boolean nowDefersNext) {
        return new LanePosition(stage, owner, keys + moreKeys, nowDone, nowDefersNext);
    }

    LanePosition ownedBy(Owner newOwner) {
        return new LanePosition(stage, newOwner.token(), keys, done, defersNext);
    }
}
