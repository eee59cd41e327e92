package io.github.mysqlexactlyonce.sink.committer;

import io.github.mysqlexactlyonce.protocol.Throughput;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Lets as many of a sink's lanes apply a slice at once as help, in turns, and measures what that achieves. */
final class SliceGate {
    // A stretch ends with its stage if it is long enough by then. In a long stage, several slices of each lane must
    // fit.
    private static final long SHORTEST_STRETCH = TimeUnit.SECONDS.toNanos(1);
    private static final long LONGEST_STRETCH = TimeUnit.SECONDS.toNanos(5);

    private final ConnectionTuner tuner;
    private final Throughput throughput;
    private final Queue<Thread> waiting = new ArrayDeque<>();
    private final Set<Thread> inside = new HashSet<>();
    private long failuresSeen;
    private long workBefore;
    private long busyNanos;
    private long countedUntil;

    SliceGate(ConnectionTuner tuner, Throughput throughput) {
        this.tuner = tuner;
        this.throughput = throughput;
    }

    /** Ends this thread's turn, if it has one, and waits for its next. */
    synchronized void awaitTurn() throws InterruptedException {
        Thread lane = Thread.currentThread();
        waiting.add(lane);
        try {
            leave();
            while (!lane.equals(waiting.peek()) || inside.size() >= tuner.connections()) {
                wait();
            }
            countTime();
            inside.add(lane);
        } finally {
            waiting.remove(lane);
            notifyAll();
        }
    }

    synchronized void leave() {
        countTime();
        inside.remove(Thread.currentThread());
        long work = throughput.applied().work();
        boolean isDistressed = throughput.failures() > failuresSeen;
        if (isDistressed || busyNanos >= (inside.isEmpty() && waiting.isEmpty() ? SHORTEST_STRETCH : LONGEST_STRETCH)) {
            if (isDistressed) {
                tuner.backOff();
            } else {
                tuner.measured((work - workBefore) * 1e9 / busyNanos);
            }
            failuresSeen = throughput.failures();
            workBefore = work;
            busyNanos = 0;
        }
        notifyAll();
    }

    synchronized int connections() {
        return tuner.connections();
    }

    private void countTime() {
        long now = System.nanoTime();
        busyNanos += inside.isEmpty() ? 0 : now - countedUntil;
        countedUntil = now;
    }
}
