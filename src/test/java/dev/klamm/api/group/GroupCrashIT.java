package dev.klamm.api.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GroupCrashIT {
    private static final String NAME = "orders";

    @Test
    void membersAndOffsetsSurviveKillNine(@TempDir Path root) {
        var plan = new ClusterPlan(root, 1, Map.of());
        var clients = new Clients(plan.bootstrapServers());
        try (BrokerProcess first = BrokerProcess.launch(plan.settings(1)).awaitBanner()) {
            clients.createTopic(NAME, 1, 1);
            clients.write(NAME, 0, List.of("before"));
            // A client that rebootstraps forgets its topics, and then triggers a rebalance itself.
            var settings = Map.of("session.timeout.ms", "120000", "metadata.recovery.strategy", "none");
            try (var member = new GroupMember(clients, NAME, settings)) {
                member.awaitCommitted("before");
                int generation = member.generation();

                first.kill();

                try (BrokerProcess second =
                                BrokerProcess.launch(plan.settings(1)).awaitBanner();
                        var outsider = new Clients(second.bootstrapServers()).consumer(Map.of("group.id", NAME))) {
                    var partition = new TopicPartition(NAME, 0);
                    assertThat(outsider.committed(Set.of(partition))
                                    .get(partition)
                                    .offset())
                            .isEqualTo(1);
                    clients.write(NAME, 0, List.of("after"));
                    member.awaitCommitted("before", "after");
                    assertThat(member.generation()).isEqualTo(generation);
                    assertThat(member.revoked()).isEmpty();
                    member.close();
                }
            }
        }
    }
}
