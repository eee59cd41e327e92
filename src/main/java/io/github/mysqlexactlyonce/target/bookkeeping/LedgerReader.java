package io.github.mysqlexactlyonce.target.bookkeeping;

import io.github.mysqlexactlyonce.ledger.Head;
import io.github.mysqlexactlyonce.ledger.Ledger;
import io.github.mysqlexactlyonce.mysql.Access;
import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.ConnectionPool;
import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.error.Retry;
import io.github.mysqlexactlyonce.mysql.schema.DefinitionReader;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/** Reads what the ledger says of other sinks, or of this one before it may write. It locks and changes nothing. */
@Internal
public final class LedgerReader implements AutoCloseable {
    private final TableName table;
    private final LedgerTable ledger;
    private final ConnectionPool pool;
    private final Retry retry;

    public LedgerReader(ConnectionOptions connection, TableName ledgerName, TableName table) {
        this.table = table;
        this.ledger = new LedgerTable(ledgerName, table);
        this.pool = new ConnectionPool(connection, Access.WRITE, 1);
        this.retry = new Retry(connection.retryTimeout());
    }

    public Optional<Head> head(String sinkId) throws IOException {
        return ask(session -> Ledger.peekHead(ledger.slots(session, sinkId)), Optional.empty());
    }

    /** The ids of the table's sinks whose owner's run starts like this. */
    public List<String> sinksOwnedBy(String runPrefix) throws IOException {
        return ask(session -> ledger.sinksWith(session, Head.SLOT, "\"run\":\"" + runPrefix), List.of());
    }

    /** Empty while the table does not exist. */
    public Optional<TableDefinition> definition(TableName name) throws IOException {
        return ask(session -> DefinitionReader.read(session, name), Optional.empty());
    }

    private <T> T ask(ConnectionPool.Work<T> question, T withoutTable) throws IOException {
        return retry.call("read the ledger of " + table, () -> {
            try {
                return pool.withSession(question);
            } catch (MySqlException e) {
                if (e.errorClass() != ErrorClass.SCHEMA_CHANGED) {
                    throw e;
                }
                return withoutTable;
            }
        });
    }

    @Override
    public void close() {
        retry.stop();
        pool.close();
    }
}
