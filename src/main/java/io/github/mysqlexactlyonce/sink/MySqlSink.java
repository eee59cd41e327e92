package io.github.mysqlexactlyonce.sink;

import io.github.mysqlexactlyonce.mysql.schema.TableDataset;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.SerializableFunction;

/**
 * Writes a stream to a MySQL table, exactly once unless told otherwise.
 *
 * <pre>{@code
 * orders.sinkTo(MySqlSink.<Order>builder()
 *         .setUrl("jdbc:mysql://db:3306/shop")
 *         .setTable("orders")
 *         .setUsername("flink")
 *         .setPassword(password)
 *         .setColumns(FIELD("id", BIGINT()), FIELD("amount", DECIMAL(10, 2)))
 *         .setPrimaryKey("id")
 *         .setMapper(order -> Row.of(order.id, order.amount))
 *         .build());
 * }</pre>
 *
 * @param <T> the stream's records
 */
@PublicEvolving
public abstract class MySqlSink<T> implements Sink<T>, LineageVertexProvider {
    private static final long serialVersionUID = 1L;

    final SinkSpec spec;
    final SerializableFunction<T, RowData> mapper;

    MySqlSink(SinkSpec spec, SerializableFunction<T, RowData> mapper) {
        this.spec = spec;
        this.mapper = mapper;
    }

    public static <T> MySqlSinkBuilder<T> builder() {
        return new MySqlSinkBuilder<>();
    }

    @Internal
    public static <T> MySqlSink<T> of(SinkSpec spec, SerializableFunction<T, RowData> mapper) {
        // Both guarantees have the same operators, so that a job can switch. Matched by position, they may not change.
        return spec.isExactlyOnce() || spec.hasOperatorIdsByTable()
                ? new SequencedSink<>(spec, mapper)
                : new WritingSink<>(spec, mapper);
    }

    @Override
    public LineageVertex getLineageVertex() {
        return () -> List.of(
                new TableDataset(spec.target().connection(), spec.target().table()));
    }
}
