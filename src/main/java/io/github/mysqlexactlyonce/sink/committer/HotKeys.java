package io.github.mysqlexactlyonce.sink.committer;

import io.github.mysqlexactlyonce.change.KeySample;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Decides how long the applier rests after a commit. An applier that only just keeps up with hot keys would have MySQL
 * rewrite the same rows at every checkpoint, whereas batches that are applied together fold.
 */
final class HotKeys {
    /** A smaller commit's time is mostly round trips, which a rest would not save. */
    private static final int FEWEST_KEYS = 10_000;

    private static final double LEAST_OVERLAP = 1.0 / 3;
    /** So a commit that takes under a quarter of the checkpoint interval delays nothing. */
    private static final int REST_PER_WORK = 3;

    private static final int MOST_INTERVALS = 4;
    private static final long LONGEST_REST = TimeUnit.SECONDS.toNanos(5);

    private final long longestRest;
    private KeySample before = new KeySample();

    HotKeys(Duration checkpointInterval) {
        this.longestRest = MOST_INTERVALS
                * Math.min(LONGEST_REST / MOST_INTERVALS, TimeUnit.NANOSECONDS.convert(checkpointInterval));
    }

    /** The nanoseconds to rest after a commit that wrote these keys in this time. */
    long restAfter(KeySample written, long nanos) {
        boolean areHot = written.keys() >= FEWEST_KEYS && written.overlap(before) >= LEAST_OVERLAP;
        before = written;
        return areHot ? Math.min(longestRest, REST_PER_WORK * nanos) : 0;
    }
}
