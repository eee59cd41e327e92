package io.github.mysqlexactlyonce.target;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.ledger.RefusalException;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.DefinitionReader;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.target.deadletter.RowKeys;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.encoding.Mismatches;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the target's definition. Transactions use the last one seen and compare it with MySQL's before they commit:
 * by then they hold the table's metadata lock, so no ALTER can come in between.
 */
final class TableWatcher {
    private static final Logger LOG = LoggerFactory.getLogger(TableWatcher.class);

    private final Target target;
    private final ColumnHistory.Store store;
    private final ApplyMetrics metrics;
    private final Runnable onChange;
    private int droppedColumns;

    private @Nullable TableDefinition table;
    private boolean stale = true;
    private ColumnHistory history = ColumnHistory.EMPTY;
    private @Nullable Binding binding;
    private @Nullable RowKeys keys;

    TableWatcher(Target target, ColumnHistory.Store store, ApplyMetrics metrics, Runnable onChange) {
        this.target = target;
        this.store = store;
        this.metrics = metrics;
        this.onChange = onChange;
    }

    Target target() {
        return target;
    }

    synchronized boolean isStale() {
        return stale;
    }

    /** Reads the definition, in a transaction of its own, if it is known to have changed. */
    synchronized void refresh(Session session) throws IOException {
        if (!stale) {
            return;
        }
        TableDefinition found = DefinitionReader.read(session, target.table())
                .orElseThrow(() -> waitFor("The table " + target.table() + " does not exist. Bring it back."));
        history = store.update(session, stored -> {
            Optional<String> difference = stored.differenceTo(found);
            if (difference.isPresent() && target.schemaChange() == SchemaChange.FAIL) {
                throw new RefusalException(String.format(
                        "The columns of %s have changed (%s), and 'sink.schema-change' is 'fail'. Nothing is lost. Undo the"
                                + " change, or restore the job with 'sink.schema-change' = 'adapt'.",
                        target.table(), difference.get()));
            }
            return stored.after(found);
        });
        session.commit();
        if (table != null && !table.ddl().equals(found.ddl())) {
            metrics.schemaChanges.inc();
            onChange.run();
            LOG.info("The definition of {} has changed; following it.", target.table());
        }
        table = found;
        binding = null;
        stale = false;
        metrics.waitingForFix = false;
    }

    /** Fails, in a way that is retried, while the table is in a state that only its owner can fix. */
    synchronized Binding bind(Session session, RowLayout layout) throws IOException {
        Binding current = binding;
        if (current == null || !current.layout().equals(layout)) {
            current = new Binding(layout, requireNonNull(table), target.mapping());
            requireUsable(session, current);
            if (!current.missing().isEmpty()) {
                LOG.warn(
                        "{} no longer has the columns {}, so their values are not written.",
                        target.table(),
                        current.missing());
            }
            metrics.droppedColumns.addAndGet(current.missing().size() - droppedColumns);
            droppedColumns = current.missing().size();
            binding = current;
        }
        return current;
    }

    /** Kept from one transaction to the next, since it has to learn the collations from the server. */
    @SuppressWarnings("ReferenceEquality")
    synchronized RowKeys keysOf(Binding used) {
        if (keys == null || keys.binding() != used) {
            keys = new RowKeys(used);
        }
        return keys;
    }

    synchronized TableDefinition table() {
        return requireNonNull(table);
    }

    synchronized long fingerprint() {
        return binding == null ? Change.UNCHECKED : binding.fingerprint();
    }

    /** Fails, in a way that is retried, if the table is no longer as {@code used} says. */
    void verify(Session session, TableDefinition used) throws MySqlException {
        if (!isUnchanged(session, used)) {
            markStale();
            throw new MySqlException(ErrorClass.SCHEMA_CHANGED, "The definition of " + used.name() + " has changed.");
        }
    }

    private static boolean isUnchanged(Session session, TableDefinition used) throws MySqlException {
        try {
            return DefinitionReader.ddl(session, used.name()).equals(used.ddl());
        } catch (MySqlException e) {
            if (e.errorClass() == ErrorClass.SCHEMA_CHANGED) {
                return false;
            }
            throw e;
        }
    }

    synchronized void markStale() {
        stale = true;
    }

    private void requireUsable(Session session, Binding candidate) throws IOException {
        for (String column : candidate.missing()) {
            // The sink may have seen it only under the name that a mapping gave it.
            String seenAs = Stream.of(target.mapping().nameInMySql(column), column)
                    .filter(history::hasSeen)
                    .findFirst()
                    .orElseThrow(() -> new IOException(Mismatches.unknownColumn(column, candidate.table())));
            List<String> successors = history.successors(seenAs).stream()
                    .filter(name -> candidate.fieldOf(name).isEmpty())
                    .filter(name -> candidate
                            .table()
                            .column(name)
                            .filter(Column::isGenerated)
                            .isEmpty())
                    .collect(toList());
            if (!successors.isEmpty()) {
                throw waitFor(String.format(
                        "The column %1$s of %2$s went when %3$s came, which looks like a rename. Rename it back, or"
                                + " restore the job with 'sink.column-mapping' = '%1$s:%4$s', or = '%1$s:' if the column was dropped.",
                        column, target.table(), String.join(", ", successors), successors.get(0)));
            }
        }
        Optional<String> mismatch = Mismatches.inStructure(session, candidate);
        if (mismatch.isPresent()) {
            throw waitFor(mismatch.get());
        }
    }

    private MySqlException waitFor(String fix) {
        if (!metrics.waitingForFix) {
            LOG.error("The sink for {} keeps its rows and waits. {}", target.table(), fix);
        }
        metrics.waitingForFix = true;
        return new MySqlException(ErrorClass.SCHEMA_CHANGED, fix);
    }
}
