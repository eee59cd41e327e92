package io.github.mysqlexactlyonce.sink.committer;

import io.github.mysqlexactlyonce.change.Volume;
import java.time.Duration;

/**
 * Works out how fast the writers may go, so that under a flood the backlog stays at about one checkpoint interval of
 * MySQL's time. It limits nothing while MySQL keeps up, and no limit comes near a standstill.
 */
final class PaceController {
    /** Until a rate has been measured. */
    private static final double ASSUMED_WORK_PER_SECOND = new Volume(50_000, 5_000_000).work();

    // A rate is taken only from a stretch of steady work that is at least this long.
    private static final double SECONDS_TO_MEASURE = 1.5;
    private static final int SLICES_TO_MEASURE = 3;

    /** A slice takes about a second at most, so a longer silence is an outage or a lock. */
    private static final double SECONDS_TO_STALL = 3;

    private static final double SLOWEST = 0.25;
    private static final double FASTEST = 2;

    private final double wantedSeconds;
    private double rate;
    private boolean wasBusy;
    private long lastSlices;
    private double lastProgress;

    // Where the stretch that is being measured began.
    private double startSeconds;
    private long startWork;
    private long startSlices;

    PaceController(Duration checkpointInterval) {
        this.wantedSeconds = checkpointInterval.toMillis() / 1000.0 + 1;
    }

    /** Call it a few times a second, with all that has been applied so far. Returns work a second, or 0 for no limit. */
    double pace(double seconds, long backlogWork, long appliedWork, long slices) {
        boolean isBehind = wasBusy && backlogWork > 0;
        boolean wasStalled = seconds - lastProgress > SECONDS_TO_STALL;
        wasBusy = backlogWork > 0;
        if (!isBehind || slices != lastSlices) {
            lastProgress = seconds;
            lastSlices = slices;
        }
        boolean isMeasured = seconds - startSeconds >= SECONDS_TO_MEASURE && slices - startSlices >= SLICES_TO_MEASURE;
        if (isBehind && !wasStalled && isMeasured) {
            double measured = (appliedWork - startWork) / (seconds - startSeconds);
            rate = Math.max(measured, (rate + measured) / 2);
        }
        if (!isBehind || wasStalled || isMeasured) {
            startSeconds = seconds;
            startWork = appliedWork;
            startSlices = slices;
        }
        if (!isBehind) {
            return 0;
        }
        double expected = rate == 0 ? ASSUMED_WORK_PER_SECOND : rate;
        // In a stall the job goes on as it could before, so that its other tables do too.
        return wasStalled ? expected : expected * Math.max(SLOWEST, FASTEST - backlogWork / (expected * wantedSeconds));
    }
}
