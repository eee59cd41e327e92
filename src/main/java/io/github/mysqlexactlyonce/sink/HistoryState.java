package io.github.mysqlexactlyonce.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.mysqlexactlyonce.apply.ColumnHistory;
import io.github.mysqlexactlyonce.journal.Binary;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** The stored form of a {@link StatefulSinkWriter}'s state, which is the same for both guarantees. */
final class HistoryState {
    private HistoryState() {}

    static SimpleVersionedSerializer<ColumnHistory> serializer() {
        return Binary.serializer(
                "A writer's state",
                (history, out) -> Binary.writeBytes(history.format().getBytes(UTF_8), out),
                in -> ColumnHistory.parse(new String(Binary.readBytes(in), UTF_8)));
    }
}
