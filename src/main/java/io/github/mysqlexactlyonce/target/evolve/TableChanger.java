package io.github.mysqlexactlyonce.target.evolve;

import io.github.mysqlexactlyonce.change.DeclaredColumn;
import io.github.mysqlexactlyonce.change.TableChange;
import io.github.mysqlexactlyonce.mysql.Server;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.ErrorCode;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.DefinitionReader;
import io.github.mysqlexactlyonce.mysql.schema.Listings;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.mysql.sql.TimestampSql;
import io.github.mysqlexactlyonce.target.encoding.ColumnMapping;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes {@link TableChange}s. Each can be made again after a crash, as long as no later row has been applied. */
@Internal
public final class TableChanger {
    private static final Logger LOG = LoggerFactory.getLogger(TableChanger.class);

    private final Session session;
    private final Session watcher;
    private final TableName table;
    private final ColumnMapping mapping;

    /** The sessions are those of {@link Ddl#inTurn}. */
    public TableChanger(Session session, Session watcher, TableName table, ColumnMapping mapping) {
        this.watcher = watcher;
        this.session = session;
        this.table = table;
        this.mapping = mapping;
    }

    /** Returns false if the table was to be created and exists. */
    public boolean make(TableChange wanted) throws IOException {
        TableChange change = session.dialect().readsOffsets() ? wanted : withoutOffsets(wanted);
        Optional<TableDefinition> found = DefinitionReader.read(session, table);
        if (change.kind() == TableChange.Kind.CREATE_TABLE) {
            if (found.isPresent()) {
                warnOfTriggers();
            } else {
                create(change);
            }
            return found.isEmpty();
        }
        if (found.isPresent()) {
            alter(new ChangeStatement(found.get(), change, mapping));
        } else if (change.kind() != TableChange.Kind.DROP_TABLE) {
            throw new MySqlException(
                    ErrorClass.SCHEMA_CHANGED, "The table " + table + " does not exist. Bring it back.");
        }
        return true;
    }

    /** Spells an instant that is a default as the session's wall clock, unless that stands for another instant. */
    private TableChange withoutOffsets(TableChange change) throws MySqlException {
        List<DeclaredColumn> columns = new ArrayList<>();
        for (DeclaredColumn column : change.columns()) {
            String given = column.defaultSql().orElse("");
            boolean isInstant = column.type().is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE)
                    && given.matches("'[-0-9:. ]+[-+]\\d\\d:\\d\\d'");
            if (isInstant) {
                String query = String.format(
                        "SELECT IF(%s, %s, %s)",
                        TimestampSql.isMovedByWallClock(given, 6), given, TimestampSql.wallClockOfText(given));
                String spelt = Sql.string(session.queryOne(query, row -> row.getString(1)));
                columns.add(new DeclaredColumn(column.name(), column.type(), spelt, column.comment()));
            } else {
                columns.add(column);
            }
        }
        return change.withColumns(columns);
    }

    private void warnOfTriggers() throws MySqlException {
        List<String> triggers = Listings.triggers(session, table);
        if (!triggers.isEmpty()) {
            LOG.warn(
                    "{} has the triggers {}. The source's binary log already holds what its triggers did, so the copy may come to differ. Drop them here.",
                    table,
                    triggers);
        }
    }

    private void create(TableChange change) throws IOException {
        NewTable.of(table, change, mapping).create(session, this::refused);
    }

    private void alter(ChangeStatement statement) throws IOException {
        Server.useExplicitDefaults(session);
        // The source has made the change already, so its foreign keys allowed it or were out of the way.
        session.set("foreign_key_checks", 0);
        Ddl.runFitting(statement::text, new YieldingAlter(session, watcher)::run, this::refused);
    }

    private String refused(String statement, MySqlException refusal) {
        return String.format(
                "MySQL refuses a schema change of %s: %s. Nothing is lost. %s, and restart the job from its last checkpoint. The statement:%n%s",
                table,
                refusal.getMessage(),
                refusal.is(ErrorCode.DENIED)
                        ? "Grant the account CREATE, ALTER and DROP"
                        : "Make the change yourself, or remove what is in its way",
                statement);
    }
}
