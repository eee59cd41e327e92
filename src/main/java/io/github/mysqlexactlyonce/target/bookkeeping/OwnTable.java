package io.github.mysqlexactlyonce.target.bookkeeping;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.Server;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.ErrorCode;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.DefinitionReader;
import io.github.mysqlexactlyonce.mysql.schema.Listings;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.target.encoding.Mismatches;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** A table that the sink keeps for itself, and creates if it is absent. */
@Internal
public abstract class OwnTable {
    final TableName name;
    private final String option;
    private final String rights;
    private final List<String> columns;
    private final String keys;

    /** Each of {@code columns} is a definition that starts with the column's name. {@code keys} defines the indexes. */
    OwnTable(TableName name, String option, String rights, List<String> columns, String keys) {
        this.name = name;
        this.option = option;
        this.rights = rights;
        this.columns = columns;
        this.keys = keys;
    }

    /** The ledgers, dead-letter tables and retry tables in a database, whatever their names. */
    public static List<TableName> allOwnIn(Session session, String database) throws MySqlException {
        TableName any = new TableName(database, "");
        List<TableName> own = new ArrayList<>();
        for (OwnTable kind :
                List.of(new LedgerTable(any, any), new DeadLetterTable(any, any), new RetryTable(any, any))) {
            own.addAll(kind.tablesLikeIt(session));
        }
        return own;
    }

    /** Those in its database that have its columns. */
    final List<TableName> tablesLikeIt(Session session) throws MySqlException {
        return Listings.tablesWith(session, name.database(), columnNames()).stream()
                .map(table -> new TableName(name.database(), table))
                .collect(toList());
    }

    private List<String> columnNames() {
        return columns.stream().map(column -> column.split(" ", 2)[0]).collect(toList());
    }

    /** Afterwards the table exists and can be used, or the error holds the statements that would make it so. */
    public final void prepare(Session session) throws MySqlException {
        try {
            if (DefinitionReader.read(session, name).isEmpty()) {
                session.requireWritable();
                Server.createTable(session, name.database(), ddl());
            }
            TableDefinition found = DefinitionReader.require(session, name);
            requireAsCreated(found);
            Server.probe(
                    session,
                    rights,
                    name.quoted(),
                    found.columns().stream()
                            .filter(Column::isRequired)
                            .map(Column::name)
                            .collect(toList()));
        } catch (MySqlException e) {
            if (!e.is(ErrorCode.DENIED)) {
                throw e;
            }
            throw new MySqlException(
                    ErrorClass.FATAL,
                    String.format(
                            "The sink needs the table %s ('%s'), but MySQL says: %s. Have this run:%n%s;%n%s;",
                            name, option, e.getMessage(), ddl(), Server.grant(session, rights, name.quoted())));
        }
    }

    private String ddl() {
        return String.format(
                "CREATE TABLE IF NOT EXISTS %s (%n  %s,%n  %s%n) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin",
                name.quoted(), String.join("," + System.lineSeparator() + "  ", columns), keys);
    }

    private void requireAsCreated(TableDefinition found) throws MySqlException {
        boolean hasColumns =
                columnNames().stream().allMatch(column -> found.column(column).isPresent());
        if (!hasColumns || found.primaryKey().isEmpty() || !Mismatches.hasTransactions(found)) {
            throw new MySqlException(
                    ErrorClass.FATAL,
                    String.format(
                            "The table %s is not what the sink needs. Name another one in '%s', or make it like this:%n%s",
                            name, option, ddl()));
        }
    }
}
