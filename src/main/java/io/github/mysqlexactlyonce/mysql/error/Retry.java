package io.github.mysqlexactlyonce.mysql.error;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.TimeUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats work that failed for a passing reason, until {@code connection.max-retry-timeout}. */
@Internal
public final class Retry {
    private static final Logger LOG = LoggerFactory.getLogger(Retry.class);

    private static final long FIRST_PAUSE_MILLIS = 10;
    /** Short, so that writing resumes within a moment of a promotion. */
    private static final long LONGEST_PAUSE_MILLIS = 300;

    /** A deadlock, an ALTER or a busy pool passes sooner, and is no reason to wake anyone. */
    private static final long FIRST_WARNING_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final long LOG_EVERY_NANOS = TimeUnit.SECONDS.toNanos(15);

    private static final int UNLIMITED = Integer.MAX_VALUE;

    /** One try at the work. */
    public interface Attempt<T> {
        T run() throws IOException;
    }

    private final Duration timeout;
    private final int maxRetries;
    private volatile boolean stopped;

    public Retry(Duration timeout) {
        this(timeout, UNLIMITED);
    }

    private Retry(Duration timeout, int maxRetries) {
        this.timeout = timeout;
        this.maxRetries = maxRetries;
    }

    /** Also gives up after this many retries, and so spaces them out: each pause is a second longer than the last. */
    public Retry atMost(int retries) {
        return new Retry(timeout, retries);
    }

    /** From now on work that is under way may finish, but a failure is final. */
    public void stop() {
        stopped = true;
    }

    /** {@code what} completes "Could not ...", such as "write to shop.orders". */
    public <T> T call(String what, Attempt<T> attempt) throws IOException {
        long firstFailure = 0;
        long nextWarning = 0;
        long pause = FIRST_PAUSE_MILLIS;
        for (int tries = 1; ; tries++) {
            try {
                return attempt.run();
            } catch (MySqlException failure) {
                if (!failure.isTransient() || stopped || tries > maxRetries) {
                    throw failure;
                }
                long now = System.nanoTime();
                if (tries == 1) {
                    firstFailure = now;
                    nextWarning = now + FIRST_WARNING_NANOS;
                    LOG.info("Could not {}, trying again: {}", what, oneLine(failure));
                }
                if (now - firstFailure >= timeout.toNanos()) {
                    throw gaveUp(what, tries, failure);
                }
                if (now - nextWarning > 0) {
                    LOG.warn("Could not {} (try {}), trying again: {}", what, tries, oneLine(failure));
                    nextWarning = now + LOG_EVERY_NANOS;
                }
                pause(
                        maxRetries == UNLIMITED
                                ? ThreadLocalRandom.current().nextLong(pause / 2, pause + 1)
                                : TimeUnit.SECONDS.toMillis(tries - 1));
                pause = Math.min(pause * 2, LONGEST_PAUSE_MILLIS);
            }
        }
    }

    /** The driver's messages have several, and a search of the log for the table would find only the first. */
    private static String oneLine(MySqlException failure) {
        return failure.getMessage().replaceAll("\\s*\\R\\s*", " ");
    }

    private IOException gaveUp(String what, int tries, MySqlException last) {
        return new IOException(
                String.format(
                        "Could not %s in %d tries over %s ('connection.max-retry-timeout'). Nothing is lost: the"
                                + " job goes on from its last checkpoint once this is fixed. The last error: %s",
                        what, tries, TimeUtils.formatWithHighestUnit(timeout), last.getMessage()),
                last);
    }

    public static void pause(long millis) throws InterruptedIOException {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw (InterruptedIOException) new InterruptedIOException("Interrupted while waiting.").initCause(e);
        }
    }
}
