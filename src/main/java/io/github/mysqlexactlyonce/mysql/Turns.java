package io.github.mysqlexactlyonce.mysql;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.BooleanSupplier;

/** The right to use a pool's connections, given first come, first served. Unlike a semaphore's, a wait can be called off. */
final class Turns {
    private final Queue<Object> waiting = new ArrayDeque<>();
    private int size;
    private int taken;

    /** Takes all of {@code count} at once, since two callers that each waited for a second one would deadlock. */
    synchronized boolean take(int count, BooleanSupplier isCalledOff) throws InterruptedException {
        Object caller = new Object();
        waiting.add(caller);
        try {
            while (!isCalledOff.getAsBoolean()) {
                if (caller.equals(waiting.peek()) && taken + count <= size) {
                    taken += count;
                    return true;
                }
                wait();
            }
            return false;
        } finally {
            waiting.remove(caller);
            notifyAll();
        }
    }

    synchronized void release() {
        taken--;
        notifyAll();
    }

    /** Also lets each waiting caller see whether it has been called off. */
    synchronized void resize(int newSize) {
        size = newSize;
        notifyAll();
    }
}
