package io.github.mysqlexactlyonce.sink.writer;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Change.Kind;
import io.github.mysqlexactlyonce.change.ChangeBuffer;
import io.github.mysqlexactlyonce.change.ChangeCompactor;
import io.github.mysqlexactlyonce.journal.Part;
import io.github.mysqlexactlyonce.journal.Segment;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.target.Preflight;
import io.github.mysqlexactlyonce.target.encoding.BadRow;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.encoding.RowEncoder;
import io.github.mysqlexactlyonce.target.evolve.GrowingStrings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** What both kinds of writer do with a row: check it, encode it, and fold it into the changes that wait. */
@Internal
public final class RowIntake {
    /** Takes the changes that wait, and clears the buffer. */
    public interface Drain {
        void take(ChangeBuffer buffer, boolean sorted, long checkedAgainst) throws IOException;
    }

    private static final int MOST_UNWEIGHED_BYTES = 512 << 10;
    private static final int LARGE_BYTES = 64 << 10;

    private final SinkSpec spec;
    private final Preflight preflight;
    private final GrowingStrings growing;
    private final boolean keyed;

    private final boolean ignoresDeletes;
    private final Intakes owner;
    private final Part.Role role;

    /** If not, the table is yet to change, and whoever applies the rows judges them. */
    private final boolean judgesRows;

    /** In order, from the first change whose sort key only the server can tell. */
    private final List<Change> unweighed = new ArrayList<>();

    private long unweighedBytes;
    private ChangeBuffer sorted = newBuffer();
    private ChangeBuffer unsorted = newBuffer();

    // What the owner has been told of.
    private long countedChanges;
    private long countedBytes;
    private long countedFootprint;

    private boolean isOutdated;
    private RowEncoder encoder;
    private ChangeCompactor compactor;
    private long checkedAgainst;

    RowIntake(SinkSpec spec, Intakes owner, Binding binding, Part.Role role, boolean judgesRows) throws IOException {
        this.spec = spec;
        this.owner = owner;
        this.role = role;
        this.judgesRows = judgesRows;
        this.preflight = spec.preflight();
        this.growing = new GrowingStrings(spec.input().fields.type());

        this.keyed = !spec.layout().key().isEmpty();
        this.ignoresDeletes = spec.get(SinkOptions.IGNORE_DELETE);

        this.encoder = new RowEncoder(spec.input().fields, binding, preflight);
        this.compactor = encoder.binding().compactor();
        this.checkedAgainst = encoder.binding().fingerprint();
    }

    public void add(RowData row) throws IOException {
        Operation operation = Operation.of(row, spec.input());
        if (operation.removes() && ignoresDeletes) {
            return;
        }
        if (isOutdated && countedChanges == 0) {
            use(new RowEncoder(spec.input().fields, preflight.ask(preflight::bindLeniently), preflight));
            checkedAgainst = encoder.binding().fingerprint();
            isOutdated = false;
        }
        Change change = encode(row, kind(operation));
        owner.sent.inc();
        owner.bytesSent.inc(change.size());
        if (role == Part.Role.KEY_CHANGE) {
            keep(change, false);
        } else if (encoder.lastAwaitsSortKey() || (encoder.lastHasPlace() && !unweighed.isEmpty())) {
            unweighed.add(change.copy());
            unweighedBytes += change.size();
            account();
            if (unweighedBytes >= MOST_UNWEIGHED_BYTES) {
                weigh();
            }
        } else {
            keep(change, encoder.lastHasPlace());
        }
    }

    Part.Role role() {
        return role;
    }

    TableName table() {
        return spec.target().table();
    }

    /** The part that segments sealed from this intake make up, until it next {@linkplain #follow follows} the table. */
    public Part partOf(List<Segment> segments) {

        return new Part(spec.target().table(), spec.layout(), encoder.sortKeyScheme(), spec.connections(), segments)
                .as(role);
    }

    public Binding binding() {
        return encoder.binding();
    }

    public void drainTo(Drain drain) throws IOException {
        weigh();
        boolean wasLarge = countedFootprint > LARGE_BYTES;
        drain.take(sorted, true, checkedAgainst);
        drain.take(unsorted, false, checkedAgainst);
        account();
        if (countedChanges > 0) {
            return;
        }
        checkedAgainst = encoder.binding().fingerprint();
        if (spec.hasManyTables()) {
            // Neither buffers nor encoders ever shrink, and the next rows may be another table's.
            sorted = newBuffer();
            unsorted = newBuffer();
            if (wasLarge) {
                use(encoder.rebind(spec.input().fields, encoder.binding()));
            }
        }
    }

    /** If rows were last applied to another definition, has the table read again before the next row that finds none waiting. */
    void follow(long appliedFingerprint) {
        isOutdated |= appliedFingerprint != Change.UNCHECKED
                && appliedFingerprint != encoder.binding().fingerprint();
    }

    private ChangeBuffer newBuffer() {
        return new ChangeBuffer(() -> owner.capacityFor(countedFootprint));
    }

    private void account() {
        long changes = sorted.count() + (long) unsorted.count() + unweighed.size();
        long bytes = unweighedBytes + sorted.bytes() + unsorted.bytes();
        long footprint = unweighedBytes + sorted.footprint() + unsorted.footprint();
        if ((changes == 0) != (countedChanges == 0)) {
            owner.setHolding(this, changes > 0);
        }
        owner.account(changes - countedChanges, bytes - countedBytes, footprint - countedFootprint);
        countedChanges = changes;
        countedBytes = bytes;
        countedFootprint = footprint;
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
        if (change.checkedAgainst() != Change.UNCHECKED || !judgesRows) {
            return change;
        }
        Optional<RowType> room = preflight.evolves() ? growing.roomFor(change, encoder.binding()) : Optional.empty();
        if (room.isPresent()) {
            preflight.widen(room.get());
        } else if (spec.target().hasDeadLetters()) {
            owner.misfits.inc();
            return change;
        }
        // The column may have been widened since this writer looked.
        use(encoder.rebind(spec.input().fields, preflight.ask(preflight::bindLeniently)));
        change = encoder.encode(row, kind);
        Optional<BadRow> bad = encoder.binding().check(change);
        if (bad.isPresent()) {
            owner.misfits.inc();
            if (!spec.target().hasDeadLetters()) {
                throw bad.get().beforeItsCheckpoint();
            }
        }
        return change;
    }

    private void use(RowEncoder newEncoder) {
        encoder = newEncoder;
        compactor = newEncoder.binding().compactor();
    }

    /** Has the server weigh the keys that wait for it. Call it before anything is taken out of this intake. */
    private void weigh() throws IOException {
        if (!unweighed.isEmpty()) {
            encoder.withSortKeys(unweighed).forEach(change -> keep(change, true));
            unweighed.clear();
            unweighedBytes = 0;
            account();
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
            sorted.addFolded(change, compactor);
            owner.folded.inc(before + 1L - sorted.count());
        }
        account();
    }
}
