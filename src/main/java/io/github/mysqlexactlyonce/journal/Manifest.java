package io.github.mysqlexactlyonce.journal;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.version1.Version1Journal;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** One batch: the parts of one checkpoint, in order, chained to the batch before. */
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
    private final SortedSet<Flag> flags;
    private final List<Part> parts;

    public Manifest(BatchId id, BatchId parent, Set<Flag> flags, List<Part> parts) {
        this.id = id;
        this.parent = parent;
        this.flags = new TreeSet<>(flags);
        this.parts = List.copyOf(parts);
    }

    public BatchId id() {
        return id;
    }

    public BatchId parent() {
        return parent;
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

    public boolean has(Change.Kind kind) {
        return Segment.have(segments(), kind);
    }
}
