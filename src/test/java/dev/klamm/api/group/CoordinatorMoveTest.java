package dev.klamm.api.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CoordinatorMoveTest {
    private static final String NAME = "orders";

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void aLiveGroupFollowsItsPartitionToAnotherBrokerWithoutARebalance(String protocol) throws Exception {
        try (LocalCluster cluster = LocalCluster.start(3, Map.of("group.consumer.heartbeat.interval.ms", "50"));
                Admin admin = cluster.clients().admin()) {
            Clients clients = cluster.clients();
            clients.createTopic(NAME, 1, 3);
            try (var member = new GroupMember(clients, NAME, Map.of("group.protocol", protocol))) {
                clients.write(NAME, 0, List.of("before"));
                member.awaitCommitted("before");
                int generation = member.generation();
                int coordinator = describe(admin).coordinator().id();

                cluster.stopBroker(coordinator);

                assertThat(admin.listConsumerGroupOffsets(NAME)
                                .partitionsToOffsetAndMetadata()
                                .get()
                                .values())
                        .extracting(OffsetAndMetadata::offset)
                        .containsExactly(1L);
                clients.write(NAME, 0, List.of("after"));
                member.awaitCommitted("before", "after");
                assertThat(describe(admin).coordinator().id()).isNotEqualTo(coordinator);
                assertThat(member.generation()).isEqualTo(generation);
                assertThat(member.revoked()).isEmpty();
                assertThat(describe(admin).members()).hasSize(1);
            }
        }
    }

    private static ConsumerGroupDescription describe(Admin admin) throws Exception {
        return admin.describeConsumerGroups(List.of(NAME)).all().get().get(NAME);
    }
}
