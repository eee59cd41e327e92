package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.KeySample;
import io.github.mysqlexactlyonce.change.Volume;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.function.SupplierWithException;
import org.apache.flink.util.function.ThrowingConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How fast a table takes changes. It bounds a slice in time, and so its transaction and its statements. */
@Internal
public final class Throughput {
    private static final Logger LOG = LoggerFactory.getLogger(Throughput.class);

    /** Long enough to spread a commit's fsync thin, short enough that an ALTER hardly waits. */
    public static final int MOST_KEYS = 20_000;

    static final long MOST_BYTES = 3 << 20;

    /** Nothing is known of the table yet, and a trigger may make each row slow. */
    private static final int KEYS_AT_FIRST = 128;

    private static final long NANOS_PER_SLICE = TimeUnit.SECONDS.toNanos(1);
    private static final int MOST_GROWTH = 16;
    private static final int SHRINKING_AFTER_FAILURE = 4;

    /** Deferred keys are refused often, and each refusal repeats their statement. */
    private static final int MOST_KEYS_TO_SETTLE = 500;

    /** Below this part of a full slice, more connections cost more than they save. */
    private static final int SMALL_PART = 8;

    /** A transaction that the server refuses is expensive, so its size is tried again only after some 140 others. */
    private static final double GROWTH_OF_CEILING = 1.01;

    private final int mostKeys;
    private final LongSupplier nanoClock;
    private int keys;
    /** The most keys that the server is thought to take in one transaction. */
    private double ceiling;

    private final AtomicInteger keysToSettle = new AtomicInteger(MOST_KEYS_TO_SETTLE);
    private long slices;
    private long failures;
    private Volume applied = Volume.NONE;
    private KeySample written = new KeySample();

    public Throughput() {
        this(MOST_KEYS, System::nanoTime);
    }

    public Throughput(int mostKeys, LongSupplier nanoClock) {
        this.mostKeys = mostKeys;
        this.ceiling = mostKeys;
        this.nanoClock = nanoClock;
        this.keys = Math.min(KEYS_AT_FIRST, mostKeys);
    }

    /** How many keys the next slice should have. */
    synchronized int keys() {
        return keys;
    }

    boolean isSmall(Volume volume) {
        return volume.changes() <= Math.min(keys(), mostKeys / SMALL_PART) && volume.bytes() * SMALL_PART <= MOST_BYTES;
    }

    /** Runs a slice's statements, and sizes the next slice by how long they took. */
    <T> T timed(int sliceKeys, SupplierWithException<T, IOException> statements) throws IOException {
        long start = nanoClock.getAsLong();
        boolean succeeded = false;
        try {
            T result = statements.get();
            succeeded = true;
            return result;
        } finally {
            resize(sliceKeys, nanoClock.getAsLong() - start, succeeded);
        }
    }

    /** Runs the settling of deferred keys with the most that one statement may take, which is fewer after each failure. */
    void settling(ThrowingConsumer<Integer, IOException> statements) throws IOException {
        int most = keysToSettle.getAndUpdate(last -> Math.max(1, last / SHRINKING_AFTER_FAILURE));
        statements.accept(most);
        keysToSettle.set(Math.min(MOST_KEYS_TO_SETTLE, most * 2));
    }

    private synchronized void resize(int sliceKeys, long nanos, boolean succeeded) {
        long fitting = sliceKeys * NANOS_PER_SLICE / Math.max(1, nanos);
        if (!succeeded) {
            failures++;
            fitting = Math.min(fitting, sliceKeys / SHRINKING_AFTER_FAILURE);
        } else if (nanos < NANOS_PER_SLICE) {
            fitting = Math.max(keys, Math.min(fitting, (long) sliceKeys * MOST_GROWTH));
        }
        keys = (int) Math.max(1, Math.min((long) ceiling, fitting));
    }

    /** Makes slices smaller if a transaction with this many keys in slices was too large, and else throws its failure. */
    synchronized void shrinkOrThrow(MySqlException failure, long slicedKeys, String table) throws MySqlException {
        if (!failure.isTransactionTooLarge() || slicedKeys <= 1) {
            throw failure;
        }
        ceiling = Math.max(1, Math.min(ceiling, (double) slicedKeys / SHRINKING_AFTER_FAILURE));
        keys = Math.min(keys, (int) ceiling);
        LOG.info(
                "A transaction of {} keys was larger than the server of {} allows; going on with {}.",
                slicedKeys,
                table,
                keys);
    }

    synchronized void count(TableName table, List<KeyChanges> slice) {
        written.add(table, slice);
        long changes = 0;
        long bytes = 0;
        for (KeyChanges key : slice) {
            changes += key.changes().size();
            bytes += key.size();
        }
        slices++;
        ceiling = Math.min(mostKeys, ceiling * GROWTH_OF_CEILING);
        applied = applied.plus(new Volume(changes, bytes));
    }

    /** The keys of the slices since the last call. */
    public synchronized KeySample takeKeys() {
        KeySample taken = written;
        written = new KeySample();
        return taken;
    }

    public synchronized long slices() {
        return slices;
    }

    /** How many slices MySQL has failed so far. */
    public synchronized long failures() {
        return failures;
    }

    /** All that the slices so far have held. */
    public synchronized Volume applied() {
        return applied;
    }
}
