package io.github.mysqlexactlyonce.sink.committer;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Volume;
import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.protocol.PendingBatch;
import io.github.mysqlexactlyonce.protocol.Throughput;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The batches that the sequencer has made and MySQL lacks. The task's thread adds to it, and the applier's takes. */
final class Backlog {
    /** A checkpoint that is complete, with those of its batches and the earlier ones that are not yet applied. */
    static final class Due {
        final long checkpoint;
        final SinkState state;
        final List<PendingBatch> batches;

        private Due(long checkpoint, SinkState state, List<PendingBatch> batches) {
            this.checkpoint = checkpoint;
            this.state = state;
            this.batches = batches;
        }
    }

    private final Throughput throughput;
    private final List<PendingBatch> batches = new ArrayList<>();
    private long checkpoint = -1;
    private @Nullable SinkState state;
    private boolean isClosing;
    private boolean isLast;
    private boolean isResting;

    /** What the slices had held when batches were last taken off. Those since then are part of the ones that remain. */
    private Volume appliedBefore = Volume.NONE;

    Backlog(Throughput throughput) {
        this.throughput = throughput;
    }

    synchronized void add(PendingBatch batch) {
        batches.add(batch);
    }

    synchronized void addRestored(List<PendingBatch> restored) {
        batches.addAll(0, restored);
    }

    synchronized void complete(long completeCheckpoint, SinkState itsState, boolean isLastOfInput) {
        isLast = isLastOfInput;
        checkpoint = completeCheckpoint;
        state = itsState;
        notifyAll();
    }

    /** No further checkpoint will complete. */
    synchronized void close() {
        isClosing = true;
        notifyAll();
    }

    /** Waits for a checkpoint after this one. Returns false if none will come. */
    synchronized boolean awaitAfter(long seen) throws InterruptedException {
        while (checkpoint <= seen && !isClosing) {
            wait();
        }
        return checkpoint > seen;
    }

    /** Lets batches gather for this long, but only while more can come and one step can take them all. */
    synchronized void rest(long nanos) throws InterruptedException {
        long end = System.nanoTime() + nanos;
        isResting = true;
        while (end - System.nanoTime() > 0 && !isClosing && !isLast && hasRoomInOneStep()) {
            TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
        }
        isResting = false;
    }

    private boolean hasRoomInOneStep() {
        long gathered = complete().count();
        return complete().allMatch(batch -> (gathered + 1) * batch.fill <= 1);
    }

    synchronized boolean isResting() {
        return isResting;
    }

    synchronized boolean hasLastBatch() {
        return isLast;
    }

    synchronized Due due() {
        return new Due(checkpoint, requireNonNull(state), complete().collect(toList()));
    }

    synchronized void removeFirst(int count) {
        batches.subList(0, count).clear();
        appliedBefore = throughput.applied();
    }

    /** How much of the complete batches is left, or a little if only their last transaction is. */
    synchronized Volume volume() {
        Optional<Volume> all = complete().map(batch -> batch.volume).reduce(Volume::plus);
        Volume left = all.orElse(Volume.NONE).minus(throughput.applied().minus(appliedBefore));
        return all.isEmpty() ? Volume.NONE : new Volume(Math.max(1, left.changes()), Math.max(1, left.bytes()));
    }

    private Stream<PendingBatch> complete() {
        long last = state == null ? -1 : state.batch().sequence();
        return batches.stream().takeWhile(batch -> batch.id.sequence() <= last);
    }
}
