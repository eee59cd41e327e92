package io.github.mysqlexactlyonce.target;

import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.target.bookkeeping.DeadLetterTable;
import io.github.mysqlexactlyonce.target.bookkeeping.LedgerTable;
import io.github.mysqlexactlyonce.target.bookkeeping.RetryTable;
import io.github.mysqlexactlyonce.target.encoding.ColumnMapping;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** The table that a sink writes, and the tables that it keeps beside it. */
@Internal
public final class Target implements Serializable {
    private static final long serialVersionUID = 1L;

    private final ConnectionOptions connection;
    private final TableName table;
    private final @Nullable TableName ledger;
    private final @Nullable TableName deadLetters;
    private final ColumnMapping mapping;
    private final SchemaChange schemaChange;
    private final ForeignKeys foreignKeys;
    private final boolean hasManyTables;
    private final List<TableName> previousNames;

    /** Only a sink that writes exactly once has a ledger. Of a sink with many tables, {@code table} is only the name. */
    public Target(
            ConnectionOptions connection,
            TableName table,
            @Nullable TableName ledger,
            @Nullable TableName deadLetters,
            ColumnMapping mapping,
            SchemaChange schemaChange,
            ForeignKeys foreignKeys,
            boolean hasManyTables,
            List<TableName> previousNames) {
        this.connection = connection.forTable(table.toString());
        this.table = table;
        this.ledger = ledger;
        this.deadLetters = deadLetters;
        this.mapping = mapping;
        this.schemaChange = schemaChange;
        this.foreignKeys = foreignKeys;
        this.hasManyTables = hasManyTables;
        this.previousNames = previousNames;
    }

    public Target forTable(TableName other) {
        return new Target(
                connection, other, ledger, deadLetters, mapping, schemaChange, foreignKeys, hasManyTables, List.of());
    }

    /** The table for rows that were stored under this name. Format version 1 stored none. */
    TableName tableFor(TableName stored) {
        return stored.table().isEmpty() || previousNames.contains(stored) ? table : stored;
    }

    boolean hasManyTables() {
        return hasManyTables;
    }

    /** Whatever the letter case, which some servers ignore. */
    public boolean isOwnTable(TableName other) {
        return Stream.of(ledger, deadLetters, deadLetters == null ? null : RetryTable.beside(deadLetters))
                .anyMatch(own -> own != null && own.quoted().equalsIgnoreCase(other.quoted()));
    }

    public ConnectionOptions connection() {
        return connection;
    }

    public TableName table() {
        return table;
    }

    Optional<LedgerTable> ledger() {
        return Optional.ofNullable(ledger).map(name -> new LedgerTable(name, table));
    }

    Optional<DeadLetterTable> deadLetters() {
        return Optional.ofNullable(deadLetters).map(name -> new DeadLetterTable(name, table));
    }

    /** Call it before all rows of the table go. */
    void supersedeLetters(Session session) throws MySqlException {
        if (deadLetters != null) {
            new RetryTable(deadLetters, table).supersedeAll(session);
        }
    }

    /** If so, no change may be folded into another: either might turn out to be the bad one. */
    public boolean hasDeadLetters() {
        return deadLetters != null;
    }

    public ColumnMapping mapping() {
        return mapping;
    }

    public ForeignKeys foreignKeys() {
        return foreignKeys;
    }

    SchemaChange schemaChange() {
        return schemaChange;
    }
}
