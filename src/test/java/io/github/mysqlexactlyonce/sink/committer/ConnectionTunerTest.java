package io.github.mysqlexactlyonce.sink.committer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionTunerTest {
    private static final int STRETCHES = 400;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4, 8})
    void spendsNearlyAllItsTimeAtTheNumberThatHelps(int cores) {
        List<Integer> used = run(new ConnectionTuner(4, 8), connections -> Math.min(connections, cores));

        assertThat(Collections.frequency(used, cores)).isGreaterThan(STRETCHES * 9 / 10);
    }

    @Test
    void followsAServerThatChanges() {
        var tuner = new ConnectionTuner(4, 8);
        run(tuner, connections -> 1);

        assertThat(Collections.frequency(run(tuner, connections -> connections), 8))
                .isGreaterThan(STRETCHES / 2);
    }

    @Test
    void neverGoesAboveTheMost() {
        assertThat(run(new ConnectionTuner(3, 3), connections -> connections)).containsOnly(1, 3);
    }

    @Test
    void halvesInDistressAndComesBackAfterIt() {
        var tuner = new ConnectionTuner(8, 8);
        List<Integer> inDistress = new ArrayList<>();
        for (int failure = 0; failure < 4; failure++) {
            tuner.backOff();
            inDistress.add(tuner.connections());
        }

        assertThat(inDistress).containsExactly(4, 2, 1, 1);
        assertThat(run(tuner, connections -> connections)).startsWith(1, 1, 2, 4, 8);
    }

    /** Returns the connections of each stretch. The rates are a little noisy. */
    private static List<Integer> run(ConnectionTuner tuner, IntToDoubleFunction rate) {
        var random = new Random(1);
        List<Integer> used = new ArrayList<>();
        for (int stretch = 0; stretch < STRETCHES; stretch++) {
            used.add(tuner.connections());
            tuner.measured(rate.applyAsDouble(tuner.connections()) * (1 + 0.02 * random.nextDouble()));
        }
        return used;
    }
}
