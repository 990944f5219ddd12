package dev.klamm.simulation;

import static dev.klamm.simulation.HangInjector.STALL_TIMEOUT_MS;
import static dev.klamm.simulation.SimulatedCluster.FAILURE_TIMEOUT_MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.controller.term.ClusterEvent;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

/** Disks and loops that hang. Broker 1 is the controller, and times are the simulation's. */
class HangScenarioTest {
    private static final long HANG_MS = 20_000;
    private static final Map<String, String> FLUSHING = Map.of("flush.messages", "1");

    private final SimulatedCluster cluster = SimulatedCluster.of(3, Map.of());

    @Test
    void aWriteThatWaitsForAHangingDiskIsRefusedAndAnotherReplicaLeads() {
        TopicPartition partition = cluster.createPartition("t", List.of(2, 3, 1), FLUSHING);
        cluster.broker(2).hangs().hangDisk(HANG_MS, true);

        Future<Errors> waiting = cluster.clients.write(partition, 2);

        assertThat(cluster.await("3 leads", () -> cluster.state(partition).leader() == 3))
                .isBetween(STALL_TIMEOUT_MS, STALL_TIMEOUT_MS + 200);
        assertThat(waiting.result()).isEqualTo(Errors.KAFKA_STORAGE_ERROR);
        cluster.write(partition);
        assertThat(cluster.state(partition).isr()).containsExactlyInAnyOrder(3, 1);
        cluster.world.runFor(HANG_MS);
        cluster.settleAndAudit();
        assertThat(cluster.events).noneMatch(ClusterEvent.BrokerSuspected.class::isInstance);
    }

    @Test
    void aLeaderAndIsrThatWaitsForAHangingDiskHoldsUpNoLaterRequest() {
        cluster.broker(2).hangs().hangDisk(HANG_MS, true);

        cluster.createTopic("first", List.of(List.of(2, 3, 1)), Map.of());
        cluster.world.runFor(100);
        cluster.createTopic("second", List.of(List.of(3)), Map.of());

        assertThat(cluster.await(
                        "2 hears of it", () -> cluster.broker(2).image().topic("second") != null))
                .isLessThan(STALL_TIMEOUT_MS + 100);
        cluster.write(new TopicPartition("first", 0));
        assertThat(cluster.state(new TopicPartition("first", 0)).leader()).isEqualTo(3);
        cluster.world.runFor(HANG_MS);
        cluster.settleAndAudit();
    }

    @Test
    void aSoleReplicaKeepsLeadingAndServesAgainWhenTheHangEnds() {
        TopicPartition partition = cluster.createPartition("t", List.of(2), FLUSHING);
        cluster.broker(2).hangs().hangDisk(HANG_MS, false);
        cluster.world.runFor(HANG_MS / 2);

        assertThat(cluster.await(cluster.clients.write(partition, 2))).isEqualTo(Errors.KAFKA_STORAGE_ERROR);

        cluster.world.runFor(HANG_MS / 2);
        cluster.write(partition);
        assertThat(cluster.state(partition).leaderEpoch()).isZero();
        cluster.settleAndAudit();
    }

    @Test
    void aControllerWithAStuckLoopLosesItsLeaseBeforeItsLeadershipAndIsNotReelected() {
        TopicPartition partition = cluster.createPartition("t", List.of(1, 2, 3), Map.of());
        cluster.broker(1).hangs().stallLoop(HANG_MS);

        assertThat(cluster.await("2 leads", () -> cluster.state(partition).leader() == 2))
                .isLessThan(STALL_TIMEOUT_MS + 2 * FAILURE_TIMEOUT_MS + 300);

        assertThat(cluster.broker(1).holdsLease()).isFalse();
        cluster.write(partition);
        cluster.broker(cluster.controllerId()).kill();
        cluster.world.runFor(HANG_MS / 2);
        assertThat(cluster.controllerId()).isIn(2, 3);
        cluster.brokers().stream().filter(broker -> !broker.isUp()).forEach(SimulatedBroker::start);
        cluster.world.runFor(HANG_MS / 2);
        cluster.settleAndAudit();
    }
}
