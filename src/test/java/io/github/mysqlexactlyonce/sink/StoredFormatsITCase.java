package io.github.mysqlexactlyonce.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;

import io.github.mysqlexactlyonce.journal.BatchId;
import io.github.mysqlexactlyonce.journal.Journal;
import io.github.mysqlexactlyonce.journal.Json;
import io.github.mysqlexactlyonce.journal.Manifest;
import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.sink.writer.Committable;
import io.github.mysqlexactlyonce.sink.writer.WriterState;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import org.apache.flink.FlinkVersion;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** If one of these fails, a change has made running jobs' state unreadable. {@link MakeSamples} wrote the samples. */
class StoredFormatsITCase extends SinkCase {
    @BeforeEach
    void putTheJournalsBack() throws IOException {
        for (int version = 1; version <= Samples.VERSION; version++) {
            Samples.copy(Samples.stored(version).resolve("journal"), Path.of(Samples.journal(version)));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sequencer-state", "writer-state"})
    void todaysStateIsWrittenAsItsSampleWas(String name) throws IOException {
        byte[] sample = sample(Samples.VERSION, name);

        assertThat(rewritten(serializer(name), sample)).isEqualTo(sample);
    }

    @Test
    void aWritersColumnHistoryIsReadWhole() throws IOException {
        assertThat(rewritten(WriterState.SERIALIZER, sample(1, "writer-state")))
                .isEqualTo(sample(Samples.VERSION, "writer-state"));
    }

    @Test
    void theJournalsManifestIsTheCommittables() throws IOException {
        BatchId batch = state(1, "sequencer-state").batch();
        Manifest manifest = Journal.NONE.load(batch).orElseThrow();

        assertThat(manifest.volume().changes()).isEqualTo(12);
        assertThat(Json.write(manifest))
                .isEqualTo(Json.write(state(1, "committable").manifest(batch).orElseThrow()));
    }

    /** The sequencer's state carries no manifest, so that one is read from the journal. */
    @ParameterizedTest
    @CsvSource({"1,committable", "1,sequencer-state", "2,sequencer-state"})
    void aHalfAppliedBatchIsFinishedWithoutRepeatingARow(int version, String name) throws IOException {
        Samples.load(db, version, "half-applied.sql");
        db.execute("UPDATE t SET note = 'before' WHERE note <> 'old'");

        commit(version, name);

        assertThat(db.rows("SELECT IF(id < 100, id, 'assigned'), seat, note, amount, HEX(data) FROM t ORDER BY id"))
                .containsExactly(
                        "1|2|it's né|0.01|FF",
                        "2|1|it's né|0.02|FF",
                        "3|3|before|0.03|FF",
                        "4|4|it's né|0.04|FF",
                        "5|5|it's né|0.05|FF",
                        "6|6|it's né|0.06|FF",
                        "7|7|before|0.07|FF",
                        "8|8|before|0.08|FF",
                        "9|9|before|0.09|FF",
                        "10|10|it's né|0.10|FF",
                        "12|12|old|0.00|00",
                        "13|13|before|0.13|FF",
                        "assigned|20|it's né|0.00|FF");
        assertThat(db.rows("SELECT slot FROM flink_sink_ledger ORDER BY slot")).containsExactly("columns", "head");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void theLedgersColumnHistoryTellsADroppedColumnFromAnUnknownOne(int version) throws IOException {
        Samples.load(db, version, "half-applied.sql");
        db.execute("ALTER TABLE t DROP data");

        commit(version, "sequencer-state");

        assertThat(db.rows("SELECT * FROM t WHERE id = 10")).containsExactly("10|10|it's né|0.10");
    }

    @ParameterizedTest
    @ValueSource(strings = {"committable", "sequencer-state", "writer-state"})
    void stateOfAnUnknownVersionIsRefused(String name) throws IOException {
        byte[] bytes = sample(1, name);
        ByteBuffer.wrap(bytes).putInt(4, 9);
        assertThatThrownBy(() -> serializer(name).deserialize(9, bytes)).hasMessageContaining("is damaged");

        CRC32C checksum = new CRC32C();
        checksum.update(bytes, 4, bytes.length - 4);
        ByteBuffer.wrap(bytes).putInt(0, (int) checksum.getValue());
        assertThatThrownBy(() -> serializer(name).deserialize(9, bytes))
                .hasMessageContainingAll("has format version 9", "Use the release that wrote it");
    }

    @Test
    void aLedgerOfAnUnknownVersionIsRefused() throws IOException {
        Samples.load(db, 1, "half-applied.sql");
        db.execute("UPDATE flink_sink_ledger SET format_version = 9 WHERE slot = 'head'");

        assertThatThrownBy(() -> commit(1, "committable"))
                .hasMessageContainingAll("has format version 9", "Use the release that wrote it");
    }

    /** This fails at any change to the sink's operator ids or, for version 1, to its topology. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aSavepointIsRestored(int version) throws Exception {
        assumeThat(FlinkVersion.current().toString()).isGreaterThanOrEqualTo("2.2");
        Samples.load(db, version, "at-savepoint.sql");
        long before = db.number("SELECT COUNT(*) FROM t");

        String savepoint = Samples.stored(version).resolve("savepoint").toUri().toString();
        try (var flink = Samples.startNumbersJob(db, version, savepoint)) {
            FlinkJob.await(() -> db.number("SELECT COUNT(*) FROM t") > before);
        }

        assertThat(db.number("SELECT COUNT(*) - COUNT(DISTINCT n) FROM t")).isZero();
        assertThat(db.number("SELECT COUNT(DISTINCT sink_id) FROM flink_sink_ledger"))
                .isOne();
    }

    private void commit(int version, String name) throws IOException {
        Samples.commit(db, state(version, name), "b2", Samples::runInTurn);
    }

    private static SinkState state(int version, String name) throws IOException {
        byte[] bytes = sample(version, name);
        return name.equals("committable")
                ? Committable.FORMAT.deserialize(version, bytes).version1().orElseThrow()
                : SinkState.FORMAT.deserialize(version, bytes);
    }

    private static SimpleVersionedSerializer<?> serializer(String name) {
        return name.equals("writer-state")
                ? WriterState.SERIALIZER
                : name.equals("committable") ? Committable.FORMAT : SinkState.FORMAT;
    }

    private static <T> byte[] rewritten(SimpleVersionedSerializer<T> serializer, byte[] bytes) throws IOException {
        return serializer.serialize(serializer.deserialize(1, bytes));
    }

    private static byte[] sample(int version, String name) throws IOException {
        return Files.readAllBytes(Samples.stored(version).resolve(name));
    }
}
