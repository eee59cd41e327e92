package io.github.mysqlexactlyonce.faults;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.core.io.InputStatus;

/** Emits the positions of a job's {@link Feed} as it grows, and never ends. Its parallelism must be 1. */
final class FeedSource extends NumberSequenceSource {
    private static final long serialVersionUID = 1L;
    private static final long END = Long.MAX_VALUE - 1;

    private final int jobNumber;

    FeedSource(int jobNumber) {
        super(0, END);
        this.jobNumber = jobNumber;
    }

    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<Long, NumberSequenceSplit> createReader(SourceReaderContext context) {
        SinkJob job = SinkJob.numbered(jobNumber);
        return new SourceReader<>() {
            private long next = -1;

            @Override
            public void start() {
                if (next < 0) {
                    context.sendSplitRequest();
                }
            }

            @Override
            public void addSplits(List<NumberSequenceSplit> splits) {
                next = Math.max(splits.get(0).from(), job.firstPosition());
                job.hasRead(next);
            }

            @Override
            public InputStatus pollNext(ReaderOutput<Long> output) {
                job.crashIfAsked();
                if (next < 0 || next >= job.feed().size()) {
                    return InputStatus.NOTHING_AVAILABLE;
                }
                output.collect(next++);
                job.hasRead(next);
                return InputStatus.MORE_AVAILABLE;
            }

            @Override
            public CompletableFuture<Void> isAvailable() {
                return new CompletableFuture<Void>().completeOnTimeout(null, 20, MILLISECONDS);
            }

            @Override
            public List<NumberSequenceSplit> snapshotState(long checkpointId) {
                return next < 0 ? List.of() : List.of(new NumberSequenceSplit("1", next, END));
            }

            @Override
            public void notifyNoMoreSplits() {}

            @Override
            public void close() {}
        };
    }
}
