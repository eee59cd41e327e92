package io.github.mysqlexactlyonce.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.protocol.Simulation.Event;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Runs the real protocol and journal against {@link Model}. Negative seeds also change the schema, and large ones have many tables. For a longer search, set {@code -Dschedules}. */
class CommitSimulationTest {
    private static final int SCHEDULES = Integer.getInteger("schedules", 3000);
    private static final int SCHEDULES_CRASHED_AT_EVERY_STEP = SCHEDULES / 300;

    /** Few schedules meet a failover while a dead job is finished, or a crash while a batch is marked again. */
    private static final List<Integer> RARE_SEEDS = List.of(10975, 11239, 14177, 14375, 21576);

    private final Map<Event, Integer> counts = new EnumMap<>(Event.class);

    @Test
    void thePromisesHoldUnderRandomFaults() {
        for (int seed = -SCHEDULES / 5; seed < SCHEDULES; seed++) {
            run(seed, Simulation.AT_RANDOM);
        }

        for (int seed = 0; seed < SCHEDULES / 5; seed++) {
            run(Simulation.FIRST_SEED_WITH_MANY_TABLES + seed, Simulation.AT_RANDOM);
        }
        RARE_SEEDS.forEach(seed -> run(seed, Simulation.AT_RANDOM));

        assertThat(counts).containsOnlyKeys(Event.values());
        assertThat(counts.get(Event.FINISHED)).isGreaterThan(SCHEDULES * 9 / 10);
    }

    @Test
    void thePromisesHoldAfterACrashAtAnyStep() {
        int allSteps = 0;
        for (int seed = -SCHEDULES_CRASHED_AT_EVERY_STEP / 2; seed < SCHEDULES_CRASHED_AT_EVERY_STEP; seed++) {
            int steps = run(seed, Simulation.NEVER);
            for (int step = 1; step <= steps; step++) {
                run(seed, step);
            }
            allSteps += steps;
        }

        assertThat(counts.get(Event.CRASH)).isEqualTo(allSteps);
    }

    private int run(int seed, int crashStep) {
        Simulation simulation = new Simulation(seed, crashStep, counts);
        try {
            return simulation.run();
        } catch (AssertionError | RuntimeException failure) {
            throw new AssertionError(
                    "Seed " + seed + ", crash step " + crashStep + ", " + simulation.scenario + ": "
                            + failure.getMessage(),
                    failure);
        }
    }
}
