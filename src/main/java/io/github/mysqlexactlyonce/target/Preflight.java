package io.github.mysqlexactlyonce.target;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.Access;
import io.github.mysqlexactlyonce.mysql.ConnectionPool;
import io.github.mysqlexactlyonce.mysql.Server;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.SubmissionCheck;
import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.ErrorCode;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.error.Retry;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.DefinitionReader;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.target.bookkeeping.OwnTable;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.encoding.InputFields;
import io.github.mysqlexactlyonce.target.encoding.Inspector;
import io.github.mysqlexactlyonce.target.encoding.Mismatches;
import io.github.mysqlexactlyonce.target.evolve.Evolver;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds out before the first row what would go wrong later. It holds a connection only while it asks. */
@Internal
public final class Preflight implements Inspector {
    private static final Logger LOG = LoggerFactory.getLogger(Preflight.class);

    private final Target target;
    private final InputFields input;
    private final RowLayout layout;

    public Preflight(Target target, InputFields input, RowLayout layout) {
        this.target = target;
        this.input = input;
        this.layout = layout;
    }

    @Override
    public <T> T ask(ConnectionPool.Work<T> question) throws IOException {
        try (ConnectionPool pool = new ConnectionPool(target.connection(), Access.WRITE, 1)) {
            return new Retry(target.connection().retryTimeout())
                    .call(
                            "inspect " + target.table(),
                            () -> pool.withSession(session -> {
                                if (target.ledger().isPresent()) {
                                    Server.requireProvenCommits(session);
                                }
                                return question.run(session);
                            }));
        }
    }

    /** With 'evolve', makes the table hold Flink's columns, for a job that has written nothing yet. */
    public void evolve() throws IOException {
        if (evolves()) {
            evolver().createOrExtend(input.type());
        }
    }

    /**
     * With 'evolve', does so for a job that is under way. Whatever it has seen and is gone now, be it a column or the
     * table, someone has dropped or renamed. An empty history tells nothing, so then no column is added.
     */
    public void evolve(ColumnHistory history) throws IOException {
        if (evolves()) {
            evolver().extend(input.type(), column -> !history.isEmpty() && isNew(column, history));
        }
    }

    /** Widens the table's columns to these types. */
    public void widen(RowType types) throws IOException {
        evolver().extend(types, column -> false);
    }

    public boolean evolves() {
        return target.schemaChange() == SchemaChange.EVOLVE;
    }

    /** In the client. The table that 'evolve' is yet to make, and those that rows will name, are left to the job. */
    public void checkIfReachable(boolean mayRestore) {
        if (!evolves() && !target.hasManyTables()) {
            SubmissionCheck.ifReachable(
                    target.connection(), Access.READ_FOR_UPDATE, mayRestore ? this::bindLeniently : this::bindStrictly);
        }
    }

    /** For a job that has written nothing yet, to which any difference between the two sides is a mistake. */
    public Binding bindStrictly(Session session) throws MySqlException {
        Binding binding = new Binding(layout, DefinitionReader.require(session, target.table()), target.mapping());
        if (!evolves()) {
            refuse(binding.missing().stream()
                    .findFirst()
                    .map(column -> Mismatches.unknownColumn(column, binding.table())));
        }
        refuse(Mismatches.inStructure(session, binding));
        refuse(Mismatches.inTypes(binding, input));
        return binding;
    }

    /** For a job that is under way. It only needs to encode rows; whoever applies them judges the rest. */
    public Binding bindLeniently(Session session) throws MySqlException {
        Binding binding = new Binding(layout, awaitedTable(session), target.mapping());
        Optional<String> uncomparable = Mismatches.inComparedColumns(binding);
        if (uncomparable.isPresent()) {
            // With 'evolve', another task may be about to add the version column.
            throw new MySqlException(evolves() ? ErrorClass.SCHEMA_CHANGED : ErrorClass.FATAL, uncomparable.get());
        }
        refuse(Mismatches.inTypes(binding, input));
        return binding;
    }

