package io.github.mysqlexactlyonce.source.scan;

import io.github.mysqlexactlyonce.source.TableClient;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import org.apache.flink.connector.base.source.reader.RecordsBySplits;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.jspecify.annotations.Nullable;

/** Reads a subtask's splits one after another, on Flink's fetcher thread. */
final class ScanFetcher implements SplitReader<ScannedRow, ScanSplit> {
    private final Scan scan;
    private final TableClient client;
    private final Queue<ScanSplit> splits = new ArrayDeque<>();
    private @Nullable ScanCursor cursor;

    ScanFetcher(Scan scan, TableClient client) {
        this.scan = scan;
        this.client = client;
    }

    @Override
    public RecordsWithSplitIds<ScannedRow> fetch() throws IOException {
        ScanSplit split = splits.element();
        if (cursor == null) {
            cursor = new ScanCursor(scan, client, split);
        }
        Map<String, Collection<ScannedRow>> rows;
        try {
            rows = Map.of(split.splitId(), cursor.next());
        } catch (IOException | RuntimeException failure) {
            if (client.isClosed()) {
                return new RecordsBySplits<>(Map.of(), Set.of());
            }
            throw failure;
        }
        if (!cursor.isExhausted()) {
            return new RecordsBySplits<>(rows, Set.of());
        }
        cursor = null;
        splits.remove();
        return new RecordsBySplits<>(rows, Set.of(split.splitId()));
    }

    @Override
    public void handleSplitsChanges(SplitsChange<ScanSplit> change) {
        splits.addAll(change.splits());
    }

    /** New splits can wait for the running fetch, and {@link ScanReader#close()} ends it by closing the client. */
    @Override
    public void wakeUp() {}

    @Override
    public void close() {
        if (cursor != null) {
            cursor.close();
        }
    }
}
