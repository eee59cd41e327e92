package io.github.mysqlexactlyonce.sink.writer;

import io.github.mysqlexactlyonce.change.TableChange;
import io.github.mysqlexactlyonce.change.Volume;
import io.github.mysqlexactlyonce.journal.Part;
import io.github.mysqlexactlyonce.mysql.Server;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.error.Retry;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.sink.config.Refusals;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.target.ColumnHistory;
import io.github.mysqlexactlyonce.target.Preflight;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.metrics.Counter;
import org.jspecify.annotations.Nullable;

/** One writer's {@link RowIntake}s, for any number of tables. They share its memory and its metrics. */
@Internal
public final class Intakes implements AutoCloseable {
    /** Takes what the intakes hand over, in the order in which it is to be applied. */
    public interface Outlet {
        /** Drains the intake. */
        void take(RowIntake intake) throws IOException;

        default void take(TableName table, TableChange change) throws IOException {
            throw new UnsupportedOperationException("Only a journal keeps schema changes in their place.");
        }
    }

    final Counter sent;
    final Counter bytesSent;
    final Counter misfits;
    final Counter folded;

    private final SinkSpec spec;
    private final WriterInitContext context;
    private final Outlet outlet;
    private final HeapShare heap = new HeapShare();
    private final Set<RowIntake> holding = new LinkedHashSet<>();
    private @Nullable Boolean foldsNames;
    private long changes;
    private long bytes;
    private long footprint;

    public Intakes(SinkSpec spec, WriterInitContext context, Outlet outlet) {
        this.spec = spec;
        this.context = context;
        this.outlet = outlet;
        this.sent = context.metricGroup().getNumRecordsSendCounter();
        this.bytesSent = context.metricGroup().getNumBytesSendCounter();
        this.misfits = context.metricGroup().getNumRecordsSendErrorsCounter();
        this.folded = context.metricGroup().counter("rowsFoldedInWriter");
    }

    public int writer() {
        return context.getTaskInfo().getIndexOfThisSubtask();
    }

    /** Checks a sink's only table as the job starts. {@code restored} is empty unless the writer keeps the history. */
    public RowIntake openOnlyTable(ColumnHistory restored) throws IOException {
        Preflight preflight = spec.preflight();
        return start(() -> {
            if (isRestored()) {
                preflight.evolve(restored);
            } else {
                preflight.evolve();
            }
            return open(spec, !isRestored(), writer() == 0);
        });
    }

    /** For a sink with many tables, of which none is known as the job starts. */
    public void prepareOwnTables() throws IOException {
        start(() -> writer() == 0
                && spec.preflight().ask(session -> {
                    spec.preflight().prepareOwnTables(session);
                    return true;
                }));
    }

    /** Checks one of a sink's many tables, as its first row arrives. */
    RowIntake open(TableName table) throws IOException {
        SinkSpec forTable = spec.forTable(table, spec.input());
        forTable.preflight().evolve();
        // Only a ledger remembers which of such a table's columns were dropped.
        return open(forTable, !isRestored() || !spec.isExactlyOnce(), true);
    }

    /** For rows that follow schema changes which are still to be applied. Only then can they be checked. */
    public RowIntake openFor(SinkSpec forTable, Binding expected, Part.Role role) throws IOException {
        return new RowIntake(forTable, this, expected, role, false);
    }

    /** The name under which MySQL knows a table, so that two spellings of one table share their order. */
    public TableName tableNamed(String database, String table) throws IOException {
        if (foldsNames == null) {
            foldsNames = spec.preflight().ask(Server::foldsTableNames);
        }
        TableName name =
                foldsNames ? new TableName(Sql.fold(database), Sql.fold(table)) : new TableName(database, table);
        spec.requireWritable(name);
        return name;
    }

    /** Puts a change to a table after what was drained so far. */
    public void change(TableName table, TableChange change) throws IOException {
        outlet.take(table, change);
    }

    /** The changes that wait, after folding. */
    Volume waiting() {
        return new Volume(changes, bytes);
    }

    public boolean isFull() {
        return footprint >= heap.bytes();
    }

    boolean isHalfFull() {
        return 2 * footprint >= heap.bytes();
    }

    public void drain(RowIntake intake) throws IOException {
        outlet.take(intake);
    }

    public void drainAll() throws IOException {
        for (RowIntake intake : holding()) {
            drain(intake);
        }
    }

    /** Those in which changes wait, in the order in which to drain them. */
    List<RowIntake> holding() {
        List<RowIntake> inOrder = new ArrayList<>(holding);
        // What a fence holds has come after all that it could reach.
        inOrder.sort(Comparator.comparing(RowIntake::role));
        return inOrder;
    }

    /** How large a buffer of this size may grow. Among many, none may claim much more than it uses. */
    int capacityFor(long footprint) {
        return spec.hasManyTables() ? (int) Math.min(heap.bytes(), 2 * footprint) : heap.bytes();
    }

    void setHolding(RowIntake intake, boolean holds) {
        if (holds) {
            heap.take();
            holding.add(intake);
        } else {
            holding.remove(intake);
        }
    }

    void account(long moreChanges, long moreBytes, long moreFootprint) {
        changes += moreChanges;
        bytes += moreBytes;
        footprint += moreFootprint;
    }

    @Override
    public void close() {
        heap.close();
    }

    private RowIntake open(SinkSpec forTable, boolean strictly, boolean prepares) throws IOException {
        Preflight preflight = forTable.preflight();
        Binding found = preflight.ask(session -> {
            Binding binding = strictly ? preflight.bindStrictly(session) : preflight.bindLeniently(session);
            if (prepares) {
                preflight.prepare(session, binding, forTable.deletes());
            }
            if (prepares && !spec.hasManyTables()) {
                preflight.prepareOwnTables(session);
            }
            return binding;
        });
        return new RowIntake(forTable, this, found, Part.Role.ROWS, true);
    }

    private <V> V start(Retry.Attempt<V> start) throws IOException {
        if (writer() == 0) {
            spec.logOptionsWithoutEffect();
        }
        try {
            return start.run();
        } catch (MySqlException e) {
            // A job that is under way may be helped by a fix in MySQL; a new one was only set up wrongly.
            if (!isRestored() && !e.isTransient()) {
                throw Refusals.nonRecoverable(e);
            }
            throw e;
        }
    }

    private boolean isRestored() {
        return context.getRestoredCheckpointId().isPresent();
    }
}
