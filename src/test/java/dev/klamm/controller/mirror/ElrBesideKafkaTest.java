package dev.klamm.controller.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.controller.election.BrokerPinger;
import dev.klamm.controller.operations.CurrentReplicaFacts;
import dev.klamm.controller.rules.PartitionRules;
import dev.klamm.controller.term.LiveBrokers;
import dev.klamm.metadata.Endpoint;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.zookeeper.znode.BrokerZnode;
import dev.klamm.zookeeper.znode.PartitionStateZnode;
import dev.klamm.zookeeper.znode.TopicZnode;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

/** Broker 2 leaves an ISR of two, the leader dies, and broker 2 returns first. */
class ElrBesideKafkaTest {
    private static final BrokerZnode.Origin KLAMM = new BrokerZnode.Origin("incarnation", "machine");
    private static final BrokerZnode.Origin KAFKA = null;

    private final ZooKeeperMirror mirror = new ZooKeeperMirror();
    private final LiveBrokers brokers = new LiveBrokers(event -> {});
    private final Map<Integer, RegisteredBroker> registered = new TreeMap<>();
    private final MirroredPartition partition =
            new MirroredPartition(new MirroredTopic("t", Uuid.randomUuid()), 0, TopicZnode.Replicas.of(List.of(1, 2)));

    @Test
    void klammLeadsBecauseItWouldHaveReportedALoss() {
        assertThat(leaderInTheEnd(KLAMM, KLAMM)).isEqualTo(2);
    }

    @Test
    void kafkaDoesNotLeadBecauseItMayHaveLostItsTail() {
        assertThat(leaderInTheEnd(KLAMM, KAFKA)).isEqualTo(PartitionInfo.NO_LEADER);
    }

    @Test
    void klammDoesNotLeadAfterKafkaWhichMayHaveCommittedAlone() {
        assertThat(leaderInTheEnd(KAFKA, KLAMM)).isEqualTo(PartitionInfo.NO_LEADER);
    }

    private int leaderInTheEnd(BrokerZnode.Origin leader, BrokerZnode.Origin follower) {
        partition.topic().applyPolicies(replicas -> 2, false);
        join(1, leader);
        join(2, follower);
        decide();
        registered.remove(2);
        decide();
        registered.remove(1);
        decide();
        join(2, follower);
        return decide().leader();
    }

    private void join(int id, BrokerZnode.Origin origin) {
        var endpoint = new Endpoint("PLAINTEXT", "h", id, (short) 0);
        registered.put(id, new RegisteredBroker(id, id, new BrokerZnode(List.of(endpoint), null, 0, origin), endpoint));
    }

    private PartitionStateZnode decide() {
        brokers.onRegistrations(registered.values());
        brokers.all().forEach(broker -> broker.onVerdict(BrokerPinger.Verdict.ALIVE));
        var facts = new CurrentReplicaFacts(partition, partition.replicas(), mirror, brokers, null);
        PartitionRules.next(partition.state(), facts, PartitionRules.ElectionKind.IF_NEEDED)
                .ifPresent(partition::onStateStored);
        return partition.state();
    }
}
