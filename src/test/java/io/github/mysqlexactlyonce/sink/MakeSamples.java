package io.github.mysqlexactlyonce.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.ChangeBuffer;
import io.github.mysqlexactlyonce.journal.BatchMaker;
import io.github.mysqlexactlyonce.journal.Batches;
import io.github.mysqlexactlyonce.journal.Journal;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Part;
import io.github.mysqlexactlyonce.journal.Sealer;
import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.sink.writer.WriterState;
import io.github.mysqlexactlyonce.target.ColumnHistory;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.encoding.RowEncoder;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Test;

/**
 * Writes the samples that {@link StoredFormatsITCase} reads: {@code mvn test -Dtest=MakeSamples}. Once a release has
 * written a format, keep its samples as they are, and give the next format a folder of its own.
 */
class MakeSamples extends SinkCase {
    private static final Path STORED = Samples.stored(Samples.VERSION);
    private static final String JOURNAL = Samples.journal(Samples.VERSION);

    private RowEncoder encoder;

    @Test
    void aBatchThatIsHalfApplied() throws IOException {
        FileUtils.deleteDirectory(new File(JOURNAL));
        Files.createDirectories(STORED);
        db.execute(Samples.CREATE_TABLE);
        SinkSpec spec = Samples.spec(db);
        Binding binding = spec.preflight().ask(session -> {
            Binding found = spec.preflight().bindStrictly(session);
            spec.preflight().prepareOwnTables(session);
            return found;
        });
        encoder = new RowEncoder(spec.input().fields, binding, spec.preflight());
        JournalFolder folder = new JournalFolder(new Journal(List.of(JOURNAL)), "shop.t", "a1", 0);
        BatchMaker batches = new BatchMaker("a1", Batches.start("sample", JOURNAL), folder);
        Sealer inline = new Sealer(folder, 0, 2);
        Sealer inFiles = new Sealer(folder, 1, Integer.MAX_VALUE);

        IntStream.rangeClosed(1, 12)
                .forEach(id -> db.execute("INSERT INTO t VALUES (" + id + ", " + id + ", 'old', 0, x'00')"));
        seal(inline, true, upsert(13, 13));
        Samples.commit(db, batches.state(), "a1", Samples::runInTurn);
        batches.next(1, 1000, List.of(part(inline, 1)), Set.of());
        Samples.commit(db, batches.state(), "a1", Samples::runInTurn);

        // Rows 1 and 2 swap seats, so both are put off.
        seal(inline, true, upsert(1, 2), upsert(2, 1), upsert(3, 3), upsert(4, 4), upsert(5, 5), upsert(6, 6));
        seal(
                inFiles,
                true,
                upsert(7, 7),
                upsert(8, 8),
                upsert(9, 9),
                upsert(10, 10),
                change(Change.Kind.DELETE, 11, 0));
        seal(inFiles, false, upsert(0, 20));

        batches.next(2, 1000, List.of(part(inline, 2), part(inFiles, 2)), Set.of());
        assertThatThrownBy(() -> Samples.commit(db, batches.state(), "a1", (lanes, heapBytes) -> {
                    for (var lane : lanes) {
                        AtomicInteger slices = new AtomicInteger();
                        lane.run(() -> slices.incrementAndGet() > 1);
                    }
                    throw new CancellationException();
                }))
                .isInstanceOf(CancellationException.class);
        assertThat(db.rows("SELECT slot FROM flink_sink_ledger ORDER BY slot"))
                .containsExactly("columns", "head", "lane/0", "lane/1", "put-off/0/0000000000000000000");

        Samples.dump(db, Samples.CREATE_TABLE, STORED.resolve("half-applied.sql"));
        Samples.copy(Path.of(JOURNAL), STORED.resolve("journal"));

        Files.write(STORED.resolve("sequencer-state"), SinkState.FORMAT.serialize(batches.state()));
        Files.write(
                STORED.resolve("writer-state"),
                WriterState.SERIALIZER.serialize(new WriterState(ColumnHistory.startingWith(binding), 0, List.of())));
    }

    @Test
    void aSavepoint() throws Exception {
        TestDatabase shop = db.withName("shop");
        shop.execute(Samples.CREATE_NUMBERS);
        try (var flink = Samples.startNumbersJob(shop, Samples.VERSION, FlinkJob.UNSET)) {
            FlinkJob.await(() -> shop.number("SELECT COUNT(*) FROM t") > 0);
            Samples.copy(Path.of(URI.create(flink.stopWithSavepoint())), STORED.resolve("savepoint"));
        }
        Samples.dump(shop, Samples.CREATE_NUMBERS, STORED.resolve("at-savepoint.sql"));
    }

    private Part part(Sealer sealer, int lanes) {
        return new Part(Batches.TABLE, encoder.binding().layout(), "", lanes, sealer.handOver());
    }

    private void seal(Sealer sealer, boolean sorted, Change... changes) throws IOException {
        ChangeBuffer buffer = new ChangeBuffer(() -> 1024);
        List.of(changes).forEach(buffer::add);
        sealer.seal(buffer, sorted, encoder.binding().fingerprint());
    }

    private Change upsert(int id, int seat) throws IOException {
        return change(Change.Kind.UPSERT, id, seat);
    }

    private Change change(Change.Kind kind, int id, int seat) throws IOException {
        var row = GenericRowData.of(
                id, seat, StringData.fromString("it's né"), DecimalData.fromUnscaledLong(id, 6, 2), new byte[] {-1});
        return encoder.encode(row, kind).copy();
    }
}
