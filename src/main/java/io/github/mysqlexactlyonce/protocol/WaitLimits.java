package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.KeyChanges;
import java.time.Duration;
import org.apache.flink.annotation.Internal;

/** Which changes may wait for later ones, and for how long. */
@Internal
public final class WaitLimits {
    public static final WaitLimits NONE = new WaitLimits(0, false, false, false, false, 0);

    /** How long the second half of an update may trail the first. It is usually the next record. */
    private static final int SECONDS_WITHIN_AN_UPDATE = 5;

    private final long mostSeconds;
    private final boolean splitsUpdates;
    private final boolean holdsDeletes;
    private final boolean isReplay;
    private final boolean isCopy;
    private final long elapsedSeconds;

    private WaitLimits(
            long mostSeconds,
            boolean splitsUpdates,
            boolean holdsDeletes,
            boolean isReplay,
            boolean isCopy,
            long elapsedSeconds) {
        this.mostSeconds = mostSeconds;
        this.splitsUpdates = splitsUpdates;
        this.holdsDeletes = holdsDeletes;
        this.isReplay = isReplay;
        this.isCopy = isCopy;
        this.elapsedSeconds = elapsedSeconds;
    }

    /**
     * The limits for rows that have only just come.
     *
     * @param longest how long a row may wait for another table's
     * @param splitsUpdates whether the changes may end between the halves of an update, as at an unaligned barrier
     * @param holdsDeletes whether deletes wait, since rows may still move away from under their cascades
     */
    public static WaitLimits of(Duration longest, boolean splitsUpdates, boolean holdsDeletes) {
        return new WaitLimits(longest.toSeconds(), splitsUpdates, holdsDeletes, false, false, 0);
    }

    /** A snapshot reads its rows at different times, so two of them may share a unique value until a later change. */
    public WaitLimits forCopy() {
        return new WaitLimits(mostSeconds, splitsUpdates, holdsDeletes, isReplay, true, elapsedSeconds);
    }

    /** For rows that have waited this much longer since they were stored. In a replay, newer rows may be in their way. */
    public WaitLimits after(long seconds, boolean inReplay) {
        return new WaitLimits(mostSeconds, splitsUpdates, holdsDeletes, inReplay, isCopy, seconds);
    }

    long mostMillis() {
        return mostSeconds * 1000;
    }

    boolean splitsUpdates() {
        return splitsUpdates;
    }

    boolean holdsDeletes() {
        return holdsDeletes;
    }

    /** Whether a key's changes are not even to be tried. */
    boolean holdsBack(KeyChanges key) {
        if ((!splitsUpdates && !holdsDeletes) || key.isCut()) {
            return false;
        }
        Change last = key.changes().get(key.changes().size() - 1);
        return holdsDeletes
                ? last.kind().isRemoval()
                : last.kind() == Change.Kind.RETRACT && age(last) < SECONDS_WITHIN_AN_UPDATE;
    }

    boolean mayWait(KeyChanges key, WaitingRows.Cause cause) {
        long age = key.changes().stream().mapToLong(this::age).max().orElse(0);
        // A row that is held back keeps its unique values, perhaps until after its successor has arrived.
        boolean mayWaitForHeldRow = holdsDeletes || (splitsUpdates && age < 3 * SECONDS_WITHIN_AN_UPDATE);
        return mayWaitForHeldRow
                || (isCopy && age < mostSeconds)
                || (cause == WaitingRows.Cause.FOREIGN_KEY ? age < mostSeconds : isReplay && mostSeconds > 0);
    }

    /** A copy to be stored. */
    Change aged(Change change) {
        return change.afterWaiting(age(change));
    }

    private long age(Change change) {
        return change.waitedSeconds() < 0 ? 0 : change.waitedSeconds() + elapsedSeconds;
    }
}
