package io.github.mysqlexactlyonce.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Sends a job numbered rows at a steady rate, and times how long a fault keeps them from the table. */
final class Load implements AutoCloseable {
    private static final int ROWS_EVERY_100_MS = 500;

    private final SinkJob job;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

    @SuppressWarnings("FutureReturnValueIgnored") // It ends with the timer.
    Load(SinkJob job) {
        this.job = job;
        timer.scheduleAtFixedRate(() -> job.sendNumbered(ROWS_EVERY_100_MS), 0, 100, TimeUnit.MILLISECONDS);
    }

    /** Waits until rows are arriving. */
    void awaitRowsIn(TestDatabase db) {
        long wanted = job.feed().size() + 10 * ROWS_EVERY_100_MS;
        job.await(() -> rows(db) >= wanted);
    }

    /**
     * Prints the time from the fault's start until the new primary is writable, and until the sink has committed a row
     * there that was sent after the fault began.
     */
    void time(String fault, Runnable start, Callable<TestDatabase> newPrimary) throws Exception {
        long began = System.nanoTime();
        start.run();
        long sentBefore = job.feed().size();
        TestDatabase db = newPrimary.call();
        long writable = System.nanoTime();
        long rowsBefore = Math.max(rows(db), sentBefore);
        job.await(() -> rows(db) > rowsBefore);
        System.out.printf(
                "%s: a primary after %.1f s, new rows after %.1f s%n",
                fault, (writable - began) / 1e9, (System.nanoTime() - began) / 1e9);
    }

    private static long rows(TestDatabase db) {
        return db.number("SELECT COUNT(*) FROM t");
    }

    @Override
    public void close() throws InterruptedException {
        timer.shutdown();
        assertThat(timer.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
    }
}
