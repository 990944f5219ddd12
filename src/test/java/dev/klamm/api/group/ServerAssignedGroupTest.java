package dev.klamm.api.group;

import static dev.klamm.api.group.GroupMember.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.clients.consumer.SubscriptionPattern;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupNotEmptyException;
import org.apache.kafka.common.errors.InvalidRegularExpression;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kafka's Java consumer with {@code group.protocol=consumer}. Each test has a topic and a group of the same name. */
class ServerAssignedGroupTest {
    private static LocalCluster cluster;
    private static Clients clients;
    private static Admin admin;

    private final String name = "t-" + UUID.randomUUID();

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(1, Map.of("group.consumer.heartbeat.interval.ms", "50"));
        clients = cluster.clients();
        admin = clients.admin();
    }

    @AfterAll
    static void stop() {
        admin.close();
        cluster.close();
    }

    @BeforeEach
    void createTopic() {
        clients.createTopic(name, 4, 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"uniform", "range"})
    void aMemberThatJoinsAndLeavesTakesOnlyItsShareAndResumesFromTheCommits(String assignor) throws Exception {
        try (var first = member(Map.of("group.remote.assignor", assignor))) {
            writeToAll("a");
            first.awaitCommitted("a0", "a1", "a2", "a3");
            try (var second = member(Map.of())) {
                second.awaitPartitions(2);
                writeToAll("b");

                eventually(() -> assertThat(second.committed()).hasSize(2).allMatch(value -> value.startsWith("b")));
                assertThat(first.revoked()).containsExactlyInAnyOrderElementsOf(second.assignment());
                assertThat(describe().partitionAssignor()).isEqualTo(assignor);
            }
            first.awaitPartitions(4);
            writeToAll("c");
            eventually(() -> assertThat(first.committed()).hasSize(10).contains("c0", "c1", "c2", "c3"));
            assertThat(first.revoked()).hasSize(2);
        }
    }

    @Test
    void aPatternTakesInNewTopicsAndNewPartitions() throws Exception {
        try (var consumer = clients.consumer(Map.of("group.id", name, "group.protocol", "consumer"))) {
            consumer.subscribe(new SubscriptionPattern(name + ".*"));
            for (int expected : List.of(4, 7)) {
                eventually(() -> {
                    consumer.poll(Duration.ofMillis(20));
                    assertThat(consumer.assignment()).hasSize(expected);
                });
                if (expected == 4) {
                    clients.createTopic(name + "-more", 2, 1);
                    admin.createPartitions(Map.of(name, NewPartitions.increaseTo(5)))
                            .all()
                            .get();
                }
            }
        }
    }

    @Test
    void aBadPatternIsExplained() {
        try (var consumer = clients.consumer(Map.of("group.id", name, "group.protocol", "consumer"))) {
            consumer.subscribe(new SubscriptionPattern("orders-["));

            assertThatThrownBy(() -> consumer.poll(Clients.TIMEOUT))
                    .isInstanceOf(InvalidRegularExpression.class)
                    .hasMessageContaining("missing closing ]");
        }
    }

    @Test
    void aStaticMemberRestartsWithItsPartitions() {
        try (var steady = member(Map.of())) {
            steady.awaitPartitions(4);
            Set<TopicPartition> before;
            try (var restarting = member(Map.of("group.instance.id", "pod-0"))) {
                restarting.awaitPartitions(2);
                before = restarting.assignment();
            }
            try (var restarted = member(Map.of("group.instance.id", "pod-0"))) {
                restarted.awaitPartitions(2);

                assertThat(restarted.assignment()).isEqualTo(before);
                assertThat(steady.revoked()).hasSize(2);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {RangeAssignor.class, CooperativeStickyAssignor.class})
    void aLiveClassicGroupChangesProtocolAndBackWithoutReadingAnythingTwice(Class<?> assignor) throws Exception {
        try (var classic =
                new GroupMember(clients, name, Map.of("partition.assignment.strategy", assignor.getName()))) {
            writeToAll("a");
            classic.awaitCommitted("a0", "a1", "a2", "a3");
            try (var modern = member(Map.of())) {
                modern.awaitPartitions(2);
                writeToAll("b");
                eventually(() -> assertThat(List.of(
                                classic.committed().size(), modern.committed().size()))
                        .containsExactly(6, 2));

                assertThat(describe().type()).isEqualTo(GroupType.CONSUMER);
                assertThat(describe().members())
                        .extracting(member -> member.upgraded())
                        .containsExactlyInAnyOrder(Optional.of(true), Optional.of(false));
            }
            classic.awaitPartitions(4);
            writeToAll("c");
            eventually(() -> assertThat(classic.committed()).hasSize(10).contains("c0", "c1", "c2", "c3"));
            // The switch comes with a heartbeat, which may follow the new assignment.
            eventually(() -> assertThat(describe().type()).isEqualTo(GroupType.CLASSIC));
        }
    }

    @Test
    void theAdminClientListsDescribesAndDeletes() throws Exception {
        try (var member = member(Map.of("client.id", "reader"))) {
            clients.write(name, 0, List.of("a"));
            member.awaitCommitted("a");

            assertThat(listed(GroupType.CONSUMER)).contains(name);
            assertThat(listed(GroupType.CLASSIC)).doesNotContain(name);
            assertThat(describe().groupState()).isEqualTo(GroupState.STABLE);
            assertThat(describe().members()).singleElement().satisfies(described -> {
                assertThat(described.clientId()).isEqualTo("reader");
                assertThat(described.assignment().topicPartitions()).isEqualTo(member.assignment());
                assertThat(described.targetAssignment()).contains(described.assignment());
            });
            assertThatThrownBy(() ->
                            admin.deleteConsumerGroups(List.of(name)).all().get())
                    .hasCauseInstanceOf(GroupNotEmptyException.class);
        }
        eventually(() -> assertThat(describe().groupState()).isEqualTo(GroupState.EMPTY));
        admin.deleteConsumerGroups(List.of(name)).all().get();

        assertThat(listed(GroupType.CONSUMER)).doesNotContain(name);
    }

    private GroupMember member(Map<String, String> overrides) {
        Map<String, String> settings = new HashMap<>(overrides);
        settings.put("group.protocol", "consumer");
        return new GroupMember(clients, name, settings);
    }

    private void writeToAll(String prefix) {
        GroupMember.writeToAll(clients, name, prefix);
    }

    private static List<String> listed(GroupType type) throws Exception {
        return admin.listGroups(new ListGroupsOptions().withTypes(Set.of(type))).all().get().stream()
                .map(GroupListing::groupId)
                .toList();
    }

    private ConsumerGroupDescription describe() throws Exception {
        return admin.describeConsumerGroups(List.of(name)).all().get().get(name);
    }
}
