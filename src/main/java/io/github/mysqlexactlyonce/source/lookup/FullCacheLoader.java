package io.github.mysqlexactlyonce.source.lookup;

import io.github.mysqlexactlyonce.source.TableClient;
import io.github.mysqlexactlyonce.source.TableRead;
import io.github.mysqlexactlyonce.source.scan.Scan;
import io.github.mysqlexactlyonce.source.scan.ScanCursor;
import io.github.mysqlexactlyonce.source.scan.ScanSplit;
import io.github.mysqlexactlyonce.source.scan.ScannedRow;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.io.GenericInputFormat;
import org.apache.flink.api.common.io.NonParallelInput;
import org.apache.flink.core.io.GenericInputSplit;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** The scan as an InputFormat, the only kind of source from which Flink fills a FULL lookup cache. */
@Internal
public final class FullCacheLoader extends GenericInputFormat<RowData> implements NonParallelInput {
    private static final long serialVersionUID = 1L;

    private final Scan scan;
    private transient @Nullable TableClient client;
    private transient @Nullable ScanCursor cursor;
    private final Queue<ScannedRow> rows = new ArrayDeque<>();

    /** Like any lookup, it sees the whole table, whatever the bounds of {@code scan.partition.*}. */
    public FullCacheLoader(TableRead read) {
        this.scan = new Scan(read, null, 0, Scan.NO_LIMIT);
    }

    @Override
    public void open(GenericInputSplit split) {
        client = new TableClient(scan.read());
        cursor = new ScanCursor(scan, client, ScanSplit.WHOLE_TABLE);
    }

    @Override
    public boolean reachedEnd() throws IOException {
        ScanCursor open = Objects.requireNonNull(cursor);
        while (rows.isEmpty() && !open.isExhausted()) {
            rows.addAll(open.next());
        }
        return rows.isEmpty();
    }

    @Override
    public RowData nextRecord(RowData reuse) {
        return rows.remove().row();
    }

    @Override
    public void close() {
        if (cursor != null) {
            cursor.close();
        }
        if (client != null) {
            client.close();
        }
    }
}
