package io.github.mysqlexactlyonce.sink.writer;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Change.Kind;
import io.github.mysqlexactlyonce.change.ChangeBuffer;
import io.github.mysqlexactlyonce.change.ChangeCompactor;
import io.github.mysqlexactlyonce.journal.Part;
import io.github.mysqlexactlyonce.journal.Segment;
import io.github.mysqlexactlyonce.journal.Volume;
import io.github.mysqlexactlyonce.mysql.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.sink.config.Refusals;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.target.ColumnHistory;
import io.github.mysqlexactlyonce.target.Preflight;
import io.github.mysqlexactlyonce.target.encoding.BadRow;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.encoding.RowEncoder;
import io.github.mysqlexactlyonce.target.evolve.GrowingStrings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** What both kinds of writer do with a row: check it, encode it, and fold it into the changes that wait. */
public final class RowIntake implements AutoCloseable {
    /** Takes the changes that wait, and clears the buffer. */
    public interface Drain {
        void take(ChangeBuffer buffer, boolean sorted, long checkedAgainst) throws IOException;
    }

    private static final int MOST_UNWEIGHED_BYTES = 512 << 10;

    private final SinkSpec spec;
    private final Preflight preflight;
    private final GrowingStrings growing;
    private final boolean keyed;
    private final boolean isOnlyWriter;
    private final boolean ignoresDeletes;
    private final HeapShare heap = new HeapShare();
    private final ChangeBuffer sorted = new ChangeBuffer(heap::bytes);
    private final ChangeBuffer unsorted = new ChangeBuffer(heap::bytes);

    private final Counter sent;
    private final Counter bytesSent;
    private final Counter misfits;
    private final Counter folded;

    /** In order, from the first change whose sort key only the server can tell. */
    private final List<Change> unweighed = new ArrayList<>();

    private long unweighedBytes;
    private RowEncoder encoder;
    private ChangeCompactor folder;
    private long checkedAgainst;

    /** {@code restored} is empty unless the writer keeps the history itself. */
    public RowIntake(SinkSpec spec, WriterInitContext context, ColumnHistory restored) throws IOException {
        this.spec = spec;
        this.preflight = spec.preflight();
        this.growing = new GrowingStrings(spec.input().fields.type());
        this.isOnlyWriter = context.getTaskInfo().getNumberOfParallelSubtasks() == 1;
        this.keyed = !spec.layout().key().isEmpty();
        this.ignoresDeletes = spec.get(SinkOptions.IGNORE_DELETE);
        this.sent = context.metricGroup().getNumRecordsSendCounter();
        this.bytesSent = context.metricGroup().getNumBytesSendCounter();
        this.misfits = context.metricGroup().getNumRecordsSendErrorsCounter();
        this.folded = context.metricGroup().counter("rowsFoldedInWriter");
        this.encoder = new RowEncoder(spec.input().fields, start(spec, preflight, context, restored), preflight);
        this.folder = encoder.binding().folder();
        this.checkedAgainst = encoder.binding().fingerprint();
    }

    private static Binding start(SinkSpec spec, Preflight preflight, WriterInitContext context, ColumnHistory restored)
            throws IOException {
        boolean isFirst = context.getTaskInfo().getIndexOfThisSubtask() == 0;
        boolean isRestored = context.getRestoredCheckpointId().isPresent();
        if (isFirst) {
            spec.logOptionsWithoutEffect();
        }
        try {
            if (isRestored) {
                preflight.evolve(restored);
            } else {
                preflight.evolve();
            }
            return preflight.ask(session -> {
                Binding binding = isRestored ? preflight.bindLeniently(session) : preflight.bindStrictly(session);
                if (isFirst) {
                    preflight.prepare(session, binding, spec.deletes());
                }
                return binding;
            });
        } catch (MySqlException e) {
            // A job that is under way may be helped by a fix in MySQL; a new one was only set up wrongly.
            if (!isRestored && !e.isTransient()) {
                throw Refusals.nonRecoverable(e);
            }
            throw e;
        }
    }

    public void add(RowData row) throws IOException {
        Operation operation = Operation.of(row, spec.input());
        if (operation.removes() && ignoresDeletes) {
            return;
        }
        heap.take();
        Change change = encode(row, kind(operation));
        sent.inc();
        bytesSent.inc(change.size());
        if (encoder.lastAwaitsSortKey() || (encoder.lastHasPlace() && !unweighed.isEmpty())) {
            unweighed.add(change.copy());
            unweighedBytes += change.size();
            if (unweighedBytes >= MOST_UNWEIGHED_BYTES) {
                weigh();
            }
        } else {
            keep(change, encoder.lastHasPlace());
        }
    }

