package io.github.mysqlexactlyonce.source.scan;

import io.github.mysqlexactlyonce.source.TableClient;
import java.util.Map;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.SingleThreadMultiplexSourceReaderBase;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Emits rows, remembers the last one for checkpoints, and asks for a split whenever it has none. */
final class ScanReader
        extends SingleThreadMultiplexSourceReaderBase<ScannedRow, RowData, ScanSplit, ScanReader.Progress> {
    static final class Progress {
        private final ScanSplit split;
        private @Nullable ScannedRow last;

        Progress(ScanSplit split) {
            this.split = split;
        }
    }

    private final TableClient client;

    ScanReader(Scan scan, TableClient client, SourceReaderContext context) {
        super(
                () -> new ScanFetcher(scan, client),
                (scanned, output, progress) -> {
                    output.collect(scanned.row());
                    progress.last = scanned;
                },
                context.getConfiguration(),
                context);
        this.client = client;
    }

    @Override
    public void start() {
        requestSplitIfIdle();
    }

    @Override
    protected void onSplitFinished(Map<String, Progress> finished) {
        requestSplitIfIdle();
    }

    private void requestSplitIfIdle() {
        if (getNumberOfCurrentlyAssignedSplits() == 0) {
            context.sendSplitRequest();
        }
    }

    @Override
    protected Progress initializedState(ScanSplit split) {
        return new Progress(split);
    }

    @Override
    protected ScanSplit toSplitType(String splitId, Progress progress) {
        return progress.last == null ? progress.split : progress.last.restOf(progress.split);
    }

    @Override
    public void close() throws Exception {
        client.close();
        super.close();
    }
}
