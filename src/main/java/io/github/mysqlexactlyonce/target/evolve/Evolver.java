package io.github.mysqlexactlyonce.target.evolve;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.Access;
import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.ConnectionPool;
import io.github.mysqlexactlyonce.mysql.Server;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.ErrorCode;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.error.Retry;
import io.github.mysqlexactlyonce.mysql.schema.DefinitionReader;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.encoding.ColumnMapping;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.function.ThrowingConsumer;

/** Makes a table hold Flink's columns. It never drops or narrows one, and any number of writers may run it at once. */
@Internal
public final class Evolver {
    private final ConnectionOptions connection;
    private final TableName table;
    private final ColumnMapping mapping;
    private final RowLayout layout;

    public Evolver(ConnectionOptions connection, TableName table, ColumnMapping mapping, RowLayout layout) {
        this.connection = connection;
        this.table = table;
        this.mapping = mapping;
        this.layout = layout;
    }

    public void createOrExtend(RowType row) throws IOException {
        inPool(pool -> {
            pool.withSession(session -> createIfMissing(session, row));
            alter(pool, row, column -> true);
        });
    }

    /** Leaves a missing table missing, and adds only the columns for whose Flink name {@code isNew} holds. */
    public void extend(RowType row, Predicate<String> isNew) throws IOException {
        inPool(pool -> alter(pool, row, isNew));
    }

    private void inPool(ThrowingConsumer<ConnectionPool, IOException> work) throws IOException {
        try (ConnectionPool pool = new ConnectionPool(connection, Access.WRITE, 2)) {
            new Retry(connection.retryTimeout()).call("evolve " + table, () -> {
                work.accept(pool);
                return true;
            });
        }
    }

    private boolean createIfMissing(Session session, RowType row) throws IOException {
        if (DefinitionReader.read(session, table).isEmpty()) {
            List<String> key = layout.key().stream()
                    .map(layout.names()::get)
                    .map(mapping::nameInMySql)
                    .collect(toList());
            new NewTable(table, WantedColumn.of(row, layout, mapping), key, "").create(session, refused("CREATE"));
        }
        return true;
    }

    private void alter(ConnectionPool pool, RowType row, Predicate<String> isNew) throws IOException {
        // Without the turn one job could undo another's widening, with a statement made for the table as it was.
        if (pool.withSession(session -> unfitTable(session, row, isNew)).isPresent()) {
            Ddl.inTurn(pool, table, (session, watcher) -> alter(session, watcher, row, isNew));
        }
    }

    private boolean alter(Session session, Session watcher, RowType row, Predicate<String> isNew) throws IOException {
        Optional<Binding> binding = unfitTable(session, row, isNew);
        if (binding.isPresent()) {
            Alteration alteration = alteration(binding.get(), row, isNew);
            Keys keys = new Keys(binding.get().table());
            Server.useExplicitDefaults(session);
            Ddl.runFitting(
                    (longestInline, keepsDefaults) -> alteration.statement(keys, longestInline),
                    new YieldingAlter(session, watcher)::run,
                    refused("ALTER, CREATE"));
        }
        return true;
    }

    private Optional<Binding> unfitTable(Session session, RowType row, Predicate<String> isNew) throws MySqlException {
        session.rollback();
        Optional<TableDefinition> found = DefinitionReader.read(session, table);
        return found.map(definition -> new Binding(layout, definition, mapping))
                .filter(binding -> Alteration.isWorthwhile(binding)
                        && !alteration(binding, row, isNew).isEmpty());
    }

    private Alteration alteration(Binding binding, RowType row, Predicate<String> isNew) {
        List<WantedColumn> added = row.getFields().stream()
                .filter(field -> binding.missing().contains(field.getName()) && isNew.test(field.getName()))
                .map(field -> WantedColumn.of(field, mapping, false))
                .collect(toList());
        return new Alteration(binding, row, added);
    }

    private Ddl.Refused refused(String rights) {
        return (statement, refusal) -> {
            String remedy = refusal.is(ErrorCode.DENIED)
                    ? "Grant the account " + rights + " on the table, or have this run"
                    : "Make the table fit Flink's columns yourself, or set 'sink.schema-change' = 'adapt'. The statement";
            return String.format(
                    "'sink.schema-change' is 'evolve', but MySQL refuses that for %s: %s. %s:%n%s",
                    table, refusal.getMessage(), remedy, statement);
        };
    }
}
