package io.github.mysqlexactlyonce.sink.writer;

import io.github.mysqlexactlyonce.change.Volume;
import io.github.mysqlexactlyonce.journal.Progress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Holds a writer to the pace that the applier has published. Its pauses are short, so that barriers get through. */
final class Pacer {
    private static final long WORK_BETWEEN_LOOKS = new Volume(50, 0).work();
    private static final long NANOS_BETWEEN_READS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long SHORTEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(2);
    static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(250);

    /** A barrier may be stuck behind rows in flight, or inside one record's burst, for this part of its time-out. */
    private static final int PART_OF_TIMEOUT = 4;

    private final Supplier<Optional<Progress>> source;
    private final LongSupplier clock;
    private final int writer;
    private final int writers;
    private final double nanosUntilOverdue;

    private Progress progress = Progress.CLOSED;
    private long lookedAtWork;
    private long nextRead;
    private long lastBarrier;
    private boolean hasPaused;

    /** When the work so far would be done at the permitted rate. */
    private long due;

    Pacer(
            Supplier<Optional<Progress>> source,
            LongSupplier clock,
            int writer,
            int writers,
            Duration checkpointInterval,
            Duration checkpointTimeout) {
        this.source = source;
        this.clock = clock;
        this.writer = writer;
        this.writers = writers;
        this.nanosUntilOverdue =
                1e6 * (checkpointInterval.toMillis() + (double) checkpointTimeout.toMillis() / PART_OF_TIMEOUT);
        this.lastBarrier = clock.getAsLong();
        this.nextRead = lastBarrier;
        this.due = lastBarrier;
    }

    /** How long to pause, now that the writer has taken this much {@link Volume#work()} in all. Ask again after it. */
    long pauseNanos(long work) {
        long added = work - lookedAtWork;
        if (added < WORK_BETWEEN_LOOKS && !progress.isFull()) {
            return 0;
        }
        lookedAtWork = work;
        long now = clock.getAsLong();
        if (now - nextRead >= 0) {
            read();
        }
        double rate = progress.workPerSecond(writer, writers);
        if (!progress.isFull() && (rate == 0 || now - lastBarrier > nanosUntilOverdue)) {
            return 0;
        }
        due = progress.isFull()
                ? now + LONGEST_PAUSE
                : (due - now > -SHORTEST_PAUSE ? due : now)
                        + (long) Math.min((double) LONGEST_PAUSE, 1e9 * ((double) added / rate));
        long pause = due - now >= SHORTEST_PAUSE ? due - now : 0;
        hasPaused |= pause > 0;
        return pause;
    }

    /** Returns whether the writer has paused since the barrier before. */
    boolean passBarrier() {
        boolean paused = hasPaused;
        hasPaused = false;
        lastBarrier = clock.getAsLong();
        return paused;
    }

    /** Keeps the last progress while the file is being replaced. */
    Progress read() {
        progress = source.get().orElse(progress);
        nextRead = clock.getAsLong() + NANOS_BETWEEN_READS;
        return progress;
    }
}
