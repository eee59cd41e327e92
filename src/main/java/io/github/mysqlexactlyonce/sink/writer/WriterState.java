package io.github.mysqlexactlyonce.sink.writer;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.journal.Part;
import io.github.mysqlexactlyonce.journal.StoredFormat;
import io.github.mysqlexactlyonce.target.ColumnHistory;
import io.github.mysqlexactlyonce.version1.Version1Journal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * What a writer keeps in a checkpoint. Flink tells only a writer with some state that its job was restored, so there is
 * an entry for every writer that a rescaled job may have. Where it has nothing to say, it is an empty marker.
 */
@Internal
public final class WriterState {
    static final WriterState MARKER = new WriterState(ColumnHistory.EMPTY, 0, List.of());

    private static final int MOST_WRITERS = 1024;
    private static final StoredFormat<WriterState> FORMAT =
            new StoredFormat<>("A writer's state", WriterState.class, Version1Journal::writerState);

    public static final SimpleVersionedSerializer<WriterState> SERIALIZER = new SimpleVersionedSerializer<>() {
        @Override
        public int getVersion() {
            return FORMAT.getVersion();
        }

        @Override
        public byte[] serialize(WriterState state) throws IOException {
            return state.columns.isEmpty() && state.waiting.isEmpty() ? new byte[0] : FORMAT.serialize(state);
        }

        @Override
        public WriterState deserialize(int version, byte[] bytes) throws IOException {
            return bytes.length == 0 ? MARKER : FORMAT.deserialize(version, bytes);
        }
    };

    final ColumnHistory columns;
    final int writers;
    final List<Part> waiting;

    /** Only a writer without a ledger keeps the column history, and the changes that it could not apply yet. */
    public WriterState(ColumnHistory columns, int writers, List<Part> waiting) {
        this.columns = columns;
        this.writers = writers;
        this.waiting = waiting;
    }

    /** This state, and then as many entries without its changes as the writer's share of the most writers. */
    List<WriterState> spreadFor(TaskInfo task) {
        int inAll = Math.min(MOST_WRITERS, task.getMaxNumberOfParallelSubtasks());
        List<WriterState> entries = new ArrayList<>(List.of(this));
        entries.addAll(Collections.nCopies(
                (inAll - 1) / task.getNumberOfParallelSubtasks(), new WriterState(columns, writers, List.of())));
        return entries;
    }

    static List<Part> waitingIn(Collection<WriterState> restored) {
        return restored.stream().flatMap(state -> state.waiting.stream()).collect(toList());
    }
}
