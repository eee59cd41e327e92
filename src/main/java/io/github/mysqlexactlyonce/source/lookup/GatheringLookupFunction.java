package io.github.mysqlexactlyonce.source.lookup;

import static java.util.stream.Collectors.toSet;

import io.github.mysqlexactlyonce.source.TableClient;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.AsyncLookupFunction;
import org.apache.flink.table.functions.FunctionContext;
import org.jspecify.annotations.Nullable;

/** The keys that arrive while one query runs make up the next, so a lone key never waits for others. */
public final class GatheringLookupFunction extends AsyncLookupFunction {
    private static final long serialVersionUID = 1L;

    /** Stays within the memory that MySQL gives its range optimizer, past which it would scan the table. */
    private static final int MOST_KEYS = 1000;

    private static final long CLOSE_MILLIS = 5000;

    private final Lookup lookup;
    private transient @Nullable Worker worker;

    public GatheringLookupFunction(Lookup lookup) {
        this.lookup = lookup;
    }

    @Override
    public void open(FunctionContext context) {
        worker = new Worker(lookup);
        worker.thread.start();
    }

    @Override
    public CompletableFuture<Collection<RowData>> asyncLookup(RowData flinkKey) {
        Optional<GenericRowData> key = lookup.key(flinkKey);
        if (key.isEmpty()) {
            return CompletableFuture.completedFuture(List.of());
        }
        Request request = new Request(key.get());
        Objects.requireNonNull(worker).waiting.add(request);
        return request.rows;
    }

    @Override
    public void close() throws InterruptedException {
        if (worker != null) {
            worker.client.close();
            worker.thread.interrupt();
            worker.thread.join(CLOSE_MILLIS);
        }
    }

    private static final class Request {
        final GenericRowData key;
        final CompletableFuture<Collection<RowData>> rows = new CompletableFuture<>();

        Request(GenericRowData key) {
            this.key = key;
        }
    }

    private static final class Worker {
        final BlockingQueue<Request> waiting = new LinkedBlockingQueue<>();
        final Thread thread = new Thread(this::run, "mysql-exactly-once-lookup");
        final Lookup lookup;
        final TableClient client;

        Worker(Lookup lookup) {
            this.lookup = lookup;
            this.client = lookup.connect();
            thread.setDaemon(true);
        }

        private void run() {
            try {
                while (!client.isClosed()) {
                    List<Request> batch = new ArrayList<>();
                    batch.add(waiting.take());
                    waiting.drainTo(batch, MOST_KEYS - 1);
                    answer(batch);
                }
            } catch (InterruptedException closed) {
                Thread.currentThread().interrupt();
            }
        }

        private void answer(List<Request> batch) {
            try {
                Map<GenericRowData, List<RowData>> found = lookup.find(
                        client, batch.stream().map(request -> request.key).collect(toSet()));
                // Flink may filter the collection in place, so each request gets its own.
                batch.forEach(
                        request -> request.rows.complete(new ArrayList<>(found.getOrDefault(request.key, List.of()))));
            } catch (Throwable failure) {
                batch.forEach(request -> request.rows.completeExceptionally(failure));
            }
        }
    }
}
