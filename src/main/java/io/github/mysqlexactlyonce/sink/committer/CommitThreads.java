package io.github.mysqlexactlyonce.sink.committer;

import io.github.mysqlexactlyonce.protocol.CommitProtocol;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.apache.flink.util.function.ThrowingRunnable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The threads of a commit. None is the task's own, which Flink interrupts when it cancels the job. */
final class CommitThreads implements CommitProtocol.LaneRunner, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CommitThreads.class);

    private final ExecutorService commits =
            Executors.newSingleThreadExecutor(new ExecutorThreadFactory("mysql-exactly-once-commit"));
    private final ExecutorService lanes;

    CommitThreads(int connections) {
        lanes = Executors.newFixedThreadPool(connections, new ExecutorThreadFactory("mysql-exactly-once-lane"));
    }

    /** An interrupt only limits the wait to {@code grace}: the sources have already acknowledged these rows. */
    void runToTheEnd(ThrowingRunnable<IOException> commit, Runnable onInterrupt, Duration grace)
            throws IOException, InterruptedException {
        Future<?> running = submit(commits, commit);
        try {
            running.get();
        } catch (ExecutionException e) {
            throw unwrap(e);
        } catch (InterruptedException cancelled) {
            onInterrupt.run();
            LOG.info("Finishing the running commit before the task stops.");
            if (!succeedsWithin(running, grace, cancelled)) {
                LOG.warn(
                        "The task stops before a completed checkpoint is all in MySQL. Restore the job from its last"
                                + " checkpoint to write the rest.",
                        cancelled);
            }
            throw cancelled;
        }
    }

    @Override
    public void runAll(List<Task> tasks) throws IOException {
        AtomicBoolean failed = new AtomicBoolean();
        List<Future<?>> running = new ArrayList<>();
        for (Task task : tasks) {
            running.add(submit(lanes, () -> {
                boolean succeeded = false;
                try {
                    task.run(failed::get);
                    succeeded = true;
                } finally {
                    failed.compareAndSet(false, !succeeded);
                }
            }));
        }
        ExecutionException first = null;
        for (Future<?> lane : running) {
            try {
                lane.get();
            } catch (ExecutionException e) {
                first = first == null ? e : first;
            } catch (InterruptedException e) {
                throw (InterruptedIOException) new InterruptedIOException("The committer was closed.").initCause(e);
            }
        }
        if (first != null) {
            throw unwrap(first);
        }
    }

    @Override
    public void close() {
        commits.shutdownNow();
        lanes.shutdownNow();
    }

    /** Flink repeats its interrupt. */
    private static boolean succeedsWithin(Future<?> running, Duration grace, Exception cancelled) {
        long deadline = System.nanoTime() + grace.toNanos();
        while (true) {
            try {
                running.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
                return true;
            } catch (InterruptedException again) {
                LOG.debug("Still finishing the running commit.", again);
            } catch (ExecutionException | TimeoutException failure) {
                cancelled.addSuppressed(failure);
                return false;
            }
        }
    }

    private static Future<?> submit(ExecutorService executor, ThrowingRunnable<IOException> work) {
        return executor.submit(() -> {
            work.run();
            return null;
        });
    }

    private static IOException unwrap(ExecutionException wrapper) throws IOException {
        ExceptionUtils.tryRethrowIOException(wrapper.getCause());
        return new IOException(wrapper.getCause());
    }
}
