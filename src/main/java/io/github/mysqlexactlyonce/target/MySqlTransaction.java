package io.github.mysqlexactlyonce.target;

import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.MySqlException;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.protocol.KeyChangesSource;
import io.github.mysqlexactlyonce.protocol.Transaction;
import io.github.mysqlexactlyonce.protocol.WaitingRows;
import io.github.mysqlexactlyonce.target.bookkeeping.LedgerTable;
import io.github.mysqlexactlyonce.target.conflict.ConflictResolver;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.write.ChangeApplier;
import io.github.mysqlexactlyonce.target.write.RowCounts;
import io.github.mysqlexactlyonce.target.write.TableWriter;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.util.function.FunctionWithException;
import org.jspecify.annotations.Nullable;

/** One try at one transaction. */
final class MySqlTransaction implements Transaction {
    private final Session session;
    private final Target target;
    private final TableWatcher watcher;
    private final FunctionWithException<Binding, TableWriter, IOException> writers;
    private final boolean patient;
    private final RowCounts counts = new RowCounts();

    private @Nullable TableDefinition used;
    private @Nullable TableWriter writer;

    /** While it is {@code patient}, a row that may only lack another writer's row is no bad row yet. */
    MySqlTransaction(
            Session session,
            Target target,
            TableWatcher watcher,
            FunctionWithException<Binding, TableWriter, IOException> writers,
            boolean patient) {
        this.session = session;
        this.target = target;
        this.watcher = watcher;
        this.writers = writers;
        this.patient = patient;
    }

    @Override
    public Map<String, String> lockSlots(String sinkId) throws IOException {
        return ledger().lockAll(session, sinkId);
    }

    @Override
    public Optional<String> lockSlot(String sinkId, String slot) throws IOException {
        return ledger().read(session, sinkId, slot, true);
    }

    @Override
    public Optional<String> peekSlot(String sinkId, String slot) throws IOException {
        return ledger().read(session, sinkId, slot, false);
    }

    @Override
    public void insertSlots(String sinkId, Map<String, String> slots) throws IOException {
        ledger().insert(session, sinkId, slots);
    }

    @Override
    public void updateSlot(String sinkId, String slot, String content) throws IOException {
        ledger().update(session, sinkId, slot, content);
    }

    @Override
    public void deleteSlots(String sinkId, Collection<String> slots) throws IOException {
        ledger().delete(session, sinkId, slots);
    }

    @Override
    public void clearTable() throws IOException {
        TableWriter.clear(session, watcher.table());
    }

    @Override
    public List<KeyChanges> apply(TableName table, RowLayout layout, List<KeyChanges> chains, boolean batchHasDeletes)
            throws IOException {
        return applier(layout).apply(chains, batchHasDeletes);
    }

    @Override
    public void settle(TableName table, RowLayout layout, KeyChangesSource deferred, WaitingRows waiting)
            throws IOException {
        new ConflictResolver(applier(layout), deferred, waiting).settle();
    }

    void verifyDefinition() throws MySqlException {
        if (used != null) {
            watcher.verify(session, used);
        }
    }

    RowCounts counts() {
        return counts;
    }

    private ChangeApplier applier(RowLayout layout) throws IOException {
        if (writer == null || !writer.binding().layout().equals(layout)) {
            verifyDefinition();
            used = watcher.table();
            Binding binding = watcher.bind(layout);
            used = binding.table();
            writer = writers.apply(binding);
        }
        return new ChangeApplier(
                writer,
                new Rejections(session, target, writer.binding(), patient),
                counts,
                target.foreignKeys() == ForeignKeys.TRUST);
    }

    private LedgerTable ledger() {
        return target.ledger().orElseThrow();
    }
}
