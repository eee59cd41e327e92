package io.github.mysqlexactlyonce.target;

import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.target.bookkeeping.DeadLetterTable;
import io.github.mysqlexactlyonce.target.bookkeeping.LedgerTable;
import io.github.mysqlexactlyonce.target.encoding.ColumnMapping;
import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The table that a sink writes, and the tables that it keeps beside it. */
public final class Target implements Serializable {
    private static final long serialVersionUID = 1L;

    private final ConnectionOptions connection;
    private final TableName table;
    private final @Nullable TableName ledger;
    private final @Nullable TableName deadLetters;
    private final ColumnMapping mapping;
    private final SchemaChange schemaChange;
    private final ForeignKeys foreignKeys;

    /** Only a sink that writes exactly once has a ledger. */
    public Target(
            ConnectionOptions connection,
            TableName table,
            @Nullable TableName ledger,
            @Nullable TableName deadLetters,
            ColumnMapping mapping,
            SchemaChange schemaChange,
            ForeignKeys foreignKeys) {
        this.connection = connection;
        this.table = table;
        this.ledger = ledger;
        this.deadLetters = deadLetters;
        this.mapping = mapping;
        this.schemaChange = schemaChange;
        this.foreignKeys = foreignKeys;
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

    public SchemaChange schemaChange() {
        return schemaChange;
    }
}
