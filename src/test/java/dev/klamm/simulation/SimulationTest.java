package dev.klamm.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs the seeds from {@code klamm.simulation.first} (0) on, as many as {@code klamm.simulation.seeds} (200) says. A
 * failure names its seed, and that seed alone repeats it exactly.
 */
class SimulationTest {
    private static final long FIRST_SEED = Long.getLong("klamm.simulation.first", 0);
    private static final long SEEDS = Long.getLong("klamm.simulation.seeds", 200);
    /** Each disabled rule breaks an invariant far sooner. The search ends at the first seed that does. */
    private static final int MAX_SEEDS_PER_RULE = 1000;

    @Test
    void everyInvariantHoldsUnderRandomFaults() {
        long committed = 0;
        long elections = 0;
        long earlyFailovers = 0;
        for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
            SimulatedCluster cluster = Simulation.run(seed, DisabledRule.NONE);
            committed += cluster.invariants.committedCount();
            elections += cluster.controllerEpoch();
            earlyFailovers += cluster.termsWithEarlyFailover.size();
        }
        assertThat(committed).as("records committed").isGreaterThan(SEEDS);
        assertThat(elections).as("controllers elected").isGreaterThanOrEqualTo(SEEDS);
        assertThat(earlyFailovers).as("terms that began with a failover").isGreaterThanOrEqualTo(SEEDS / 4);
    }

    @Test
    void noBrokerErasesWhatFaultsBeyondTheGuaranteesHaveLeft() {
        long setAside = LongStream.range(FIRST_SEED, FIRST_SEED + SEEDS / 2)
                .mapToObj(seed -> Simulation.runWithLoss(seed, DisabledRule.NONE))
                .flatMap(cluster -> cluster.brokers().stream())
                .mapToLong(broker -> broker.disk.strays.size())
                .sum();
        assertThat(setAside).as("logs and tails set aside").isPositive();
    }

    @Test
    void aSeedRepeatsItsRunExactly() {
        for (long seed = 0; seed < 5; seed++) {
            assertThat(Simulation.run(seed, DisabledRule.NONE).world.trace())
                    .isEqualTo(Simulation.run(seed, DisabledRule.NONE).world.trace());
        }
    }

    /**
     * With no ELR a partition waits longer, but loses nothing. {@link ReplicationRulesTest} shows the wait, and {@link
     * MirrorSimulationTest} has the rules of mirrors, and {@link ShareSimulationTest} those of share groups.
     */
    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {
                "NONE",
                "NO_REPLICA_STAYS_ELIGIBLE",
                "MIRROR_FETCHES_LACK_EPOCHS",
                "LOG_HIDES_ITS_PRODUCERS",
                "PROMOTION_SKIPS_ITS_CHECKS",
                "LOCAL_SHARE_STATE_IS_NOT_WRITTEN",
                "DEAD_LETTERS_ARE_DROPPED",
                "BROKERS_IGNORE_THE_LOCK_DURATION",
                "BROKERS_IGNORE_THE_WINDOW",
                "LOG_MISSES_A_RELEASE"
            })
    void disablingARuleBreaksAnInvariant(DisabledRule disabledRule) {
        Optional<Invariant> broken = LongStream.range(0, MAX_SEEDS_PER_RULE)
                .mapToObj(seed -> brokenIn(seed, disabledRule))
                .flatMap(Optional::stream)
                .filter(invariant -> invariant != Invariant.RECOVERS_ONCE_FAULTS_STOP)
                .findFirst();

        assertThat(broken).as("a broken safety invariant").isPresent();
    }

    private static Optional<Invariant> brokenIn(long seed, DisabledRule disabledRule) {
        try {
            if (disabledRule == DisabledRule.NOTHING_IS_SET_ASIDE) {
                Simulation.runWithLoss(seed, disabledRule);
            } else {
                Simulation.run(seed, disabledRule);
            }
            return Optional.empty();
        } catch (InvariantViolation violation) {

            return Optional.of(violation.invariant);
        }
    }
}
