package io.github.mysqlexactlyonce.sink.writer;

/** How much one writer may buffer. A TaskManager can run any number of them, so together they keep to a quarter of the heap. */
final class HeapShare implements AutoCloseable {
    private static final int MOST_BYTES = 64 << 20;
    private static final int PART_OF_HEAP = 4;

    /** Leaves room for writers that get their first rows later, since a buffer never shrinks. */
    private static final int FEWEST_SHARES = 8;

    private static int shares;
    private static volatile int bytesEach = bytesFor(0);

    private boolean taken;

    /** Counts this writer from now on. */
    void take() {
        if (!taken) {
            taken = true;
            addShares(1);
        }
    }

    int bytes() {
        return bytesEach;
    }

    @Override
    public void close() {
        if (taken) {
            taken = false;
            addShares(-1);
        }
    }

    private static synchronized void addShares(int count) {
        shares += count;
        bytesEach = bytesFor(shares);
    }

    private static int bytesFor(int writers) {
        return (int) Math.min(
                MOST_BYTES, Runtime.getRuntime().maxMemory() / PART_OF_HEAP / Math.max(FEWEST_SHARES, writers));
    }
}
