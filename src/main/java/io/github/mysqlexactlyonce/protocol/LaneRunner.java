package io.github.mysqlexactlyonce.protocol;

import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.flink.annotation.Internal;

/** Runs a stage's lanes. */
@Internal
public interface LaneRunner {
    /** One lane's work. Before each slice it asks {@code stop}, which may have it wait for its turn. */
    interface Task {
        void run(BooleanSupplier stop) throws IOException;
    }

    /** A part of a step that has its own slot in the ledger, and so can run beside the others. */
    interface Share {
        long heapBytes();

        void run(Destination destination, String sinkId, BooleanSupplier stop) throws IOException;
    }

    /** Returns, or throws a task's failure, only once none of them is running. */
    void runAll(List<Task> tasks, long heapBytesEach) throws IOException;
}
