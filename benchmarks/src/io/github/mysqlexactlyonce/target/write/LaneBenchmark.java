package io.github.mysqlexactlyonce.target.write;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.ChangeCompactor;
import io.github.mysqlexactlyonce.change.KeyChangesReader;
import io.github.mysqlexactlyonce.journal.BatchId;
import io.github.mysqlexactlyonce.journal.Batches;
import io.github.mysqlexactlyonce.journal.Stage;
import io.github.mysqlexactlyonce.journal.Step;
import io.github.mysqlexactlyonce.protocol.Throughput;
import io.github.mysqlexactlyonce.sink.OrderWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** The rows a second that one lane reads from a dozen or so segments, merges and renders as statements, with no MySQL to wait for. */
@State(Scope.Benchmark)
@Fork(value = 1, jvmArgsAppend = "-Xmx512m")
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@OperationsPerInvocation(OrderWriter.ROWS)
public class LaneBenchmark {
    private OrderWriter writer;
    private Stage stage;

    @Setup
    public void open() throws IOException {
        writer = new OrderWriter();
        stage = new Step(writer.journal(), BatchId.ROOT, List.of(Batches.of(writer.write(Long.MAX_VALUE), 1)))
                .stages()
                .get(0);
    }

    @Benchmark
    public void row(Blackhole statements) throws IOException {
        ChangeCompactor compactor = writer.binding().compactor();
        RowStatement upsert = new Statements(writer.binding()).upsert();
        try (KeyChangesReader reader = stage.open(0, true)) {
            while (reader.hasNext()) {
                List<Change> rows = new ArrayList<>();
                reader.nextSlice(Throughput.MOST_KEYS, Long.MAX_VALUE)
                        .forEach(chain -> rows.addAll(compactor.fold(chain.changes())));
                upsert.run(rows, 64 << 20, statements::consume);
            }
        }
    }

    @TearDown
    public void close() throws IOException {
        writer.close();
    }
}
