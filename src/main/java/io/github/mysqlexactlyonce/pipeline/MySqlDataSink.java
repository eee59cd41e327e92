package io.github.mysqlexactlyonce.pipeline;

import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import java.util.UUID;
import org.apache.flink.cdc.common.event.DataChangeEvent;
import org.apache.flink.cdc.common.function.HashFunctionProvider;
import org.apache.flink.cdc.common.sink.*;
import org.apache.flink.cdc.common.sink.DataSink;
import org.apache.flink.cdc.common.sink.MetadataApplier;

/** What Flink CDC asks of a sink. */
final class MySqlDataSink implements DataSink {
    /**
     * The writer that gets all rows. Hashing would lose the order between tables that cascades need, and between the two
     * keys of a changed row. A binary log has one reader anyway, and several connections still apply the rows.
     */
    static final int WRITER = 0;

    private final UUID pipeline = UUID.randomUUID();
    private final SinkSpec spec;

    MySqlDataSink(SinkSpec spec) {
        this.spec = spec;
    }

    @Override
    public EventSinkProvider getEventSinkProvider() {
        return FlinkSinkProvider.of(new PipelineSink(spec, pipeline));
    }

    @Override
    public MetadataApplier getMetadataApplier() {
        return new DeferringMetadataApplier(pipeline);
    }

    @Override
    public HashFunctionProvider<DataChangeEvent> getDataChangeEventHashFunctionProvider() {
        return (table, schema) -> event -> WRITER;
    }
}
