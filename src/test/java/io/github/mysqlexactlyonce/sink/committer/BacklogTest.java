package io.github.mysqlexactlyonce.sink.committer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.mysqlexactlyonce.journal.BatchId;
import io.github.mysqlexactlyonce.journal.Manifest;
import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.protocol.PendingBatch;
import io.github.mysqlexactlyonce.protocol.Throughput;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each test begins in a rest that would last a day. */
class BacklogTest {
    private final Backlog backlog = new Backlog(new Throughput());
    private final FutureTask<Boolean> rest = new FutureTask<>(() -> {
        backlog.rest(TimeUnit.DAYS.toNanos(1));
        return true;
    });
    private SinkState state = SinkState.ofNewSink("sink");

    @BeforeEach
    void beginRest() {
        new Thread(rest).start();
        await().until(backlog::isResting);
    }

    @AfterEach
    void endRest() {
        backlog.close();
    }

    @Test
    void batchesGatherUntilAStop() throws Exception {
        completeBatch(Set.of(), false);
        completeBatch(Set.of(), false);
        await().during(Duration.ofMillis(200)).until(backlog::isResting);

        backlog.close();

        assertRestEndsWith(2);
    }

    @Test
    void theEndOfTheInputEndsIt() throws Exception {
        completeBatch(Set.of(), true);

        assertRestEndsWith(1);
    }

    @Test
    void aBatchThatCannotBeMergedEndsIt() throws Exception {
        completeBatch(Set.of(Manifest.Flag.ATOMIC), false);

        assertRestEndsWith(1);
    }

    private void completeBatch(Set<Manifest.Flag> flags, boolean isLast) {
        var id = new BatchId(state.batch().sequence() + 1, "branch", "");
        backlog.add(new PendingBatch(new Manifest(id, state.batch(), id.sequence(), 0, flags, List.of())));
        state = state.at(id);
        backlog.complete(id.sequence(), state, isLast);
    }

    private void assertRestEndsWith(int batches) throws Exception {
        assertThat(rest.get(1, TimeUnit.MINUTES)).isTrue();
        assertThat(backlog.due().batches).hasSize(batches);
    }
}
