package io.github.mysqlexactlyonce.sink.committer;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Progress;
import io.github.mysqlexactlyonce.mysql.error.Retry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.function.SupplierWithException;

/** Tells a dead job from a live one by its progress files. It compares no clocks: it only watches for a change. */
@Internal
public final class Heartbeats {
    /** Longer than the pause between two heartbeats of an idle job, and many times that of a busy one, so that a long garbage collection is no death. */
    private static final Duration SILENCE = Duration.ofSeconds(15);

    private Heartbeats() {}

    /** Returns false as soon as the job has no rows left, since the question then no longer matters. */
    public static boolean isDead(List<JournalFolder> folders, SupplierWithException<Boolean, IOException> hasRowsLeft)
            throws IOException {
        List<Optional<Long>> first = read(folders);
        if (first.stream().allMatch(Optional.of(Progress.CLOSED.heartbeat())::equals)) {
            return true;
        }
        for (long start = System.nanoTime(); System.nanoTime() - start < SILENCE.toNanos(); ) {
            Retry.pause(ProgressPublisher.MILLIS_BETWEEN_CALLS);
            if (!read(folders).equals(first)) {
                // It may just have closed.
                return read(folders).stream().allMatch(Optional.of(Progress.CLOSED.heartbeat())::equals);
            }
            if (!hasRowsLeft.get()) {
                return false;
            }
        }
        return true;
    }

    private static List<Optional<Long>> read(List<JournalFolder> folders) {
        return folders.stream()
                .map(folder -> folder.progress().map(Progress::heartbeat))
                .collect(toList());
    }
}
