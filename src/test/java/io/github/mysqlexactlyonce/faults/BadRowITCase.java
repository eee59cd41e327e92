package io.github.mysqlexactlyonce.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.sink.SinkOptions;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BadRowITCase extends FaultCase {
    @BeforeEach
    void createTable() {
        db.execute("CREATE TABLE t (id INT, v VARCHAR(5), CONSTRAINT polite CHECK (v <> 'rude'))");
    }

    @Test
    void aValueThatDoesNotFitFailsTheJobBeforeItsCheckpoint() throws Exception {
        job.start().send(Row.of(1, "a"), Row.of(2, "too long"));

        assertThat(job.failure()).contains("too long", db.name() + ".t", "Nothing is lost", "sink.dead-letter-table");
        assertThat(db.rows("SELECT * FROM t")).isEmpty();
    }

    @Test
    void eachBadRowIsSetAsideOnceThroughALostReplyAndARestart() throws Exception {
        job.url(proxyUrl()).with(SinkOptions.DEAD_LETTER_TABLE, "dead").restarting();
        job.start().commit();
        var sent = new AtomicBoolean();
        proxy.loseRepliesTo(request -> {
            sent.compareAndSet(false, request.contains("`dead`"));
            return sent.get() && request.contains("COMMIT") && proxy.lostReplies() == 0;
        });
        job.send(Row.of(1, "a"), Row.of(2, "too long"), Row.of(3, "rude"), Row.of(4, "d"));
        job.checkpoint();
        job.await(() -> proxy.lostReplies() > 0);
        job.crash();
        job.write(Row.of(5, "e"));

        assertThat(db.rows("SELECT * FROM t ORDER BY id")).containsExactly("1|a", "4|d", "5|e");
        assertThat(db.rows("SELECT target_table, change_json->>'$.op', change_json->>'$.row.v', failed_at <= NOW(3),"
                        + " error LIKE '%polite%' FROM dead ORDER BY change_json->'$.row.id'"))
                .containsExactly(db.name() + ".t|INSERT|too long|1|0", db.name() + ".t|INSERT|rude|1|1");
    }

    @Test
    void aDeadLetterTableGetsAJobPastABadRowInItsCheckpoint() throws Exception {
        String checkpoint = failAfterCheckpoint();
        assertThat(job.restore(checkpoint).failure()).contains("polite");

        job.with(SinkOptions.DEAD_LETTER_TABLE, "dead").restore(checkpoint).commit();
        assertThat(db.rows("SELECT * FROM t ORDER BY id")).containsExactly("1|a", "3|c");
        assertThat(db.rows("SELECT change_json->>'$.row.v' FROM dead")).containsExactly("rude");
    }

    @Test
    void soDoesAChangeToTheTable() throws Exception {
        String checkpoint = failAfterCheckpoint();
        db.execute("ALTER TABLE t DROP CHECK polite");

        job.restore(checkpoint).commit();
        assertThat(db.rows("SELECT * FROM t ORDER BY id")).containsExactly("1|a", "2|rude", "3|c");
    }

    private String failAfterCheckpoint() throws Exception {
        job.start().send(Row.of(1, "a"), Row.of(2, "rude"), Row.of(3, "c"));
        String checkpoint = job.checkpoint();
        assertThat(job.failure()).contains("polite", "Nothing is lost", "sink.dead-letter-table", "restore");
        return checkpoint;
    }
}
