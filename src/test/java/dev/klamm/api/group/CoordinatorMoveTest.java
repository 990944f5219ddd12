package dev.klamm.api.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Test;

class CoordinatorMoveTest {
    private static final String NAME = "orders";

    @Test
    void aLiveGroupFollowsItsPartitionToAnotherBrokerWithoutARebalance() throws Exception {
        try (LocalCluster cluster = LocalCluster.start(3);
                Admin admin = cluster.clients().admin()) {
            Clients clients = cluster.clients();
            clients.createTopic(NAME, 1, 3);
            try (var member = new GroupMember(clients, NAME, Map.of())) {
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
            }
        }
    }

    private static ConsumerGroupDescription describe(Admin admin) throws Exception {
        return admin.describeConsumerGroups(List.of(NAME)).all().get().get(NAME);
    }
}
