package dev.klamm.controller.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.controller.rules.PartitionRules.ElectionKind;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.zookeeper.znode.PartitionStateZnode;
import dev.klamm.zookeeper.znode.UntrustedZnode;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A partition after a restore of ZooKeeper, in a topic that allows unclean elections. Broker 2 has the longer log. */
class RestoredPartitionTest {
    private static final PartitionStateZnode RESTORED = PartitionStateZnode.restored(1, 100, List.of(1, 2));

    @Test
    void itWaitsForEveryReplicaAndThenTheLongestLogLeads() {
        PartitionStateZnode waiting = next(RESTORED, Set.of(1), ElectionKind.IF_NEEDED);
        assertThat(waiting.leader()).isEqualTo(PartitionInfo.NO_LEADER);
        assertThat(next(waiting, Set.of(1), ElectionKind.IF_NEEDED)).isEqualTo(waiting);

        PartitionStateZnode led = next(waiting, Set.of(1, 2), ElectionKind.IF_NEEDED);

        assertThat(led.leader()).isEqualTo(2);
        assertThat(led.uncleanEpoch())
                .as("so that what a follower truncates is set aside")
                .isEqualTo(led.leaderEpoch());
        assertThat(PartitionRules.isUnclean(waiting, led)).isFalse();
    }

    @Test
    void anOperatorCanEndTheWait() {
        assertThat(next(RESTORED, Set.of(1), ElectionKind.UNCLEAN).leader()).isOne();
    }

    private static PartitionStateZnode next(PartitionStateZnode state, Set<Integer> online, ElectionKind kind) {
        return PartitionRules.next(state, new Facts(online), kind).orElse(state);
    }

    private record Facts(Set<Integer> online) implements ReplicaFacts {
        @Override
        public List<Integer> replicas() {
            return List.of(1, 2);
        }

        @Override
        public int minIsr() {
            return 2;
        }

        @Override
        public boolean allowsUncleanElection() {
            return true;
        }

        @Override
        public ReplicaState stateOf(int broker) {
            return online.contains(broker) ? ReplicaState.ONLINE : ReplicaState.OFFLINE;
        }

        @Override
        public UntrustedZnode markOf(int broker) {
            return null;
        }

        @Override
        public long brokerEpoch(int broker) {
            return online.contains(broker) ? 1 : BrokerIdentity.NO_EPOCH;
        }

        @Override
        public LogEnd logEnd(int broker, int leaderEpoch) {
            return new LogEnd(0, broker);
        }
    }
}
