package io.github.mysqlexactlyonce.sink.config;

import io.github.mysqlexactlyonce.sink.SinkOptions;
import java.time.Duration;
import java.util.StringJoiner;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.TimeUtils;

/** The line that a sink logs at its start. It answers a new user's first question: when will rows appear? */
@Internal
public final class SinkSummary {
    private SinkSummary() {}

    public static String of(SinkSpec spec, JobSettings job) {
        return String.format(
                "Writing %s at %s %s.",
                spec.target().table(),
                spec.target().connection(),
                spec.isExactlyOnce() ? exactlyOnce(job) : atLeastOnce(spec, job));
    }

    private static String exactlyOnce(JobSettings job) {
        String journal = job.journalRoots().isEmpty()
                ? "with no journal"
                : "through the journal " + job.journalRoots().get(0);
        String when = job.isCheckpointed()
                ? "after each checkpoint, which is every " + TimeUtils.formatWithHighestUnit(job.checkpointInterval())
                : "when the input has ended, since the job takes no checkpoints";
        return "exactly once, " + journal + ". Rows appear " + when;
    }

    private static String atLeastOnce(SinkSpec spec, JobSettings job) {
        Duration interval = spec.get(SinkOptions.BUFFER_FLUSH_INTERVAL);
        int rows = spec.get(SinkOptions.BUFFER_FLUSH_MAX_ROWS);
        StringJoiner when = new StringJoiner(", ");
        if (!interval.isZero()) {
            when.add("every " + TimeUtils.formatWithHighestUnit(interval));
        }
        when.add(rows > 0 ? "when a writer has " + rows + " of them" : "when a writer's buffer is full");
        if (job.isCheckpointed()) {
            when.add("at each checkpoint");
        }
        return "at least once, with no journal. Rows appear " + when + ", and when the input has ended";
    }
}
