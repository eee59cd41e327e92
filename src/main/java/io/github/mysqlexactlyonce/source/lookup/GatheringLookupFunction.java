package io.github.mysqlexactlyonce.source.lookup;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.github.mysqlexactlyonce.source.TableClient;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.AsyncLookupFunction;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/** The keys that arrive while one query runs make up the next, so a lone key never waits for others. */
@Internal
public final class GatheringLookupFunction extends AsyncLookupFunction {
    private static final long serialVersionUID = 1L;

    /** Stays within the memory that MySQL gives its range optimizer, past which it would scan the table. */
    private static final int MOST_KEYS = 1000;

    private final Lookup lookup;
    private final BlockingQueue<Request> waiting = new LinkedBlockingQueue<>();
    private transient @Nullable TableClient client;
    private transient @Nullable ExecutorService worker;

    public GatheringLookupFunction(Lookup lookup) {
        this.lookup = lookup;
    }

    @Override
    public void open(FunctionContext context) {
        client = lookup.connect();
        worker = Executors.newSingleThreadExecutor(new ExecutorThreadFactory("mysql-exactly-once-lookup"));
    }

    @Override
    public CompletableFuture<Collection<RowData>> asyncLookup(RowData flinkKey) {
        Optional<GenericRowData> key = lookup.key(flinkKey);
        if (key.isEmpty()) {
            return CompletableFuture.completedFuture(List.of());
        }
        Request request = new Request(key.get());
        waiting.add(request);
        requireNonNull(worker).execute(this::answerWaiting);
        return request.rows;
    }

    private void answerWaiting() {
        List<Request> batch = new ArrayList<>();
        if (waiting.drainTo(batch, MOST_KEYS) == 0) {
            return;
        }
        try {
            Map<GenericRowData, List<RowData>> found = lookup.find(
                    requireNonNull(client),
                    batch.stream().map(request -> request.key).collect(toSet()));
            // Flink may filter the collection in place, so each request gets its own.
            batch.forEach(
                    request -> request.rows.complete(new ArrayList<>(found.getOrDefault(request.key, List.of()))));
        } catch (Throwable failure) {
            batch.forEach(request -> request.rows.completeExceptionally(failure));
        }
    }

    @Override
    public void close() throws InterruptedException {
        if (client != null && worker != null) {
            client.close();
            worker.shutdownNow();
            worker.awaitTermination(5, TimeUnit.SECONDS);
        }
    }

    private static final class Request {
        final GenericRowData key;
        final CompletableFuture<Collection<RowData>> rows = new CompletableFuture<>();

        Request(GenericRowData key) {
            this.key = key;
        }
    }
}
