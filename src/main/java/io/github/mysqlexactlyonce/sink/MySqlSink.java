package io.github.mysqlexactlyonce.sink;

import io.github.mysqlexactlyonce.mysql.schema.TableDataset;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.sink.writer.Router;
import io.github.mysqlexactlyonce.sink.writer.RowRouter;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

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
    final Router.Factory<T> routing;

    MySqlSink(SinkSpec spec, Router.Factory<T> routing) {
        this.spec = spec;
        this.routing = routing;
    }

    public static <T> MySqlSinkBuilder<T> builder() {
        return new MySqlSinkBuilder<>();
    }

    @Internal
    public static <T> MySqlSink<T> of(
            SinkSpec spec, SerializableFunction<T, RowData> mapper, RowRouter.@Nullable TableSelector<T> selector) {
        Router.Factory<T> routing = RowRouter.factory(mapper, selector);
        // Both guarantees have the same operators, so that a job can switch. Matched by position, they may not change.
        return spec.isExactlyOnce() || spec.hasOperatorIdsByTable()
                ? new SequencedSink<>(spec, routing)
                : new WritingSink<>(spec, routing);
    }

    @Override
    public LineageVertex getLineageVertex() {
        return () -> List.of(
                new TableDataset(spec.target().connection(), spec.target().table()));
    }
}
