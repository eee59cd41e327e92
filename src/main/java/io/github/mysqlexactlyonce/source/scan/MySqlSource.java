package io.github.mysqlexactlyonce.source.scan;

import io.github.mysqlexactlyonce.mysql.SubmissionCheck;
import io.github.mysqlexactlyonce.mysql.schema.TableDataset;
import io.github.mysqlexactlyonce.source.TableClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.DynamicParallelismInference;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;
import org.apache.flink.streaming.api.lineage.SourceLineageVertex;
import org.apache.flink.table.data.RowData;

/** A bounded, parallel scan of one table. */
@Internal
public final class MySqlSource
        implements Source<RowData, ScanSplit, ScanBacklog>, DynamicParallelismInference, LineageVertexProvider {
    private static final long serialVersionUID = 1L;

    private static final long ROWS_PER_INFERRED_READER = 250_000;

    /** Each reader is a busy connection, and nobody asked for more. */
    private static final int MOST_INFERRED_READERS = 8;

    private final Scan scan;

    @SuppressWarnings("UnusedVariable") // It acts when the source is serialized.
    private final SubmissionCheck check;

    public MySqlSource(Scan scan, SubmissionCheck check) {
        this.check = check;
        this.scan = scan;
    }

    @Override
    public Boundedness getBoundedness() {
        return Boundedness.BOUNDED;
    }

    @Override
    public SourceReader<RowData, ScanSplit> createReader(SourceReaderContext context) {
        return new ScanReader(scan, new TableClient(scan.read()), context);
    }

    @Override
    public SplitEnumerator<ScanSplit, ScanBacklog> createEnumerator(SplitEnumeratorContext<ScanSplit> context) {
        return restoreEnumerator(context, new ScanBacklog(List.of(), ScanSplit.WHOLE_TABLE));
    }

    @Override
    public SplitEnumerator<ScanSplit, ScanBacklog> restoreEnumerator(
            SplitEnumeratorContext<ScanSplit> context, ScanBacklog backlog) {
        return new ScanEnumerator(scan, context, backlog);
    }

    @Override
    public SimpleVersionedSerializer<ScanSplit> getSplitSerializer() {
        return ScanFormats.SPLIT;
    }

    @Override
    public SimpleVersionedSerializer<ScanBacklog> getEnumeratorCheckpointSerializer() {
        return ScanFormats.BACKLOG;
    }

    /** Asked in batch mode when no parallelism is set. */
    @Override
    public int inferParallelism(Context context) {
        int most = context.getParallelismInferenceUpperBound();
        if (scan.isLimited()) {
            return 1;
        }
        if (scan.partitioning().isPresent()) {
            return Math.min(most, scan.partitioning().get().count(MOST_INFERRED_READERS));
        }
        try (TableClient client = new TableClient(scan.read())) {
            long rows = client.call(
                    (session, table) -> table.definition().uniqueKeys().isEmpty()
                            ? 0
                            : Splitter.estimateRows(session, table, table.filter()));
            return (int) Math.min(Math.min(most, MOST_INFERRED_READERS), rows / ROWS_PER_INFERRED_READER + 1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public LineageVertex getLineageVertex() {
        return new SourceLineageVertex() {
            @Override
            public Boundedness boundedness() {
                return getBoundedness();
            }

            @Override
            public List<LineageDataset> datasets() {
                return List.of(
                        new TableDataset(scan.read().connection(), scan.read().table()));
            }
        };
    }
}
