package io.github.mysqlexactlyonce.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.ChangeBuffer;
import io.github.mysqlexactlyonce.journal.BatchMaker;
import io.github.mysqlexactlyonce.journal.Batches;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Part;
import io.github.mysqlexactlyonce.journal.Sealer;
import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.journal.Step;
import io.github.mysqlexactlyonce.ledger.Head;
import io.github.mysqlexactlyonce.ledger.Owner;
import io.github.mysqlexactlyonce.ledger.RefusalException;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class NextStepFinderTest {
    private static final CommitSettings SETTINGS = new CommitSettings(true, true, Simulation.RETENTION);

    /** A savepoint of an attempt that failed, restored after the retention time. */
    @Test
    void refusesToGoBackToABatchWhoseRowsAreSwept() throws IOException {
        MemoryFileSystem.reset(() -> {});
        var abandoned = new JournalFolder(SimulatedAttempt.JOURNAL, "t", "a", 0);
        SinkState savepoint = firstBatchIn(abandoned);
        SinkState later = firstBatchIn(new JournalFolder(SimulatedAttempt.JOURNAL, "t", "b", 0));
        Head head = new Head(new Owner("b", 0, 0, 0, "", ""));
        Step step = next(later, head);
        head.begin(step);
        head.finish(step, 0, 0, Simulation.RETENTION);
        assertThat(next(savepoint, head).batches()).hasSize(1);

        abandoned.deleteAll();

        assertThatThrownBy(() -> next(savepoint, head))
                .isInstanceOf(RefusalException.class)
                .hasMessageContaining("since left behind");
    }

    private static Step next(SinkState state, Head head) throws IOException {
        return new NextStepFinder(new Goal(state), SETTINGS, false).next(head).orElseThrow();
    }

    private static SinkState firstBatchIn(JournalFolder folder) throws IOException {
        ChangeBuffer rows = new ChangeBuffer(() -> 256);
        rows.add(SimulatedAttempt.change(1, 0));
        Sealer sealer = new Sealer(folder, 0, SimulatedAttempt.CROWD);
        sealer.seal(rows, true, Change.UNCHECKED);
        BatchMaker batches = new BatchMaker(folder.run(), Batches.start("sink", MemoryFileSystem.ROOT), folder);
        batches.next(1, 0, List.of(new Part(Batches.TABLE, Batches.LAYOUT, "", 1, sealer.handOver())), Set.of());
        return batches.state();
    }
}
