package io.github.mysqlexactlyonce.sink;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** A writer's time for one row, from Flink's row to a file on disk. */
@State(Scope.Benchmark)
@Fork(value = 1, jvmArgsAppend = "-Xmx2g")
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(OrderWriter.ROWS)
public class WriterBenchmark {
    @Param({"50000", "4000000000"})
    public long keys;

    private OrderWriter writer;

    @Setup
    public void open() throws IOException {
        writer = new OrderWriter();
    }

    @Benchmark
    public void row() throws IOException {
        writer.journal().delete(writer.write(keys));
    }

    @TearDown
    public void close() throws IOException {
        writer.close();
    }
}
