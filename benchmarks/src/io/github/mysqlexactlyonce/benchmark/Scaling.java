package io.github.mysqlexactlyonce.benchmark;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;

/** Time and live heap before and after one dimension grows tenfold. */
final class Scaling implements Measurement {
    private static final String INTERVAL = "execution.checkpointing.interval";

    static final Scaling ROWS = new Scaling("rows", load(150_000), load(1_500_000));
    static final Scaling KEYS = new Scaling("keys", changesPerKey(20), changesPerKey(2));
    static final Scaling CHECKPOINT_INTERVAL = new Scaling(
            "checkpoint interval, from 1 s", load(1_500_000), load(1_500_000).setting(INTERVAL, "10 s"));
    static final Scaling PARALLELISM = new Scaling(
            "parallelism, from 1",
            load(500_000).setting("parallelism.default", "1"),
            load(500_000).setting("parallelism.default", "10"));

    private final String dimension;
    private final Workload small;
    private final Workload large;

    private Scaling(String dimension, Workload small, Workload large) {
        this.dimension = dimension;
        this.small = small;
        this.large = large;
    }

    @Override
    public Result measure(Bench bench) throws Exception {
        bench.time(small, small.entrants.get(0), 0.1);
        var smallHeap = new AtomicLong();
        var largeHeap = new AtomicLong();
        double smallSeconds = run(bench, small, smallHeap);
        double largeSeconds = run(bench, large, largeHeap);
        return new Result()
                .found(
                        "Ten times the " + dimension,
                        String.format(
                                "%.1f s to %.1f s (%.1fx); live heap %d MiB to %d MiB",
                                smallSeconds,
                                largeSeconds,
                                largeSeconds / smallSeconds,
                                smallHeap.get() >> 20,
                                largeHeap.get() >> 20),
                        "at most 10x; heap within its budget");
    }

    /** Returns the seconds taken, and records the most that the job added to the live heap. */
    private static double run(Bench bench, Workload workload, AtomicLong peakBytes) throws Exception {
        ScheduledExecutorService sampler = Executors.newSingleThreadScheduledExecutor();
        try (Lap lap = bench.lap(workload, workload.entrants.get(0), 1)) {
            long before = liveHeap();
            // Out of step with the checkpoints, so that the samples fall all over the interval.
            Future<?> sampling = sampler.scheduleWithFixedDelay(
                    () -> peakBytes.accumulateAndGet(liveHeap() - before, Math::max), 600, 600, MILLISECONDS);
            double seconds = lap.run().seconds;
            sampling.cancel(false);
            return seconds;
        } finally {
            sampler.shutdown();
        }
    }

    /** As the collection left it, without what the job has allocated since. */
    private static long liveHeap() {
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
    }

    private static Workload load(long rows) {
        return new Workload("scaling", rows)
                .writes(Inputs.NEW_KEYS, Shape.ORDERS)
                .goal(1);
    }

    private static Workload changesPerKey(int changes) {
        return load(1_000_000).writes(Inputs.changesPerKey(changes), Shape.ORDERS);
    }
}
