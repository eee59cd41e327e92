package io.github.mysqlexactlyonce.target;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;

/** A {@link TableWatcher} for each table that has had rows. A table costs nothing until then. */
final class TableWatchers {
    /** Ends a transaction that needs definitions which must be read first. */
    static final class StaleDefinitions extends IOException {
        private static final long serialVersionUID = 1L;

        final transient List<TableWatcher> watchers;

        private StaleDefinitions(List<TableWatcher> watchers) {
            this.watchers = watchers;
        }
    }

    private final Target target;
    private final Function<TableName, ColumnHistory.Store> histories;
    private final ApplyMetrics metrics;
    private final Map<TableName, TableWatcher> byTable = new ConcurrentHashMap<>();
    private volatile long lastChange = Change.UNCHECKED;

    TableWatchers(Target target, Function<TableName, ColumnHistory.Store> histories, ApplyMetrics metrics) {
        this.target = target;
        this.histories = histories;
        this.metrics = metrics;
    }

    TableWatcher of(TableName stored) {
        return byTable.computeIfAbsent(
                target.tableFor(stored),
                table -> new TableWatcher(target.forTable(table), histories.apply(table), metrics, this::noteChange));
    }

    /** Those that every transaction needs. */
    List<TableWatcher> standing() {
        return target.hasManyTables() ? List.of() : List.of(of(target.table()));
    }

    void requireFresh(Collection<TableName> tables) throws StaleDefinitions {
        List<TableWatcher> stale =
                tables.stream().map(this::of).filter(TableWatcher::isStale).collect(toList());
        if (!stale.isEmpty()) {
            throw new StaleDefinitions(stale);
        }
    }

    /** The sink itself has changed this table. */
    void changed(TableName table) {
        of(table).markStale();
        noteChange();
    }

    /** Of the only table's binding. With many tables it is that of none, and new whenever one of them has changed. */
    long fingerprint() {
        return target.hasManyTables() ? lastChange : of(target.table()).fingerprint();
    }

    private void noteChange() {
        lastChange = ThreadLocalRandom.current().nextLong() | 1;
    }
}
