package io.github.mysqlexactlyonce.journal;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.RowLayout;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** One batch: the segments of one checkpoint, chained to the batch before. */
public final class Manifest {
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
    private final RowLayout layout;
    private final int lanes;
    private final Set<Flag> flags;
    private final List<Segment> segments;

    public Manifest(BatchId id, BatchId parent, RowLayout layout, int lanes, Set<Flag> flags, List<Segment> segments) {
        this.id = id;
        this.parent = parent;
        this.layout = layout;
        this.lanes = lanes;
        this.flags = flags;
        this.segments = segments.stream().sorted(Segment.BY_ORIGIN).collect(toList());
    }

    public BatchId id() {
        return id;
    }

    public BatchId parent() {
        return parent;
    }

    public RowLayout layout() {
        return layout;
    }

    public boolean is(Flag flag) {
        return flags.contains(flag);
    }

    public List<Segment> segments() {
        return segments;
    }

    public Volume volume() {
        return segments.stream().map(Segment::volume).reduce(Volume.NONE, Volume::plus);
    }

    public boolean has(Change.Kind kind) {
        return segments.stream().anyMatch(segment -> segment.index().has(kind));
    }

    /** Changes with a key come first, so that no id that MySQL assigns is later overwritten by one that Flink gave. */
    public List<Stage> stages() {
        List<Stage> stages = new ArrayList<>();
        for (boolean sorted : new boolean[] {true, false}) {
            List<Segment> ofStage = segments.stream()
                    .filter(segment -> segment.isSorted() == sorted)
                    .collect(toList());
            if (!ofStage.isEmpty()) {
                stages.add(new Stage(ofStage, sorted, lanes));
            }
        }
        return stages;
    }

    void write(DataOutput out) throws IOException {
        out.writeUTF(id.format());
        out.writeUTF(parent.format());
        layout.write(out);
        out.writeInt(lanes);
        Binary.writeList(new ArrayList<>(new TreeSet<>(flags)), (flag, to) -> to.writeUTF(flag.name()), out);
        Binary.writeList(segments, Segment::write, out);
    }

    static Manifest read(DataInput in) throws IOException {
        return new Manifest(
                BatchId.parse(in.readUTF()),
                BatchId.parse(in.readUTF()),
                RowLayout.read(in),
                in.readInt(),
                Set.copyOf(Binary.readList(from -> Flag.valueOf(from.readUTF()), in)),
                Binary.readList(Segment::read, in));
    }
}
