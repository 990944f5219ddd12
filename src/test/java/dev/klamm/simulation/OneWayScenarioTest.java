package dev.klamm.simulation;

import static dev.klamm.simulation.SimulatedCluster.FAILURE_TIMEOUT_MS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Brokers whose outgoing connections fail while incoming ones work, and the reverse. Broker 1 is the first controller.
 */
class OneWayScenarioTest {
    private static final long LONG_MS = 100L * FAILURE_TIMEOUT_MS;
    /** A second, at the scale of the simulation's failure timeout. */
    private static final long MARGIN_MS = FAILURE_TIMEOUT_MS / 3;

    private SimulatedCluster cluster;

    @ParameterizedTest(name = "of {0} brokers, broker {1}, refused: {2}")
    @CsvSource({
        "2, 1, false",
        "2, 2, false",
        "3, 1, false",
        "3, 2, false",
        "2, 1, true",
        "2, 2, true",
        "3, 1, true",
        "3, 2, true"
    })
    void aBrokerThatCannotCallOutSoonLosesTheControllerRoleItsLeadershipsAndItsIsrPlaces(
            int brokers, int cut, boolean refused) {
        for (long seed = 0; seed < 5; seed++) {
            start(brokers, seed);
            List<Integer> others = cluster.brokers().stream()
                    .map(broker -> broker.id)
                    .filter(id -> id != cut)
                    .toList();
            List<TopicPartition> partitions = List.of(
                    partition("led", Stream.concat(Stream.of(cut), others.stream())),
                    partition("followed", Stream.concat(others.stream(), Stream.of(cut))));

            for (int other : others) {
                if (refused) {
                    cluster.network.refuseCalls(cut, other, LONG_MS);
                } else {
                    cluster.network.cutCalls(cut, other, LONG_MS);
                }
            }
            cluster.world.runFor(FAILURE_TIMEOUT_MS + MARGIN_MS);

            assertThat(cluster.controllerId()).isIn(others);
            for (TopicPartition partition : partitions) {
                assertThat(cluster.state(partition).isr()).containsExactlyInAnyOrderElementsOf(others);
                assertThat(cluster.await(cluster.clients.write(partition, others.get(0))))
                        .isEqualTo(Errors.NONE);
            }
            cluster.world.runFor(LONG_MS / 2);
            assertThat(cluster.controllerEpoch()).isEqualTo(cut == 1 ? 2 : 1);
            cluster.settleAndAudit();
        }
    }

    @Test
    void aBrokerWhoseCallsAreRefusedFromItsStartDeposesNobody() {
        for (long seed = 0; seed < 5; seed++) {
            start(2, seed);
            TopicPartition partition = partition("t", Stream.of(1, 2));
            cluster.broker(2).kill();
            cluster.world.runFor(FAILURE_TIMEOUT_MS);
            cluster.network.refuseCalls(2, 1, LONG_MS);

            cluster.broker(2).start();
            cluster.world.runFor(LONG_MS / 10);

            assertThat(cluster.controllerEpoch()).isEqualTo(1);
            assertThat(cluster.state(partition).leader()).isEqualTo(1);
        }
    }

    @Test
    void aBrokerThatCannotCallOutStillReplacesAControllerThatDies() {
        start(2, 0);
        cluster.network.cutCalls(2, 1, LONG_MS);
        cluster.world.runFor(3L * FAILURE_TIMEOUT_MS);

        cluster.broker(1).kill();

        assertThat(cluster.await("2 is the controller", () -> cluster.controllerId() == 2))
                .isLessThan(FAILURE_TIMEOUT_MS);

        cluster.broker(1).start();
        assertThat(cluster.await("1 is the controller", () -> cluster.controllerId() == 1))
                .isLessThan(2L * FAILURE_TIMEOUT_MS);
    }

    @Test
    void aControllerThatCannotEvenCallItselfIsDeposedAndDropsNobody() {
        start(2, 0);
        TopicPartition partition = partition("t", Stream.of(2, 1));
        List.of(1, 2).forEach(caller -> cluster.network.cutCalls(caller, 1, LONG_MS));

        cluster.world.runFor(LONG_MS / 2);

        assertThat(cluster.controllerId()).isEqualTo(2);
        assertThat(cluster.controllerEpoch()).isEqualTo(2);
        assertThat(cluster.state(partition).isr()).containsExactly(2);
    }

    @Test
    void aControllerThatMostCannotCallIsDeposedAndDropsNobody() {
        start(3, 0);
        TopicPartition partition = partition("t", Stream.of(2, 3, 1));
        List.of(2, 3).forEach(caller -> cluster.network.cutCalls(caller, 1, LONG_MS));

        cluster.world.runFor(LONG_MS / 2);

        assertThat(cluster.controllerEpoch()).isEqualTo(2);
        assertThat(cluster.state(partition).leader()).isEqualTo(2);
        assertThat(cluster.state(partition).isr()).containsExactlyInAnyOrder(2, 3);
    }

    @Test
    void aControllerThatWakesFromAPauseBlamesNobodyForThePingsThatItMissed() {
        start(2, 0);
        TopicPartition partition = partition("t", Stream.of(2, 1));
        cluster.broker(2).session().disconnect(2L * FAILURE_TIMEOUT_MS);
        cluster.broker(1).pause(3L * FAILURE_TIMEOUT_MS / 2);

        cluster.world.runFor(5L * FAILURE_TIMEOUT_MS);

        assertThat(cluster.state(partition).leaderEpoch()).isZero();
    }

    private void start(int brokers, long seed) {
        cluster = new SimulatedCluster(
                        new SimulatedWorld(seed), DisabledRule.NONE, Map.of("replica.lag.time.max.ms", "9000"))
                .start(brokers);
    }

    private TopicPartition partition(String topic, Stream<Integer> replicas) {
        return cluster.createPartition(topic, replicas.toList(), Map.of());
    }
}
