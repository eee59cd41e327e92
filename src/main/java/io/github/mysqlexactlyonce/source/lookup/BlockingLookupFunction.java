package io.github.mysqlexactlyonce.source.lookup;

import io.github.mysqlexactlyonce.source.TableClient;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;
import org.jspecify.annotations.Nullable;

/** One query for each key, on the task's own thread. */
@Internal
public final class BlockingLookupFunction extends LookupFunction {
    private static final long serialVersionUID = 1L;

    private final Lookup lookup;
    private transient @Nullable TableClient client;

    public BlockingLookupFunction(Lookup lookup) {
        this.lookup = lookup;
    }

    @Override
    public void open(FunctionContext context) {
        client = lookup.connect();
    }

    @Override
    public Collection<RowData> lookup(RowData flinkKey) throws IOException {
        Optional<GenericRowData> key = lookup.key(flinkKey);
        if (key.isEmpty()) {
            return List.of();
        }
        return lookup.find(Objects.requireNonNull(client), List.of(key.get())).getOrDefault(key.get(), List.of());
    }

    @Override
    public void close() {
        if (client != null) {
            client.close();
        }
    }
}