    /** The changes that wait, after folding. */
    Volume waiting() {
        return new Volume(
                sorted.count() + (long) unsorted.count() + unweighed.size(),
                unweighedBytes + sorted.bytes() + unsorted.bytes());
    }

    public boolean isFull() {
        return sorted.footprint() + unsorted.footprint() >= heap.bytes();
    }

    boolean isHalfFull() {
        return 2 * (sorted.footprint() + unsorted.footprint()) >= heap.bytes();
    }

    /** The part that segments sealed from this intake make up, until it next {@linkplain #follow follows} the table. */
    public Part partOf(List<Segment> segments) {
        boolean assignsIdsInOrder = isOnlyWriter
                && binding().table().columns().stream().anyMatch(Column::isAutoIncrement)
                && segments.stream().anyMatch(segment -> !segment.isSorted());
        return new Part(
                spec.target().table(), spec.layout(), encoder.sortKeyScheme(), spec.lanes(assignsIdsInOrder), segments);
    }

    public Binding binding() {
        return encoder.binding();
    }

    public void drainTo(Drain drain) throws IOException {
        weigh();
        drain.take(sorted, true, checkedAgainst);
        drain.take(unsorted, false, checkedAgainst);
        if (waiting().changes() == 0) {
            checkedAgainst = encoder.binding().fingerprint();
        }
    }

    /** Reads the table again if the rows were last applied to another definition. Only between two batches. */
    void follow(long appliedFingerprint) throws IOException {
        if (appliedFingerprint != Change.UNCHECKED
                && appliedFingerprint != encoder.binding().fingerprint()) {
            use(new RowEncoder(spec.input().fields, preflight.ask(preflight::bindLeniently), preflight));
            checkedAgainst = encoder.binding().fingerprint();
        }
    }

    @Override
    public void close() {
        heap.close();
    }

    private Kind kind(Operation operation) throws IOException {
        if (!keyed && operation != Operation.INSERT) {
            throw new IOException("A row of the kind " + operation + " arrived for "
                    + spec.target().table() + ", but the sink has no key to find rows by. Set its primary key.");
        }
        return operation.kind(keyed);
    }

    private Change encode(RowData row, Kind kind) throws IOException {
        Change change = encoder.encode(row, kind);
        if (change.checkedAgainst() != Change.UNCHECKED) {
            return change;
        }
        Optional<RowType> room = preflight.evolves() ? growing.roomFor(change, encoder.binding()) : Optional.empty();
        if (room.isPresent()) {
            preflight.widen(room.get());
        } else if (spec.target().hasDeadLetters()) {
            misfits.inc();
            return change;
        }
        // The column may have been widened since this writer looked.
        use(encoder.rebind(spec.input().fields, preflight.ask(preflight::bindLeniently)));
        change = encoder.encode(row, kind);
        Optional<BadRow> bad = encoder.binding().check(change);
        if (bad.isPresent()) {
            misfits.inc();
            if (!spec.target().hasDeadLetters()) {
                throw bad.get().beforeItsCheckpoint();
            }
        }
        return change;
    }

    private void use(RowEncoder newEncoder) {
        encoder = newEncoder;
        folder = newEncoder.binding().folder();
    }

    /** Has the server weigh the keys that wait for it. Call it before anything is taken out of this intake. */
    private void weigh() throws IOException {
        if (!unweighed.isEmpty()) {
            encoder.withSortKeys(unweighed).forEach(change -> keep(change, true));
            unweighed.clear();
            unweighedBytes = 0;
        }
    }

    /** Also takes back a change that was drained, and could not be applied yet. */
    void keep(Change change, boolean hasPlace) {
        if (change.checkedAgainst() != checkedAgainst) {
            checkedAgainst = Change.UNCHECKED;
        }
        if (!hasPlace) {
            unsorted.add(change);
        } else if (!keyed
                || spec.target().hasDeadLetters()
                || binding().constraints().updatesReachChildren()) {
            sorted.add(change);
        } else {
            int before = sorted.count();
            sorted.addFolded(change, folder);
            folded.inc(before + 1L - sorted.count());
        }
    }
}
