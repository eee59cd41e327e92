package io.github.mysqlexactlyonce.sink.writer;

import io.github.mysqlexactlyonce.journal.Progress;
import io.github.mysqlexactlyonce.journal.Volume;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Slows a writer that is too far ahead of MySQL. Up to an allowance of about two checkpoint intervals it runs freely.
 * Beyond that its rate falls with the square of the excess, so that even in an outage its backlog grows only with the
 * cube root of time. It never stops: that would also stop the barrier whose commit shrinks the backlog.
 */
final class Pacer {
    /** Until a commit has been measured. */
    private static final double ASSUMED_WORK_PER_SECOND = new Volume(50_000, 5_000_000).work();

    private static final int ASSUMED_PART_OF_TIMEOUT = 8;
    private static final long WORK_BETWEEN_LOOKS = new Volume(50, 0).work();
    private static final long NANOS_BETWEEN_READS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long SHORTEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(50);

    private final Supplier<Optional<Progress>> source;
    private final int writer;
    private final int writers;
    private final double allowedSeconds;
    private final double allowedSecondsAtFirst;

    private volatile Progress progress;
    private long lookedAtWork;
    private boolean slowing;
    private long nextRead;
    /** When the work so far would be done at the permitted rate. */
    private long due;

    Pacer(
            Progress start,
            Supplier<Optional<Progress>> source,
            int writer,
            int writers,
            Duration checkpointInterval,
            Duration checkpointTimeout) {
        this.progress = start;
        this.source = source;
        this.writer = writer;
        this.writers = writers;
        // One interval's rows are being applied while the next one's are written.
        this.allowedSeconds = 2 * checkpointInterval.toMillis() / 1000.0 + 1;
        this.allowedSecondsAtFirst =
                Math.max(allowedSeconds, checkpointTimeout.toMillis() / 1000.0 / ASSUMED_PART_OF_TIMEOUT);
    }

    /** How long to pause, now that the writer has taken this much {@link Volume#work()} in all. */
    long pauseNanos(long work, LongSupplier clock) {
        long added = work - lookedAtWork;
        if (added < WORK_BETWEEN_LOOKS && !slowing) {
            return 0;
        }
        lookedAtWork = work;
        if (excess(work) <= 1) {
            slowing = false;
            return 0;
        }
        long now = clock.getAsLong();
        if (!slowing || now - nextRead >= 0) {
            readProgress();
            nextRead = now + NANOS_BETWEEN_READS;
        }
        double excess = excess(work);
        long start = slowing && due - now > -SHORTEST_PAUSE ? due : now;
        slowing = excess > 1;
        due = Math.min(start + (long) (1e9 * Math.max(0, added) * excess * excess / rate()), now + LONGEST_PAUSE);
        return slowing && due - now >= SHORTEST_PAUSE ? due - now : 0;
    }

    void readProgress() {
        source.get().ifPresent(read -> progress = read);
    }

    Progress progress() {
        return progress;
    }

    Volume applied() {
        return progress.applied(writer);
    }

    /** The backlog as a multiple of the allowance. */
    private double excess(long work) {
        return (work - applied().work())
                / rate()
                / (progress.workPerSecond() == 0 ? allowedSecondsAtFirst : allowedSeconds);
    }

    /** This writer's part of MySQL's rate. */
    private double rate() {
        double total = progress.workPerSecond() == 0 ? ASSUMED_WORK_PER_SECOND : progress.workPerSecond();
        return total * Math.max(1.0 / writers, progress.share(writer));
    }
}
