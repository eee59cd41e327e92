package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.ChangeBuffer;
import io.github.mysqlexactlyonce.change.TableChange;
import io.github.mysqlexactlyonce.journal.BatchId;
import io.github.mysqlexactlyonce.journal.BatchMaker;
import io.github.mysqlexactlyonce.journal.Batches;
import io.github.mysqlexactlyonce.journal.Journal;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Manifest.Flag;
import io.github.mysqlexactlyonce.journal.Part;
import io.github.mysqlexactlyonce.journal.Sealer;
import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.ledger.Head;
import io.github.mysqlexactlyonce.ledger.Owner;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import io.github.mysqlexactlyonce.protocol.Simulation.Event;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** The writers, sequencer and applier of one attempt, driven as Flink drives them. */
final class SimulatedAttempt implements Destination {
    static final Journal JOURNAL = new Journal(List.of(MemoryFileSystem.ROOT));

    private static final int[] SLICE_SIZES = {1, 2, 5, 16, 200};
    /** With these, a few stages of a few rows each make a group. */
    private static final int[] SLICE_SIZES_FOR_MANY_TABLES = {8, 16, 24, 40, 64};

    /** A writer that believes in this many others has no room for inline segments. */
    static final int CROWD = 1 << 20;

    /** A checkpoint or savepoint. */
    static final class Snapshot {
        static final Snapshot NONE = of("sink", 0);

        final long id;
        final int offset;
        final SinkState state;
        final BitSet barrierOffsets;

        Snapshot(long id, int offset, SinkState state, BitSet barrierOffsets) {
            this.id = id;
            this.offset = offset;
            this.state = state;
            this.barrierOffsets = (BitSet) barrierOffsets.clone();
        }

        /** No state at all, with sources that start where an earlier job's left off. */
        static Snapshot of(String sinkId, int offset) {
            return new Snapshot(0, offset, Batches.start(sinkId, MemoryFileSystem.ROOT), new BitSet());
        }
    }

    final SimulatedJob job;
    final int number;

    /** The completed checkpoints of which the sequencer has not heard yet. */
    final List<Snapshot> notifications = new ArrayList<>();

    /** The task and the applier each do one thing at a time, but either may act in the middle of the other's work. */
    boolean taskIsBusy;

    boolean applierIsBusy;

    private final Simulation world;
    private final Snapshot restored;
    private final JournalFolder folder;
    private final List<Sealer> sealers = new ArrayList<>();
    private final List<Part> parts = new ArrayList<>();
    private final BitSet barrierOffsets;
    private final DeadJobs deadJobs;
    private final CommitProtocol protocol;
    private BatchMaker batches;
    private Snapshot complete;
    private boolean hasApplierStarted;
    private int offset;

    SimulatedAttempt(Simulation world, SimulatedJob job, int number, Snapshot restored) {
        Scenario scenario = world.scenario;
        this.world = world;
        this.job = job;
        this.number = number;
        this.restored = restored;
        this.offset = restored.offset;
        this.barrierOffsets = (BitSet) restored.barrierOffsets.clone();
        this.folder = scenario.journaled ? new JournalFolder(JOURNAL, "t", job.run, restored.id) : null;
        int writers = 1 + world.random.nextInt(3);
        for (int writer = 0; writer < writers; writer++) {
            sealers.add(new Sealer(folder, writer, scenario.journaled && world.oneIn(2) ? CROWD : writers));
        }
        Owner owner = scenario.attemptsAreOrdered
                ? new Owner(job.run, restored.id, number, world.attempts++, "", "")
                : new Owner(job.run, restored.id, world.random.nextInt(3), world.random.nextLong(), "", "");
        // Now and then a slice takes long, so the next ones shrink.
        AtomicLong nanos = new AtomicLong();
        int[] sizes = scenario.tables == 1 ? SLICE_SIZES : SLICE_SIZES_FOR_MANY_TABLES;
        var throughput = new Throughput(
                sizes[world.random.nextInt(sizes.length)], () -> nanos.addAndGet(world.oneIn(30) ? 5_000_000_000L : 1));
        var settings = new CommitSettings(scenario.allowReplay, scenario.checkpointed, Simulation.RETENTION);
        this.deadJobs =
                new DeadJobs(this, (folders, hasRowsLeft) -> world.happens(Event.DEAD_JOB_FINISHED, 1), id -> this);
        this.protocol = new CommitProtocol(
                        this, owner, settings, new CommitResources(this::runLanes, throughput, () -> world.now, folder))
                .after(deadJobs);
    }

    @Override
    public <T> T transact(Work<T> work) throws IOException {
        return world.mySql.transact(this, work);
    }

    @Override
    public void change(TableName table, TableChange change, Work<Boolean> isDue, Work<?> record) throws IOException {
        world.mySql.change(this, Integer.parseInt(change.comment()), isDue, record);
    }

    boolean isStarting() {
        return batches == null;
    }

    void setBusy(boolean applier, boolean busy) {
        applierIsBusy = applier ? busy : applierIsBusy;
        taskIsBusy = applier ? taskIsBusy : busy;
    }

    void startIfNew() throws IOException {
        if (batches == null) {
            batches = new BatchMaker(job.run, restored.state, folder);
            if (restored.id > 0) {
                commit(restored);
            }
        }
    }

    /** Reads on in the input, and seals what it has read. */
    void write(int changes) throws IOException {
        BitSet schemaChanges = world.scenario.schemaChanges;
        int end = Math.min(world.scenario.keys.length, offset + changes);
        for (int at = schemaChanges.nextSetBit(offset); at >= 0 && at < end; at = schemaChanges.nextSetBit(at + 1)) {
            writeUpTo(at);
            takeSealed(Batches.TABLE);
            parts.add(new Part(Batches.TABLE, TableChange.commentTable(Integer.toString(at))));
        }
        writeUpTo(end);
    }

