package io.github.mysqlexactlyonce.target;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.ledger.Slots;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.protocol.Transaction;
import io.github.mysqlexactlyonce.protocol.WaitingRows;
import io.github.mysqlexactlyonce.target.conflict.ConflictResolver;
import io.github.mysqlexactlyonce.target.deadletter.LetterTracker;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.write.ChangeApplier;
import io.github.mysqlexactlyonce.target.write.KeyChange;
import io.github.mysqlexactlyonce.target.write.RowCounts;
import io.github.mysqlexactlyonce.target.write.StoredRows;
import io.github.mysqlexactlyonce.target.write.TableWriter;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.util.function.FunctionWithException;

/** One try at one transaction. */
final class MySqlTransaction implements Transaction {
    private final Session session;
    private final Target target;
    private final TableWatchers watchers;
    private final FunctionWithException<Binding, TableWriter, IOException> writers;
    private final boolean patient;
    private final RowCounts counts = new RowCounts();

    private final Map<TableWatcher, TableDefinition> used = new LinkedHashMap<>();
    private final Map<TableWatcher, TableWriter> writing = new HashMap<>();

    /** While it is {@code patient}, a row that may only lack another writer's row is no bad row yet. */
    MySqlTransaction(
            Session session,
            Target target,
            TableWatchers watchers,
            FunctionWithException<Binding, TableWriter, IOException> writers,
            boolean patient) {
        this.session = session;
        this.target = target;
        this.watchers = watchers;
        this.writers = writers;
        this.patient = patient;
    }

    @Override
    public Slots slots(String sinkId) {
        return target.ledger().orElseThrow().slots(session, sinkId);
    }

    @Override
    public void clearTable() throws IOException {
        target.supersedeLetters(session);
        TableWriter.clear(session, watchers.of(target.table()).table());
    }

    @Override
    public void expect(Collection<TableName> tables) throws IOException {
        watchers.requireFresh(tables);
    }

    @Override
    public TableName tableFor(TableName stored) {
        return target.tableFor(stored);
    }

    @Override
    public boolean changeKey(TableName table, RowLayout layout, Change oldKey, Change newKey) throws IOException {
        return write(
                table,
                layout,
                KeyChanges.Source.of(
                        List.of(new KeyChanges(0, List.of(oldKey), false), new KeyChanges(1, List.of(newKey), false))),
                applier -> KeyChange.apply(session, applier.writer().binding(), oldKey, newKey));
    }

    @Override
    public List<KeyChanges> apply(TableName table, RowLayout layout, List<KeyChanges> keys, boolean batchHasDeletes)
            throws IOException {
        new StoredRows(writer(table, layout)).requireAsScanned(keys);
        return write(table, layout, KeyChanges.Source.of(keys), applier -> applier.apply(keys, batchHasDeletes));
    }

    @Override
    public void settle(TableName table, RowLayout layout, KeyChanges.Source deferred, WaitingRows waiting, int mostKeys)
            throws IOException {
        write(table, layout, deferred, applier -> {
            new ConflictResolver(applier, deferred, waiting, mostKeys).settle();
            return true;
        });
    }

    void verifyDefinitions() throws MySqlException {
        for (Map.Entry<TableWatcher, TableDefinition> table : used.entrySet()) {
            table.getKey().verify(session, table.getValue());
        }
    }

    RowCounts counts() {
        return counts;
    }

    private <T> T write(
            TableName table,
            RowLayout layout,
            KeyChanges.Source changes,
            FunctionWithException<ChangeApplier, T, IOException> work)
            throws IOException {
        TableWatcher watcher = watchers.of(table);
        TableWriter writer = writer(table, layout);
        Binding binding = writer.binding();
        Optional<LetterTracker> letters = watcher.target()
                .deadLetters()
                .map(deadLetters -> new LetterTracker(session, deadLetters, binding, () -> watcher.keysOf(binding)));
        if (letters.isPresent()) {
            letters.get().before(changes);
        }
        T result = work.apply(new ChangeApplier(
                writer,
                new Rejections(letters, watcher.target(), binding, patient),
                counts,
                target.foreignKeys() == ForeignKeys.TRUST));
        if (letters.isPresent()) {
            letters.get().after(changes);
        }
        return result;
    }

    private TableWriter writer(TableName table, RowLayout layout) throws IOException {
        TableWatcher watcher = watchers.of(table);
        TableWriter writer = writing.get(watcher);
        if (writer == null || !writer.binding().layout().equals(layout)) {
            if (used.containsKey(watcher)) {
                watcher.verify(session, used.get(watcher));
            }
            expect(List.of(table));
            used.put(watcher, watcher.table());
            Binding binding = watcher.bind(session, layout);
            used.put(watcher, binding.table());
            writer = writers.apply(binding);
            writing.put(watcher, writer);
        }
        return writer;
    }
}
