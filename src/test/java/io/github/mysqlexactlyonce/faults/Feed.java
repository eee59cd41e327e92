package io.github.mysqlexactlyonce.faults;

import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.IntFunction;
import org.apache.flink.types.Row;

/** A log of rows that a test appends to, and that jobs read from any position. */
final class Feed {
    private final NavigableMap<Long, IntFunction<Row>> runsByStart = new ConcurrentSkipListMap<>();
    private volatile long size;

    /** {@code row} is asked for each number from 0 to count - 1, perhaps more than once. */
    synchronized void add(int count, IntFunction<Row> row) {
        runsByStart.put(size, row);
        size = size + count;
    }

    long size() {
        return size;
    }

    Row get(long position) {
        Map.Entry<Long, IntFunction<Row>> run = runsByStart.floorEntry(position);
        return run.getValue().apply((int) (position - run.getKey()));
    }
}
