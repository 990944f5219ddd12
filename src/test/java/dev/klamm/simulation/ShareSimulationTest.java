package dev.klamm.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Takes its seeds as {@link SimulationTest} does, and 20 unless told otherwise. */
class ShareSimulationTest {
    private static final long FIRST_SEED = Long.getLong("klamm.simulation.first", 0);
    private static final long SEEDS = Long.getLong("klamm.simulation.seeds", 20);
    private static final int MAX_SEEDS_PER_RULE = 200;

    @Test
    void everyInvariantOfAShareGroupHoldsUnderRandomFaults() {
        long confirmed = LongStream.range(FIRST_SEED, FIRST_SEED + SEEDS)
                .map(seed -> ShareSimulation.run(seed, DisabledRule.NONE).shares.confirmedCount())
                .sum();

        assertThat(confirmed).as("acknowledgements confirmed").isGreaterThan(SEEDS * 10);
    }

    @Test
    void aSeedRepeatsItsRunExactly() {
        assertThat(ShareSimulation.run(0, DisabledRule.NONE).shares.delivered)
                .isEqualTo(ShareSimulation.run(0, DisabledRule.NONE).shares.delivered);
    }

    /** Each search begins at a seed that has broken the invariant before. */
    @ParameterizedTest
    @CsvSource({
        "LOCAL_SHARE_STATE_IS_NOT_WRITTEN, CONFIRMED_ACKNOWLEDGEMENT_HOLDS, 0",
        "DEAD_LETTERS_ARE_DROPPED, NO_SHARED_RECORD_LOST, 47",
        "BROKERS_IGNORE_THE_LOCK_DURATION, ONE_MEMBER_A_LOCK, 36",
        "BROKERS_IGNORE_THE_WINDOW, SHARE_WINDOW_IS_BOUNDED, 0",
        "LOG_MISSES_A_RELEASE, EVERY_SLICE_IS_RELEASED, 2"
    })
    void disablingARuleBreaksItsInvariant(DisabledRule rule, Invariant invariant, long firstSeed) {
        assertThat(LongStream.range(firstSeed, firstSeed + MAX_SEEDS_PER_RULE)
                        .mapToObj(seed -> brokenIn(seed, rule))
                        .anyMatch(invariant::equals))
                .isTrue();
    }

    private static Invariant brokenIn(long seed, DisabledRule rule) {
        try {
            ShareSimulation.run(seed, rule);
            return null;
        } catch (InvariantViolation violation) {
            return violation.invariant;
        }
    }
}
