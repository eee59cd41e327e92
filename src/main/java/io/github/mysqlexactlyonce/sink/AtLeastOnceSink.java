package io.github.mysqlexactlyonce.sink;

import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.sink.writer.DirectWriter;
import io.github.mysqlexactlyonce.sink.writer.HistoryState;
import io.github.mysqlexactlyonce.target.ColumnHistory;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.SerializableFunction;

/** Writers that apply their own rows, with no journal, ledger or committer. */
final class AtLeastOnceSink<T> extends MySqlSink<T> implements SupportsWriterState<T, ColumnHistory> {
    private static final long serialVersionUID = 1L;

    AtLeastOnceSink(SinkSpec spec, SerializableFunction<T, RowData> mapper) {
        super(spec, mapper);
    }

    @Override
    public SinkWriter<T> createWriter(WriterInitContext context) throws IOException {
        return restoreWriter(context, List.of());
    }

    @Override
    public StatefulSinkWriter<T, ColumnHistory> restoreWriter(
            WriterInitContext context, Collection<ColumnHistory> state) throws IOException {
        return new DirectWriter<>(spec, mapper, context, state.stream().findFirst());
    }

    @Override
    public SimpleVersionedSerializer<ColumnHistory> getWriterStateSerializer() {
        return HistoryState.serializer();
    }
}
