package io.github.mysqlexactlyonce.sink.committer;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.change.Volume;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writers, checkpoints and a table, a quarter of a second at a time. Amounts are in rows of 100 bytes. */
class PaceControllerTest {
    private static final double ROW = new Volume(1, 100).work();
    private static final double TICK = 0.25;
    private static final int TICKS_PER_CHECKPOINT = 8;
    private static final double FLOOD = 500_000;

    private final PaceController controller = new PaceController(Duration.ofSeconds(2));
    private int ticks;
    private double open;
    private double backlog;
    private double applied;
    private long slices;
    private double pace;

    @ParameterizedTest
    @ValueSource(ints = {900, 20_000, 200_000})
    void underAFloodMySqlStaysBusyAndAFewIntervalsBehind(int tableRate) {
        run(10 * FLOOD / tableRate + 30, FLOOD, tableRate);

        double before = applied;
        for (int second = 0; second < 60; second++) {
            run(1, FLOOD, tableRate);
            assertThat(backlog / tableRate).isLessThan(6);
        }
        assertThat(applied - before).isGreaterThan(0.97 * 60 * tableRate);
    }

    @Test
    void whileMySqlIsIdleNothingIsSlowedWhateverWasMeasured() {
        run(20, 2000, 900);
        run(200, 0, 900);

        assertThat(pace).isZero();
    }

    @Test
    void aSmallCommitThatWaitedForALockGivesNoRate() {
        run(2, 10, 0);
        run(2, 0, 0);
        run(4, 0, 100_000);

        run(2.5, 200_000, 100_000);

        assertThat(pace).isGreaterThan(10_000);
    }

    @Test
    void inAnOutageWritersGoOnAtTheRateThatMySqlHad() {
        run(120, FLOOD, 20_000);

        run(30, FLOOD, 0);

        assertThat(pace).isBetween(15_000.0, 21_000.0);
    }

    private void run(double seconds, double inputRate, double tableRate) {
        for (double left = seconds; left > 0; left -= TICK) {
            open += TICK * (pace == 0 ? inputRate : Math.min(inputRate, pace));
            double done = Math.min(backlog, TICK * tableRate);
            backlog -= done;
            applied += done;
            slices += done > 0 ? 1 : 0;
            if (++ticks % TICKS_PER_CHECKPOINT == 0) {
                backlog += open;
                open = 0;
            }
            pace = controller.pace(ticks * TICK, (long) (backlog * ROW), (long) (applied * ROW), slices) / ROW;
        }
    }
}
