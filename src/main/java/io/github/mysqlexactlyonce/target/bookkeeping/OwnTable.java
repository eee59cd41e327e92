package io.github.mysqlexactlyonce.target.bookkeeping;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.ErrorClass;
import io.github.mysqlexactlyonce.mysql.MySqlException;
import io.github.mysqlexactlyonce.mysql.Server;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.DefinitionReader;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.target.encoding.Mismatches;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** A table that the sink keeps for itself, and creates if it is absent. */
@Internal
public abstract class OwnTable {
    final TableName name;
    private final String option;
    private final String rights;
    private final List<String> columns;
    private final String primaryKey;

    /** Each of {@code columns} is a definition that starts with the column's name. */
    OwnTable(TableName name, String option, String rights, List<String> columns, String primaryKey) {
        this.name = name;
        this.option = option;
        this.rights = rights;
        this.columns = columns;
        this.primaryKey = primaryKey;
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
            if (!e.isDenied()) {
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
                "CREATE TABLE IF NOT EXISTS %s (%n  %s,%n  PRIMARY KEY (%s)%n) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin",
                name.quoted(), String.join("," + System.lineSeparator() + "  ", columns), primaryKey);
    }

    private void requireAsCreated(TableDefinition found) throws MySqlException {
        boolean hasColumns = columns.stream()
                .allMatch(column -> found.column(column.split(" ", 2)[0]).isPresent());
        if (!hasColumns || found.primaryKey().isEmpty() || !Mismatches.hasTransactions(found)) {
            throw new MySqlException(
                    ErrorClass.FATAL,
                    String.format(
                            "The table %s is not what the sink needs. Name another one in '%s', or make it like this:%n%s",
                            name, option, ddl()));
        }
    }
}
