package dev.klamm.api.group;

import static dev.klamm.api.group.GroupMember.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.GroupNotEmptyException;
import org.apache.kafka.common.errors.GroupSubscribedToTopicException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Kafka's Java consumer and admin client against one broker. Each test has a topic and a group of the same name. */
class ConsumerGroupTest {
    private static LocalCluster cluster;
    private static Clients clients;
    private static Admin admin;

    private final String name = "t-" + UUID.randomUUID();

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(1, Map.of("group.min.session.timeout.ms", "100"));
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

    @Test
    void membersShareThePartitionsAndEachRecordIsReadOnce() {
        try (var first = member(Map.of())) {
            writeToAll("a");
            first.awaitCommitted("a0", "a1", "a2", "a3");
            try (var second = member(Map.of())) {
                second.awaitPartitions(2);
                first.awaitPartitions(2);
                writeToAll("b");
                eventually(() -> assertThat(List.of(
                                first.committed().size(), second.committed().size()))
                        .containsExactly(6, 2));
            }
            first.awaitPartitions(4);
            writeToAll("c");
            eventually(() -> assertThat(first.committed()).hasSize(10).contains("c0", "c1", "c2", "c3"));
        }
    }

    @Test
    void aCooperativeMemberGivesUpOnlyWhatMoves() {
        Map<String, String> cooperative =
                Map.of("partition.assignment.strategy", CooperativeStickyAssignor.class.getName());
        try (var first = member(cooperative)) {
            first.awaitPartitions(4);
            try (var second = member(cooperative)) {
                second.awaitPartitions(2);

                assertThat(first.revoked()).containsExactlyInAnyOrderElementsOf(second.assignment());
            }
        }
    }

    @Test
    void aStaticMemberRestartsWithoutARebalance() {
        try (var steady = member(Map.of("group.instance.id", "steady"))) {
            Set<TopicPartition> before;
            try (var restarting = member(Map.of("group.instance.id", "restarting"))) {
                restarting.awaitPartitions(2);
                steady.awaitPartitions(2);
                before = restarting.assignment();
            }
            try (var restarted = member(Map.of("group.instance.id", "restarting"))) {
                restarted.awaitPartitions(2);

                assertThat(restarted.assignment()).isEqualTo(before);
                assertThat(restarted.generation()).isEqualTo(steady.generation());
            }
        }
    }

    @Test
    void aSecondInstanceOfAStaticMemberFencesTheFirst() {
        var first = member(Map.of("group.instance.id", "twin"));
        first.awaitPartitions(4);
        try (var second = member(Map.of("group.instance.id", "twin"))) {
            second.awaitPartitions(4);

            assertThat(first.ended())
                    .failsWithin(Clients.TIMEOUT)
                    .withThrowableThat()
                    .withCauseInstanceOf(FencedInstanceIdException.class);
        }
    }

    @Test
    void aStaticMemberThatStaysAwayIsRemovedByTheBrokersTimer() {
        try (var member = member(Map.of("group.instance.id", "gone", "session.timeout.ms", "1000"))) {
            member.awaitPartitions(4);
        }
        eventually(() -> assertThat(describe().members()).isEmpty());
    }

    @Test
    void theAdminClientListsDescribesAndDeletes() throws Exception {
        var partition = new TopicPartition(name, 0);
        try (var member = member(Map.of("client.id", "reader"))) {
            clients.write(name, 0, List.of("a"));
            member.awaitCommitted("a");

            assertThat(admin.listGroups().all().get())
                    .extracting(GroupListing::groupId)
                    .contains(name);
            assertThat(describe().members()).singleElement().satisfies(described -> {
                assertThat(described.clientId()).isEqualTo("reader");
                assertThat(described.assignment().topicPartitions()).isEqualTo(member.assignment());
            });
            assertThatThrownBy(() ->
                            admin.deleteConsumerGroups(List.of(name)).all().get())
                    .hasCauseInstanceOf(GroupNotEmptyException.class);
            assertThatThrownBy(() -> admin.deleteConsumerGroupOffsets(name, Set.of(partition))
                            .all()
                            .get())
                    .hasCauseInstanceOf(GroupSubscribedToTopicException.class);
        }
        admin.deleteConsumerGroups(List.of(name)).all().get();

        assertThat(offsets()).isEmpty();
        assertThat(admin.listGroups().all().get())
                .extracting(GroupListing::groupId)
                .doesNotContain(name);
    }

    @Test
    void aGroupResumesFromOffsetsThatAnOperatorSet() throws Exception {
        clients.write(name, 0, List.of("a", "b", "c"));
        admin.alterConsumerGroupOffsets(name, Map.of(new TopicPartition(name, 0), new OffsetAndMetadata(2)))
                .all()
                .get();

        try (var member = member(Map.of())) {
            member.awaitCommitted("c");
        }
    }

    @Test
    void deletingATopicDeletesItsOffsets() throws Exception {
        admin.alterConsumerGroupOffsets(name, Map.of(new TopicPartition(name, 0), new OffsetAndMetadata(2)))
                .all()
                .get();
        assertThat(offsets()).hasSize(1);

        admin.deleteTopics(List.of(name)).all().get();

        eventually(() -> assertThat(offsets()).isEmpty());
    }

    private GroupMember member(Map<String, String> overrides) {
        return new GroupMember(clients, name, overrides);
    }

    private void writeToAll(String prefix) {
        GroupMember.writeToAll(clients, name, prefix);
    }

    private ConsumerGroupDescription describe() throws Exception {
        return admin.describeConsumerGroups(List.of(name)).all().get().get(name);
    }

    private Map<TopicPartition, OffsetAndMetadata> offsets() throws Exception {
        return admin.listConsumerGroupOffsets(name)
                .partitionsToOffsetAndMetadata()
                .get();
    }
}