    /** Adds, or else refuses, a restored job's columns that neither the table has nor the sink has ever seen there. */
    public void requireKnownColumns(String sinkId) throws IOException {
        if (target.hasManyTables()) {
            return;
        }
        LedgerHistory stored = new LedgerHistory(target.ledger().orElseThrow(), sinkId);
        if (evolves()) {
            evolve(ask(session -> recordLook(session, stored)));
            return;
        }
        ask(session -> {
            Binding binding = bindLeniently(session);
            if (!binding.missing().isEmpty()) {
                ColumnHistory history = stored.peek(session);
                refuse(binding.missing().stream()
                        .filter(column -> isNew(column, history))
                        .findFirst()
                        .map(column -> Mismatches.unknownColumn(column, binding.table())));
            }
            return binding;
        });
    }

    /** Without this look, a column that is about to be added could seem to stand in for one that was dropped. */
    private ColumnHistory recordLook(Session session, LedgerHistory stored) throws IOException {
        TableDefinition table = awaitedTable(session);
        target.ledger().orElseThrow().prepare(session);
        ColumnHistory history = stored.update(session, before -> before.after(table));
        session.commit();
        return history;
    }

    private boolean isNew(String column, ColumnHistory history) {
        return !history.hasSeen(column) && !history.hasSeen(target.mapping().nameInMySql(column));
    }

    private TableDefinition awaitedTable(Session session) throws MySqlException {
        return DefinitionReader.read(session, target.table())
                .orElseThrow(() -> new MySqlException(
                        ErrorClass.SCHEMA_CHANGED, "The table " + target.table() + " does not exist."));
    }

    private Evolver evolver() {
        return new Evolver(target.connection(), target.table(), target.mapping(), layout);
    }

    /** Empty if there is no such table, or none that the account may know of. */
    public Optional<TableDefinition> find(TableName table) throws IOException {
        return ask(session -> {
            try {
                return DefinitionReader.read(session, table);
            } catch (MySqlException e) {
                if (e.is(ErrorCode.DENIED)) {
                    return Optional.empty();
                }
                throw e;
            }
        });
    }

    /** The ledger and the dead-letter table. */
    public void prepareOwnTables(Session session) throws MySqlException {
        for (Optional<? extends OwnTable> own : List.of(target.ledger(), target.deadLetters())) {
            if (own.isPresent()) {
                own.get().prepare(session);
            }
        }
        if (target.hasDeadLetters()) {
            try {
                target.deadLetters().orElseThrow().retries().prepare(session);
            } catch (MySqlException e) {
                if (e.isTransient()) {
                    throw e;
                }
                LOG.warn("The dead letters of {} cannot be retried. {}", target.table(), e.getMessage());
            }
        }
    }

    /** What one writer does for all: the account's rights, and a warning about rounding. */
    public void prepare(Session session, Binding binding, boolean deletes) throws MySqlException {
        requireRights(session, binding, deletes);

        List<Column> rounded = Mismatches.rounded(binding, input);
        if (!rounded.isEmpty()) {
            LOG.warn("MySQL will round values to the precision of these columns of {}: {}", target.table(), rounded);
        }
    }

    private void requireRights(Session session, Binding binding, boolean deletes) throws MySqlException {
        String forRows = layout.key().isEmpty()
                ? "INSERT"
                : layout.rules().skipsAbsentRows() ? "SELECT, UPDATE" : "INSERT, SELECT, UPDATE";
        String rights = forRows + (deletes && !layout.rules().clearsOnDelete() ? ", DELETE" : "");
        String table = target.table().quoted();
        try {
            Server.probe(
                    session,
                    rights,
                    table,
                    binding.written().values().stream().map(Column::name).collect(toList()));
        } catch (MySqlException e) {
            throw e.ifDenied(
                    "The account may not write to " + target.table(),
                    () -> "Run: " + Server.grant(session, rights, table));
        }
    }

    private static void refuse(Optional<String> problem) throws MySqlException {
        if (problem.isPresent()) {
            throw new MySqlException(ErrorClass.FATAL, problem.get());
        }
    }
}
