package io.github.mysqlexactlyonce.sink.committer;

import io.github.mysqlexactlyonce.protocol.LaneRunner;
import io.github.mysqlexactlyonce.protocol.Throughput;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/** Runs one sink's lanes side by side, within the heap and the threads that all sinks of the TaskManager share. */
final class LaneThreads implements LaneRunner, AutoCloseable {
    private static final int ALL_KILOBYTES =
            (int) Math.min(Integer.MAX_VALUE, (Runtime.getRuntime().maxMemory() / 4) >> 10);

    /** Each lane counts as at least this part of the heap's share, which bounds their threads too. */
    private static final int MOST_LANES = 32;

    /** A lane takes its heap before any connection, so the two budgets cannot wait for each other. */
    private static final Semaphore FREE_KILOBYTES = new Semaphore(ALL_KILOBYTES, true);

    private final SliceGate gate;
    private final ExecutorService threads = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            1,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            new ExecutorThreadFactory("mysql-exactly-once-lane"));

    LaneThreads(SinkSpec spec, Throughput throughput) {
        this.gate = new SliceGate(new ConnectionTuner(spec.firstConnections(), spec.connections()), throughput);
    }

    /** How many lanes may apply a slice at once just now. */
    int connections() {
        return gate.connections();
    }

    @Override
    public void runAll(List<Task> tasks, long heapBytesEach) throws IOException {
        int kilobytes = (int) Math.min(ALL_KILOBYTES, Math.max(ALL_KILOBYTES / MOST_LANES, heapBytesEach >> 10));
        AtomicReference<Throwable> failure = new AtomicReference<>();
        CountDownLatch ended = new CountDownLatch(tasks.size());
        try {
            for (Task task : tasks) {

                FREE_KILOBYTES.acquire(kilobytes);
                Runnable release = () -> {
                    FREE_KILOBYTES.release(kilobytes);

                    ended.countDown();
                };
                start(task, failure, release);
            }
            ended.await();
        } catch (InterruptedException e) {
            throw (InterruptedIOException) new InterruptedIOException("The sink was closed.").initCause(e);
        }
        if (failure.get() != null) {
            ExceptionUtils.rethrowIOException(failure.get());
        }
    }

    private void start(Task task, AtomicReference<Throwable> failure, Runnable release) {
        try {
            threads.execute(() -> {
                try {
                    task.run(() -> !awaitTurn() || failure.get() != null);
                } catch (Throwable e) {
                    failure.compareAndSet(null, e);
                } finally {
                    gate.leave();
                    release.run();
                }
            });
        } catch (RejectedExecutionException closed) {
            release.run();
            throw closed;
        }
    }

    /** False if the sink is being closed. */
    private boolean awaitTurn() {
        try {
            gate.awaitTurn();
            return true;
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
