package io.github.mysqlexactlyonce.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.sink.SinkOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import org.apache.flink.types.Row;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JournalFaultITCase extends FaultCase {
    private static final int WIDE_ROWS = 1_000;

    private Path journal;

    @BeforeEach
    void createTable() {
        db.execute(KEYLESS);
        journal = job.folder().resolve("journal");
        job.with(SinkOptions.JOURNAL_DIR, journal.toUri().toString());
    }

    @Test
    void aDamagedOrMissingSegmentStopsTheJobUntilItIsPutBack() throws Exception {
        db.execute("ALTER TABLE t ADD CONSTRAINT never CHECK (id < 0)");
        job.start();
        sendWideRows();
        String checkpoint = job.checkpoint();
        assertThat(job.failure()).contains("never");
        db.execute("ALTER TABLE t DROP CHECK never");
        Path segment = job.files(".segment").get(0);
        byte[] intact = Files.readAllBytes(segment);
        byte[] damaged = intact.clone();
        damaged[damaged.length / 2] ^= 1;

        Files.write(segment, damaged);
        assertThat(job.restore(checkpoint).failure()).contains(segment.getFileName() + " is damaged");
        Files.delete(segment);
        assertThat(job.restore(checkpoint).failure()).contains(segment.getFileName() + " is missing");
        Files.write(segment, intact);
        job.restore(checkpoint).commit();
        assertWideRowsOnce();
    }

    @Test
    void whatIsAppliedIsNotNeededForARestore() throws Exception {
        job.start();
        sendWideRows();
        String checkpoint = job.checkpoint();
        job.await(() -> job.metric("rowsWritten") == WIDE_ROWS);
        job.cancel();
        FileUtils.deleteDirectory(journal.toFile());

        job.restore(checkpoint).commit();
        assertWideRowsOnce();
    }

    /** A file in the folder's place fails every write, as a full disk does. */
    @Test
    void aJournalThatTakesNoMoreFailsTheCheckpointAndLosesNothing() throws Exception {
        String checkpoint = job.start().commit();
        Files.move(journal, job.folder().resolve("aside"));
        Files.createFile(journal);
        sendWideRows();

        assertThatThrownBy(job::checkpoint).isInstanceOf(ExecutionException.class);
        assertThat(job.failure()).contains("Cannot write the journal file", "Nothing is lost", "sink.journal.dir");
        Files.delete(journal);
        job.restore(checkpoint).commit();
        assertWideRowsOnce();
    }

    @Test
    void appliedRowsLeaveTheJournalAfterTheRetentionEvenIfTheirJobHasStopped() throws Exception {
        job.with(SinkOptions.JOURNAL_RETENTION, Duration.ofSeconds(1)).start();
        sendWideRows();
        job.awaitAllRead();
        job.stop();
        try (SinkJob later = new SinkJob(db)) {
            later.with(SinkOptions.JOURNAL_DIR, journal.toUri().toString())
                    .with(SinkOptions.JOURNAL_RETENTION, Duration.ofSeconds(1))
                    .checkpointingByItself()
                    .start()
                    .await(() -> job.files(".segment").isEmpty()
                            && job.files(".manifest").isEmpty());
        }
        assertWideRowsOnce();
    }

    @Test
    void aDamagedManifestThatIsAppliedDoesNotStopTheSweep() throws Exception {
        job.start().writeNumbered(10);
        job.writeNumbered(10);
        Files.write(job.files(".manifest").get(0), new byte[] {1, 2, 3});

        job.with(SinkOptions.JOURNAL_RETENTION, Duration.ofMillis(200))
                .restore(job.stop())
                .writeNumbered(10);

        job.await(() -> !job.commit().isEmpty() && job.files(".manifest").isEmpty());
        assertThat(log.has("MySQL lacks")).isFalse();
    }

    private void sendWideRows() {
        job.feed().add(WIDE_ROWS, id -> Row.of(id, "x".repeat(1_000)));
    }

    private void assertWideRowsOnce() {
        assertThat(db.rows("SELECT COUNT(*), COUNT(DISTINCT id), MIN(LENGTH(v)) FROM t"))
                .containsExactly(WIDE_ROWS + "|" + WIDE_ROWS + "|1000");
    }
}
