package io.github.mysqlexactlyonce.sink.writer;

import io.github.mysqlexactlyonce.journal.StoredFormat;
import io.github.mysqlexactlyonce.target.ColumnHistory;
import io.github.mysqlexactlyonce.version1.Version1Journal;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** The stored form of a {@link StatefulSinkWriter}'s state, which is the same for both guarantees. */
public final class HistoryState {
    private static final int MOST_COPIES = 1024;

    private HistoryState() {}

    /** How many each writer keeps, so that after rescaling every writer gets one and knows that it was restored. */
    static int copies(TaskInfo task) {
        int inAll = Math.min(MOST_COPIES, task.getMaxNumberOfParallelSubtasks());
        return (inAll - 1) / task.getNumberOfParallelSubtasks() + 1;
    }

    public static SimpleVersionedSerializer<ColumnHistory> serializer() {
        return new StoredFormat<>("A writer's state", ColumnHistory.class, Version1Journal::writerState);
    }
}
