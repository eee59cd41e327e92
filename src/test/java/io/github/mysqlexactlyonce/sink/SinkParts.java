package io.github.mysqlexactlyonce.sink;

import io.github.mysqlexactlyonce.journal.BatchMaker;
import io.github.mysqlexactlyonce.journal.Batches;
import io.github.mysqlexactlyonce.journal.Journal;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Manifest;
import io.github.mysqlexactlyonce.journal.Part;
import io.github.mysqlexactlyonce.journal.Sealer;
import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.ledger.Owner;
import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.protocol.CommitProtocol;
import io.github.mysqlexactlyonce.protocol.CommitResources;
import io.github.mysqlexactlyonce.protocol.CommitSettings;
import io.github.mysqlexactlyonce.protocol.Destination;
import io.github.mysqlexactlyonce.protocol.Goal;
import io.github.mysqlexactlyonce.protocol.LaneRunner;
import io.github.mysqlexactlyonce.protocol.Throughput;
import io.github.mysqlexactlyonce.sink.config.SinkInput;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.sink.writer.Intakes;
import io.github.mysqlexactlyonce.sink.writer.RowIntake;
import io.github.mysqlexactlyonce.target.ApplyMetrics;
import io.github.mysqlexactlyonce.target.ColumnHistory;
import io.github.mysqlexactlyonce.target.MySqlDestination;
import io.github.mysqlexactlyonce.target.encoding.InputFields;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.api.common.TaskInfoImpl;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.table.data.RowData;

/** The sink's parts on a real MySQL, with a test in Flink's place to say when they seal, commit and crash. */
final class SinkParts implements AutoCloseable {
    private static final String RUN = "abc";

    private final Random random;
    private final boolean disturbed;
    private final List<Intakes> owners = new ArrayList<>();
    private final List<RowIntake> intakes = new ArrayList<>();
    private final List<Sealer> sealers = new ArrayList<>();
    private final BatchMaker batches;
    private final MySqlDestination destination;
    private int attempt;

    private SinkParts(SinkSpec spec, Path journal, Random random, boolean disturbed) throws IOException {

        this.random = random;
        this.disturbed = disturbed;
        int writers = disturbed ? 1 + random.nextInt(3) : 1;
        String sinkId = UUID.randomUUID().toString().replace("-", "");
        JournalFolder folder =
                new JournalFolder(new Journal(List.of(journal.toUri().toString())), sinkId, RUN, 0);
        for (int writer = 0; writer < writers; writer++) {
            owners.add(new Intakes(spec, context(writer, writers), intake -> {}));
            intakes.add(owners.get(writer).openOnlyTable(ColumnHistory.EMPTY));
            sealers.add(new Sealer(folder, writer, writers));
        }
        batches = new BatchMaker(RUN, Batches.start(sinkId, journal.toUri().toString()), folder);
        destination =
                MySqlDestination.withLedger(spec.target(), sinkId, 1, new ApplyMetrics(new UnregisteredMetricsGroup()));
    }

    /** With a random number of writers, random seals and transactions, and crashes. */
    static SinkParts disturbed(SinkSpec spec, Path journal, Random random) throws IOException {
        return new SinkParts(spec, journal, random, true);
    }

    static SinkParts undisturbed(SinkSpec spec, Path journal) throws IOException {
        return new SinkParts(spec, journal, new Random(0), false);
    }

    /** For the table {@code t}. */
    static SinkSpec spec(
            TestDatabase database, String urlSuffix, Configuration options, InputFields fields, List<String> key) {
        return new SinkSpec(
                new ConnectionOptions(
                        database.url() + urlSuffix,
                        database.username(),
                        database.password(),
                        Map.of(),
                        Duration.ofSeconds(20)),
                new TableName(database.name(), "t"),
                options,
                new SinkInput(fields, fields.type().getFieldNames(), key, !key.isEmpty(), false));
    }

    void write(int partition, RowData row) throws IOException {
        int writer = partition % intakes.size();
        intakes.get(writer).add(row);
        if (disturbed && random.nextInt(12) == 0) {
            intakes.get(writer).drainTo(sealers.get(writer)::seal);
        }
    }

    /** Commits what was written, in transactions of a random size, crashing before and after some of their commits. */
    void checkpoint() throws IOException {
        List<Part> parts = new ArrayList<>();
        for (int writer = 0; writer < intakes.size(); writer++) {

            intakes.get(writer).drainTo(sealers.get(writer)::seal);
            Part part = intakes.get(writer).partOf(sealers.get(writer).handOver());
            parts.add(random.nextInt(3) == 0 ? part.inOneLane() : part);
        }
        Set<Manifest.Flag> flags = random.nextInt(5) == 0 ? Set.of(Manifest.Flag.ATOMIC) : Set.of();
        parts.removeIf(part -> part.segments().isEmpty());
        CommitSettings settings = new CommitSettings(false, true, Duration.ofHours(1));
        SinkState before = batches.state();
        batches.next(1, 0, parts, flags);
        while (true) {
            attempt++;
            var throughput = new Throughput(!disturbed || random.nextBoolean() ? 1000 : 2 + random.nextInt(6), () -> 0);
            try {
                var protocol = new CommitProtocol(
                        this::transactOrCrash,
                        new Owner(RUN, 0, attempt, attempt, "", ""),
                        settings,
                        new CommitResources(this::runInAnyOrder, throughput, () -> 0, null));
                protocol.claim(before);
                protocol.commit(new Goal(batches.state()), batch -> {});
                return;
            } catch (Crash restart) {
                // The next attempt finds out from the ledger how far this one came.
            }
        }
    }

    private <T> T transactOrCrash(Destination.Work<T> work) throws IOException {
        T result = destination.transact(transaction -> maybeCrash(work.run(transaction)));
        return maybeCrash(result);
    }

    private <T> T maybeCrash(T otherwise) {
        if (disturbed && random.nextInt(12) == 0) {
            throw new Crash();
        }
        return otherwise;
    }

    private void runInAnyOrder(List<LaneRunner.Task> tasks, long heapBytesEach) throws IOException {
        List<LaneRunner.Task> shuffled = new ArrayList<>(tasks);
        Collections.shuffle(shuffled, random);
        for (LaneRunner.Task task : shuffled) {
            task.run(() -> false);
        }
    }

    /** A proxy, since the interface differs between Flink's versions and a writer needs little of it. */
    static WriterInitContext context(int writer, int writers) {
        Map<String, Object> answers = Map.of(
                "metricGroup", UnregisteredMetricsGroup.createSinkWriterMetricGroup(),
                "getTaskInfo", new TaskInfoImpl("writer", writers, writer, writers, 0),
                "getRestoredCheckpointId", OptionalLong.empty());
        return (WriterInitContext) Proxy.newProxyInstance(
                SinkParts.class.getClassLoader(),
                new Class<?>[] {WriterInitContext.class},
                (proxy, method, arguments) -> answers.get(method.getName()));
    }

    @Override
    public void close() {
        owners.forEach(Intakes::close);
        destination.close();
    }

    private static final class Crash extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }
}
