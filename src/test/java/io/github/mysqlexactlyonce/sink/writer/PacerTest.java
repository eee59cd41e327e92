package io.github.mysqlexactlyonce.sink.writer;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Volume;
import io.github.mysqlexactlyonce.journal.Progress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** A writer that would take rows in no time, on a clock that only its pauses move. */
class PacerTest {
    private static final long ROW = new Volume(1, 100).work();
    private static final Duration INTERVAL = Duration.ofSeconds(2);
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private Progress published = Progress.CLOSED;
    private long nanos;
    private long work;
    private final Pacer pacer = new Pacer(() -> Optional.of(published), () -> nanos, 1, 4, INTERVAL, TIMEOUT);

    @Test
    void withoutALimitItNeverPauses() {
        assertThat(secondsFor(1_000_000)).isZero();
        assertThat(pacer.passBarrier()).isFalse();
    }

    @Test
    void itKeepsToItsShareOfThePace() {
        publish(4000, false, List.of());

        assertThat(secondsFor(5000)).isBetween(4.9, 5.1);
        assertThat(pacer.passBarrier()).isTrue();
    }

    @Test
    void aWriterThatHasMostOfTheRowsGetsMostOfThePace() {
        publish(4000, false, List.of(0.0, 1.0));

        assertThat(secondsFor(8000)).isBetween(1.9, 2.1);
    }

    @Test
    void aBurstInFrontOfABarrierIsLetThroughLongBeforeTheCheckpointExpires() {
        publish(40, false, List.of());

        assertThat(secondsFor(1_000_000)).isBetween(17.0, 17.5);
    }

    @Test
    void itStopsWhileTheBacklogIsFull() {
        publish(0, true, List.of());
        for (int look = 0; look < 1000; look++) {
            long pause = pacer.pauseNanos(100 * ROW);
            assertThat(pause).isPositive();
            nanos += pause;
        }

        publish(0, false, List.of());
        assertThat(pacer.pauseNanos(100 * ROW)).isZero();
    }

    private void publish(int rowsPerSecond, boolean isFull, List<Double> shares) {
        published = new Progress(1, (double) rowsPerSecond * ROW, isFull, shares, Change.UNCHECKED, null);
    }

    private double secondsFor(int rows) {
        long start = nanos;
        for (int row = 0; row < rows; row++) {
            work += ROW;
            nanos += pacer.pauseNanos(work);
        }
        return (nanos - start) / 1e9;
    }
}