    private void writeUpTo(int end) throws IOException {
        for (int table = 0; table < world.scenario.tables; table++) {
            TableName name = world.scenario.tableOf(table);
            seal(name, end);
            if (world.scenario.tables > 1) {
                // The tables are renamed after the first job.
                takeSealed(job.run.equals("a0") ? new TableName("former", name.table()) : name);
            }
        }
        offset = end;
    }

    private void seal(TableName table, int end) throws IOException {
        int[] keys = world.scenario.keys;
        for (int writer = 0; writer < sealers.size(); writer++) {
            ChangeBuffer keyed = new ChangeBuffer(() -> 256);
            ChangeBuffer keyless = new ChangeBuffer(() -> 256);
            for (int at = offset; at < end; at++) {
                if (Math.floorMod(keys[at], sealers.size()) == writer
                        && world.scenario.tableOf(keys[at]).equals(table)) {
                    (keys[at] < 0 ? keyless : keyed).add(change(keys[at], at));
                }
            }
            sealers.get(writer).seal(keyed, true, Change.UNCHECKED);
            sealers.get(writer).seal(keyless, false, Change.UNCHECKED);
        }
    }

    private void takeSealed(TableName table) {
        List<Part> sealed = new ArrayList<>();
        for (Sealer sealer : sealers) {
            sealed.add(new Part(table, Batches.LAYOUT, "", 1 + world.random.nextInt(4), sealer.handOver()));
        }
        sealed.removeIf(part -> part.segments().isEmpty());
        Collections.shuffle(sealed, world.random);
        parts.addAll(sealed);
    }

    Snapshot barrier(long id, boolean isLast) throws IOException {
        takeSealed(Batches.TABLE);
        Set<Flag> flags = world.scenario.atomic ? EnumSet.of(Flag.ATOMIC) : EnumSet.noneOf(Flag.class);
        if (isLast) {
            flags.add(Flag.LAST);
        }
        if (batches.state().batch().equals(BatchId.ROOT)) {
            protocol.claim(batches.state());
        }
        batches.next(id, world.random.nextInt(20_000), List.copyOf(parts), flags);
        parts.clear();
        barrierOffsets.set(offset);
        SinkState stored = SinkState.FORMAT.deserialize(2, SinkState.FORMAT.serialize(batches.state()));
        return new Snapshot(id, offset, stored, barrierOffsets);
    }

    /** Records that a checkpoint is complete, and leaves the rest to the applier. */
    void commit(Snapshot checkpoint) throws IOException {
        if (complete != null && complete.id >= checkpoint.id) {
            return;
        }
        BatchId previous = complete == null ? null : complete.state.batch();
        if (folder != null
                && world.scenario.checkpointed
                && !checkpoint.state.batch().equals(previous)) {
            folder.markComplete(checkpoint.state);
            world.acknowledged = Math.max(world.acknowledged, checkpoint.offset);
            if (previous != null) {
                folder.unmark(previous);
            }
        }
        complete = checkpoint;
    }

    /** The applier's turn. It takes all that is complete by now, so the further behind it is, the more batches merge. */
    void apply(boolean mayLeaveRowsWaiting) throws IOException {
        Snapshot due = complete;
        if (due == null) {
            return;
        }
        if (!hasApplierStarted) {
            protocol.claim(restored.state);
            if (folder != null) {
                deadJobs.find(due.state, "t", world.now);
            }
            hasApplierStarted = true;
        }
        boolean mayWait = mayLeaveRowsWaiting && !world.scenario.atomic;
        WaitLimits limits = mayWait ? WaitLimits.of(Duration.ofMinutes(1), false, false) : WaitLimits.NONE;
        Head head;
        Set<BatchId> workedOn = new HashSet<>();
        do {
            head = protocol.commit(new Goal(due.state, limits, due.id, !mayWait || world.oneIn(2)), workedOn::add);
        } while (!mayWait && head.waitingRows() > 0 && head.inProgress().isEmpty());
        world.model.checkHasAllBefore(due.offset, head.waitingRows(), world.mySql.lastSeen);
        if (workedOn.size() > 1) {
            world.count(Event.SEVERAL_BATCHES);
        }
    }

    /** Only a commit shows that the attempt still owns its sink. */
    void sweep() throws IOException {
        if (hasApplierStarted) {
            new Sweeper(this, JOURNAL, "t", () -> world.now).sweep();
            deadJobs.forgetOld(world.now);
        }
    }

    /** A lane may be stopped after any slice and leave the rest to the next round, so the lanes' slices interleave. */
    private void runLanes(List<LaneRunner.Task> lanes, long heapBytesEach) throws IOException {
        List<LaneRunner.Task> shuffled = new ArrayList<>(lanes);
        Collections.shuffle(shuffled, world.random);
        if (lanes.size() > 1) {
            world.count(Event.SEVERAL_LANES);
        }
        for (LaneRunner.Task lane : shuffled) {
            lane.run(() -> world.oneIn(10));
        }
    }

    static Change change(int key, int offset) {
        return Change.of(
                key < 0 ? Change.Kind.INSERT : Change.Kind.UPSERT,
                key < 0 ? new ByteBuilder() : new ByteBuilder().appendByte(key),
                key >= 0,
                new ByteBuilder().append(key + "," + offset),
                Change.UNCHECKED,
                new ByteBuilder());
    }
}
