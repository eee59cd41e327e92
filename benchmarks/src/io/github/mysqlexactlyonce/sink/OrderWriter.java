package io.github.mysqlexactlyonce.sink;

import static org.apache.flink.table.api.DataTypes.BIGINT;
import static org.apache.flink.table.api.DataTypes.DECIMAL;
import static org.apache.flink.table.api.DataTypes.FIELD;
import static org.apache.flink.table.api.DataTypes.INT;
import static org.apache.flink.table.api.DataTypes.ROW;
import static org.apache.flink.table.api.DataTypes.STRING;
import static org.apache.flink.table.api.DataTypes.TIMESTAMP;

import io.github.mysqlexactlyonce.journal.Journal;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Sealer;
import io.github.mysqlexactlyonce.journal.Segment;
import io.github.mysqlexactlyonce.sink.writer.Intakes;
import io.github.mysqlexactlyonce.sink.writer.RowIntake;
import io.github.mysqlexactlyonce.target.ColumnHistory;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.encoding.InputFields;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.FileUtils;

/** One writer of six-column rows with random keys, and its journal. MySQL only supplies the table's definition. */
public final class OrderWriter implements AutoCloseable {
    public static final int ROWS = 1_000_000;

    private final TestDatabase database = MySqlServer.shared().newDatabase();
    private final Path journal = Files.createTempDirectory("journal");
    private final GenericRowData[] rows = new GenericRowData[1 << 12];
    private final Intakes intakes;
    private final RowIntake intake;
    private final Sealer sealer = new Sealer(new JournalFolder(journal(), "t", "abc", 0), 0, 1);

    public OrderWriter() throws IOException {
        database.execute(
                "CREATE TABLE t (id BIGINT PRIMARY KEY, user_id INT, status VARCHAR(16), amount DECIMAL(12,2), note VARCHAR(100), updated_at DATETIME(3))");
        RowType type = (RowType) ROW(
                        FIELD("id", BIGINT()),
                        FIELD("user_id", INT()),
                        FIELD("status", STRING()),
                        FIELD("amount", DECIMAL(12, 2)),
                        FIELD("note", STRING()),
                        FIELD("updated_at", TIMESTAMP(3)))
                .getLogicalType();
        InputFields fields = new InputFields(type, List.of(0, 1, 2, 3, 4, 5), InputFields.NO_OPERATION, ZoneOffset.UTC);
        intakes = new Intakes(
                SinkParts.spec(database, "", new Configuration(), fields, List.of("id")),
                SinkParts.context(0, 1),
                full -> full.drainTo(sealer::seal));
        intake = intakes.openOnlyTable(ColumnHistory.EMPTY);
        Random random = new Random(1);
        Arrays.setAll(
                rows,
                i -> GenericRowData.of(
                        0L,
                        random.nextInt(10_000),
                        StringData.fromString(i % 3 == 0 ? "PAID" : "SHIPPED"),
                        DecimalData.fromUnscaledLong(random.nextInt(1_000_000), 12, 2),
                        StringData.fromString("order " + Long.toHexString(random.nextLong())
                                + " left with the neighbour at " + random.nextInt(1 << 30)),
                        TimestampData.fromEpochMillis(1_700_000_000_000L + random.nextInt(1 << 30))));
    }

    /** Checks, encodes, folds, sorts, compresses and stores {@link #ROWS} changes to this many keys. */
    public List<Segment> write(long keys) throws IOException {
        SplittableRandom random = new SplittableRandom(2);
        for (int i = 0; i < ROWS; i++) {
            GenericRowData row = rows[i & (rows.length - 1)];
            row.setField(0, random.nextLong(keys));
            intake.add(row);
            if (intakes.isFull()) {
                intake.drainTo(sealer::seal);
            }
        }
        intake.drainTo(sealer::seal);
        return sealer.handOver();
    }

    public Journal journal() {
        return new Journal(List.of(journal.toUri().toString()));
    }

    public Binding binding() {
        return intake.binding();
    }

    @Override
    public void close() throws IOException {
        database.close();
        FileUtils.deleteDirectory(journal.toFile());
    }
}
