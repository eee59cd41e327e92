package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.change.ByteBuilder;
import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.ChangeBuffer;
import io.github.mysqlexactlyonce.journal.BatchId;
import io.github.mysqlexactlyonce.journal.BatchMaker;
import io.github.mysqlexactlyonce.journal.Batches;
import io.github.mysqlexactlyonce.journal.Journal;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Manifest.Flag;
import io.github.mysqlexactlyonce.journal.Part;
import io.github.mysqlexactlyonce.journal.Sealer;
import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.ledger.Owner;
import io.github.mysqlexactlyonce.protocol.Simulation.Event;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The writers, sequencer and committer of one attempt, driven as Flink drives them. */
final class SimulatedAttempt implements Destination {
    static final Journal JOURNAL = new Journal(List.of(MemoryFileSystem.ROOT));

    private static final int[] TRANSACTION_SIZES = {1, 2, 5, 16, 200};

    /** A writer that believes in this many others has no room for inline segments. */
    private static final int CROWD = 1 << 20;

    /** A checkpoint or savepoint. */
    static final class Snapshot {
        static final Snapshot NONE =
                new Snapshot(0, 0, Batches.start("sink", MemoryFileSystem.ROOT), new TreeMap<>(), new BitSet());

        final long id;
        final int offset;
        final SinkState position;
        final TreeMap<Long, Pending> uncommitted;
        final BitSet barrierOffsets;

        Snapshot(long id, int offset, SinkState position, Map<Long, Pending> uncommitted, BitSet barrierOffsets) {
            this.id = id;
            this.offset = offset;
            this.position = position;
            this.uncommitted = new TreeMap<>(uncommitted);
            this.barrierOffsets = (BitSet) barrierOffsets.clone();
        }
    }

    private static final class Pending {
        final byte[] committable;
        final int offset;

        Pending(byte[] committable, int offset) {
            this.committable = committable;
            this.offset = offset;
        }
    }

    final SimulatedJob job;
    final int number;

    /** The completed checkpoints of which the committer has not heard yet. */
    final List<Long> notifications = new ArrayList<>();

    boolean busy;

    private final Simulation world;
    private final Snapshot restored;
    private final JournalFolder folder;
    private final List<Sealer> sealers = new ArrayList<>();
    private final TreeMap<Long, Pending> uncommitted;
    private final BitSet barrierOffsets;
    private final CommitProtocol protocol;
    private BatchMaker batches;
    private int offset;

    SimulatedAttempt(Simulation world, SimulatedJob job, int number, Snapshot restored) {
        Scenario scenario = world.scenario;
        this.world = world;
        this.job = job;
        this.number = number;
        this.restored = restored;
        this.offset = restored.offset;
        this.uncommitted = new TreeMap<>(restored.uncommitted);
        this.barrierOffsets = (BitSet) restored.barrierOffsets.clone();
        this.folder = scenario.journaled ? new JournalFolder(JOURNAL, "t", job.run, restored.id) : null;
        int writers = 1 + world.random.nextInt(3);
        for (int writer = 0; writer < writers; writer++) {
            sealers.add(new Sealer(folder, writer, scenario.journaled && world.oneIn(2) ? CROWD : writers));
        }
        Owner owner = scenario.attemptsAreOrdered
                ? new Owner(job.run, restored.id, number, number, "", "")
                : new Owner(job.run, restored.id, world.random.nextInt(3), world.random.nextLong(), "", "");
        int transactionSize = TRANSACTION_SIZES[world.random.nextInt(TRANSACTION_SIZES.length)];
        var settings =
                new CommitSettings(scenario.allowReplay, scenario.checkpointed, Simulation.RETENTION, transactionSize);
        this.protocol = new CommitProtocol(this, owner, settings, this::runLanes, () -> world.now);
    }

    @Override
    public <T> T transact(Work<T> work) throws IOException {
        return world.mySql.transact(this, work);
    }

    /** As in Flink, a restore commits all that the state holds. */
    void startIfNew() throws IOException {
        if (batches == null) {
            batches = new BatchMaker(job.run, restored.position, folder);
            commitUpTo(restored.id);
        }
    }

    /** Reads on in the input, and seals what it has read. */
    void write(int changes) throws IOException {
        int[] keys = world.scenario.keys;
        int end = Math.min(keys.length, offset + changes);
        for (int writer = 0; writer < sealers.size(); writer++) {
            ChangeBuffer keyed = new ChangeBuffer(() -> 256);
            ChangeBuffer keyless = new ChangeBuffer(() -> 256);
            for (int at = offset; at < end; at++) {
                if (Math.floorMod(keys[at], sealers.size()) == writer) {
                    (keys[at] < 0 ? keyless : keyed).add(change(keys[at], at));
                }
            }
            sealers.get(writer).seal(keyed, true, Change.UNCHECKED);
            sealers.get(writer).seal(keyless, false, Change.UNCHECKED);
        }
        offset = end;
    }

    Snapshot barrier(long id, boolean isLast) throws IOException {
        List<Part> parts = new ArrayList<>();
        for (Sealer sealer : sealers) {
            parts.add(new Part(Batches.TABLE, Batches.LAYOUT, "", 1 + world.random.nextInt(4), sealer.handOver()));
        }
        parts.removeIf(part -> part.segments().isEmpty());
        Collections.shuffle(parts, world.random);
        Set<Flag> flags = world.scenario.atomic ? EnumSet.of(Flag.ATOMIC) : EnumSet.noneOf(Flag.class);
        if (isLast) {
            flags.add(Flag.LAST);
        }
        SinkState committable = batches.next(parts, flags);
        uncommitted.put(id, new Pending(SinkState.FORMAT.serialize(committable), offset));
        barrierOffsets.set(offset);
        return new Snapshot(id, offset, batches.state(), uncommitted, barrierOffsets);
    }

    void commitUpTo(long checkpoint) throws IOException {
        while (!uncommitted.isEmpty() && uncommitted.firstKey() <= checkpoint) {
            Pending pending = uncommitted.firstEntry().getValue();
            Set<BatchId> workedOn = protocol.commit(SinkState.FORMAT.deserialize(2, pending.committable));
            world.model.checkHasAllBefore(pending.offset, world.mySql.lastSeen);
            if (workedOn.size() > 1) {
                world.count(Event.GAP_REPLAYED);
            }
            uncommitted.pollFirstEntry();
        }
    }

    void sweep() throws IOException {
        new Sweeper(this, JOURNAL, "t", () -> world.now).sweep();
    }

    /** A lane may be stopped after any slice and leave the rest to the next round, so the lanes' slices interleave. */
    private void runLanes(List<CommitProtocol.LaneRunner.Task> lanes) throws IOException {
        List<CommitProtocol.LaneRunner.Task> shuffled = new ArrayList<>(lanes);
        Collections.shuffle(shuffled, world.random);
        if (lanes.size() > 1) {
            world.count(Event.SEVERAL_LANES);
        }
        for (CommitProtocol.LaneRunner.Task lane : shuffled) {
            lane.run(() -> world.oneIn(10));
        }
    }

    private static Change change(int key, int offset) {
        return Change.of(
                key < 0 ? Change.Kind.INSERT : Change.Kind.UPSERT,
                key < 0 ? new ByteBuilder() : new ByteBuilder().appendByte(key),
                key >= 0,
                new ByteBuilder().append(key + "," + offset),
                Change.UNCHECKED,
                new ByteBuilder());
    }
}
