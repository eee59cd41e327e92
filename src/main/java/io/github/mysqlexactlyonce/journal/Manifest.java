package io.github.mysqlexactlyonce.journal;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Volume;
import io.github.mysqlexactlyonce.version1.Version1Journal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;

/** One batch: the parts of one checkpoint, in order, chained to the batch before. */
@Internal
public final class Manifest {
    static final StoredFormat<Manifest> FORMAT =
            new StoredFormat<>("A manifest", Manifest.class, Version1Journal::manifest);

    /** Manifests store the names. */
    public enum Flag {
        /** The input has ended; no batch follows. */
        LAST,
        /** One transaction applies all of it. */
        ATOMIC,
        /** It replaces all that the table holds. */
        OVERWRITE
    }

    private final BatchId id;
    private final BatchId parent;
    private final long checkpoint;
    private final long clock;
    private final SortedSet<Flag> flags;
    private final List<Part> parts;

    public Manifest(BatchId id, BatchId parent, long checkpoint, long clock, Set<Flag> flags, List<Part> parts) {
        this.id = id;
        this.parent = parent;
        this.checkpoint = checkpoint;
        this.clock = clock;
        this.flags = new TreeSet<>(flags);
        this.parts = List.copyOf(parts);
    }

    public BatchId id() {
        return id;
    }

    public BatchId parent() {
        return parent;
    }

    /** Orders the batches of one job's sinks. It does not name a batch, since checkpoint ids recur. */
    public long checkpoint() {
        return checkpoint;
    }

    /** The sink's {@linkplain SinkState#clock() clock} at that checkpoint. */
    public long clock() {
        return clock;
    }

    public boolean is(Flag flag) {
        return flags.contains(flag);
    }

    List<Part> parts() {
        return parts;
    }

    public List<Segment> segments() {
        return parts.stream().flatMap(part -> part.segments().stream()).collect(toList());
    }

    public Volume volume() {
        return Segment.volume(segments());
    }

    /** Each writer's part of the batch's work. */
    public List<Double> shares() {
        List<Double> shares = new ArrayList<>();
        double total = (double) volume().work();
        for (Segment segment : segments()) {
            shares.addAll(Collections.nCopies(Math.max(0, segment.writer() + 1 - shares.size()), 0.0));
            shares.set(
                    segment.writer(),
                    shares.get(segment.writer()) + segment.index().volume().work() / total);
        }
        return shares;
    }

    public boolean has(Predicate<Change.Kind> kinds) {
        return Segment.have(segments(), kinds);
    }
}
