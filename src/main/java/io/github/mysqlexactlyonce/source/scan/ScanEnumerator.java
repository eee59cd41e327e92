package io.github.mysqlexactlyonce.source.scan;

import io.github.mysqlexactlyonce.source.TableClient;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/** Hands out splits as readers ask for them, while the rest of the table is cut in the background. */
final class ScanEnumerator implements SplitEnumerator<ScanSplit, ScanBacklog> {
    private final Scan scan;
    private final SplitEnumeratorContext<ScanSplit> context;
    private final TableClient client;
    private final Deque<ScanSplit> ready;
    private final Set<Integer> waitingReaders = new LinkedHashSet<>();
    private @Nullable ScanSplit uncut;

    ScanEnumerator(Scan scan, SplitEnumeratorContext<ScanSplit> context, ScanBacklog backlog) {
        this.scan = scan;
        this.context = context;
        this.client = new TableClient(scan.read());
        this.ready = new ArrayDeque<>(backlog.ready);
        this.uncut = backlog.uncut;
    }

    @Override
    public void start() {
        cutFurther();
    }

    private void cutFurther() {
        ScanSplit rest = uncut;
        if (rest == null) {
            client.close();
            return;
        }
        Splitter splitter = new Splitter(scan, context.currentParallelism());
        context.callAsync(() -> client.call((session, table) -> splitter.cut(session, table, rest)), this::onCut);
    }

    private void onCut(ScanBacklog cut, @Nullable Throwable failure) {
        if (client.isClosed()) {
            return;
        }
        if (failure != null) {
            throw new FlinkRuntimeException(
                    "Cannot split the scan of " + scan.read().table() + ".", failure);
        }
        ready.addAll(cut.ready);
        uncut = cut.uncut;
        serveReaders();
        cutFurther();
    }

    @Override
    public void handleSplitRequest(int reader, @Nullable String host) {
        waitingReaders.add(reader);
        serveReaders();
    }

    @Override
    public void addSplitsBack(List<ScanSplit> splits, int reader) {
        waitingReaders.remove(reader);
        splits.forEach(ready::addFirst);
        serveReaders();
    }

    @Override
    public void addReader(int reader) {}

    private void serveReaders() {
        for (Iterator<Integer> readers = waitingReaders.iterator();
                readers.hasNext() && (uncut == null || !ready.isEmpty()); ) {
            int reader = readers.next();
            readers.remove();
            if (!context.registeredReaders().containsKey(reader)) {
                continue;
            }
            if (ready.isEmpty()) {
                context.signalNoMoreSplits(reader);
            } else {
                context.assignSplit(ready.removeFirst(), reader);
            }
        }
    }

    @Override
    public ScanBacklog snapshotState(long checkpointId) {
        return new ScanBacklog(new ArrayList<>(ready), uncut);
    }

    @Override
    public void close() {
        client.close();
    }
}
