package io.github.mysqlexactlyonce.source.scan;

import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.source.BoundTable;
import io.github.mysqlexactlyonce.source.TableClient;
import io.github.mysqlexactlyonce.source.decode.Selection;
import io.github.mysqlexactlyonce.source.filter.Conditions;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;

/** Streams one split in key order. After a lost connection it goes on behind the last row that it handed out. */
@Internal
public final class ScanCursor implements AutoCloseable {
    private static final int BATCH_BYTES = 1 << 20;
    private static final int MOST_DOUBLINGS = 8;

    private final Scan scan;
    private final TableClient client;
    private ScanSplit split;
    private @Nullable ScannedRow last;
    private @Nullable Session session;
    private @Nullable Query query;
    private int failuresInARow;
    private boolean exhausted;

    public ScanCursor(Scan scan, TableClient client, ScanSplit split) {
        if (split.isUnresumable()) {
            throw new SuppressRestartsException(cannotResume(scan, "The job was restored", null));
        }
        this.scan = scan;
        this.client = client;
        this.split = split;
    }

    static Optional<KeyOrder> requireSameKey(BoundTable table, Optional<KeyOrder> order, ScanSplit split) {
        String now = order.map(KeyOrder::signature).orElse("");
        if (!split.key().isEmpty() && !split.key().equals(now)) {
            throw new SuppressRestartsException(new IOException(String.format(
                    "The key of %s changed from (%s) to (%s) during the scan, so it is not known which rows have been"
                            + " read. Start the job again without its state.",
                    table.definition().name(), split.key(), now)));
        }
        return order;
    }

    private static IOException cannotResume(Scan scan, String event, @Nullable Throwable cause) {
        return new IOException(
                String.format(
                        "%s in the middle of the scan of %s. It has no primary key, nor a unique key without NULLs, so"
                                + " it is not known which rows have been read. Start the job again without its state."
                                + " To make the scan resumable, add a key, or run in batch mode.",
                        event, scan.read().table()),
                cause);
    }

    public boolean isExhausted() {
        return exhausted;
    }

    /** The next rows. There may be none when the split ends. */
    public List<ScannedRow> next() throws IOException {
        return client.retrying(() -> {
            try {
                List<ScannedRow> rows = read();
                last = rows.isEmpty() ? last : rows.get(rows.size() - 1);
                failuresInARow = 0;
                return rows;
            } catch (MySqlException failure) {
                close();
                failuresInARow++;
                split = last == null ? split : last.restOf(split);
                if (split.isUnresumable() && failure.isTransient()) {
                    throw cannotResume(scan, "The query was cut off", failure);
                }
                throw failure;
            }
        });
    }

    private List<ScannedRow> read() throws IOException {
        if (session == null) {
            session = client.borrow();
        }
        Session reading = session;
        List<ScannedRow> rows = new ArrayList<>();
        try {
            if (query == null) {
                query = open(reading);
            }
            Query open = query;
            for (long bytes = 0; rows.size() < scan.fetchSize() && bytes < BATCH_BYTES; ) {
                if (!open.result.next()) {
                    open.result.getStatement().close();
                    exhausted = true;
                    close();
                    break;
                }
                byte[][] cells = open.selection.cells(open.result);
                rows.add(new ScannedRow(open.selection.decode(cells), cells, open.order));
                bytes += weight(cells);
            }
        } catch (SQLException e) {
            throw reading.failed(e);
        }
        return rows;
    }

    private static long weight(byte[][] cells) {
        long bytes = 16L * (cells.length + 1);
        for (byte[] cell : cells) {
            bytes += cell == null ? 0 : cell.length;
        }
        return bytes;
    }

    private Query open(Session session) throws IOException, SQLException {
        BoundTable table = client.table(session);
        Selection selection = table.selection();
        Optional<KeyOrder> order = requireSameKey(table, KeyOrder.of(table.definition(), selection), split);
        String unread = UtcConditions.translate(Conditions.all(split.after(), split.range()), table.definition());
        String sql = table.select(selection.expressions(), Conditions.all(unread, table.filter()))
                + order.map(KeyOrder::orderBy).orElse("")
                + scan.limitClause();
        return new Query(stream(session, sql, order.isPresent()), selection, order.orElse(null));
    }

    /** Silence may be a dead network or a long search. Waiting twice as long each time gets past both. */
    private ResultSet stream(Session session, String sql, boolean resumable) throws SQLException {
        Connection connection = session.connection();
        long timeout = (long) connection.getNetworkTimeout() << Math.min(failuresInARow, MOST_DOUBLINGS);
        connection.setNetworkTimeout(Runnable::run, resumable ? (int) Math.min(timeout, Integer.MAX_VALUE) : 0);
        Statement statement = connection.createStatement();
        statement.setEscapeProcessing(false);
        statement.setFetchSize(Integer.MIN_VALUE); // The driver's sign for streaming.
        return statement.executeQuery(sql);
    }

    @Override
    public void close() {
        if (session != null) {
            if (!exhausted) {
                // Closing the result would read it to its end.
                session.abort();
            }
            session.close();
            session = null;
            query = null;
        }
    }

    private static final class Query {
        final ResultSet result;
        final Selection selection;
        final @Nullable KeyOrder order;

        Query(ResultSet result, Selection selection, @Nullable KeyOrder order) {

            this.result = result;
            this.selection = selection;
            this.order = order;
        }
    }
}
