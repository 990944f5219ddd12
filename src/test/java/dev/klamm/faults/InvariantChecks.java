package dev.klamm.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** What must hold after any fault, once it is over. */
final class InvariantChecks {
    /** A group that commits only just before a fault, so that no later commit can hide the loss of that one. */
    private static final String IDLE_GROUP = "idle";

    static final Pattern BUG = Pattern.compile(
            "NullPointerException|IndexOutOfBoundsException|ClassCastException|ConcurrentModificationException"
                    + "|IllegalReferenceCountException|AssertionError|OutOfMemoryError|LEAK:"
                    + "|Klamm cannot go on|has failed, and closes|failed unexpectedly|an unexpected failure");

    private final FaultFixture fixture;
    private long faults;

    InvariantChecks(FaultFixture fixture) {
        this.fixture = fixture;
    }

    void beforeFault() throws Exception {
        faults++;
        Map<TopicPartition, OffsetAndMetadata> offsets =
                Map.of(new TopicPartition(FaultFixture.TOPIC, 0), new OffsetAndMetadata(faults));
        fixture.cluster()
                .admin()
                .alterConsumerGroupOffsets(IDLE_GROUP, offsets)
                .all()
                .get();
        fixture.awaitProgress();
    }

    void afterFault() throws Exception {
        fixture.awaitProgress();
        awaitRecovery();
        fixture.writer().pause();
        List<Long> sent = fixture.writer().sent();
        fixture.await(
                "every write to be acknowledged",
                () -> fixture.writer().acknowledged().equals(sent));
        fixture.await(
                "the group to read everything", () -> fixture.consumers().read().equals(sent));
        fixture.await(
                "the group to commit everything",
                () -> committed(VerifyingConsumerGroup.GROUP).equals(sent));
        assertThat(committed(IDLE_GROUP).get(0))
                .as("the commit before the fault")
                .isEqualTo(faults);
        for (int partition = 0; partition < FaultFixture.PARTITIONS; partition++) {
            checkReplicas(partition);
        }
        for (ChildProcess server : fixture.cluster().processes()) {
            assertThat(Files.readAllLines(server.log()).stream().filter(BUG.asPredicate()))
                    .as("signs of a bug in %s", server.log())
                    .isEmpty();
        }
        fixture.writer().resume();
    }

    private void awaitRecovery() throws Exception {
        fixture.cluster().awaitWhole(FaultFixture.TOPIC, "__consumer_offsets");
        for (int id : IntStream.range(0, FaultClusterLayout.BROKERS).toArray()) {
            fixture.await(
                    "broker " + id + " to be ready",
                    () -> fixture.roles().isRegistered(id) && fixture.roles().isReady(id));
        }
        // Creating a topic needs a working controller that reaches every broker.
        fixture.createTopic(new NewTopic("after-fault-" + faults, 1, (short) FaultClusterLayout.BROKERS));
    }

    private void checkReplicas(int partition) throws IOException {
        fixture.await("the replicas of partition " + partition + " to be identical", () -> {
            byte[] first = fixture.replica(0, partition).bytes();
            return Arrays.equals(first, fixture.replica(1, partition).bytes())
                    && Arrays.equals(first, fixture.replica(2, partition).bytes());
        });
        assertThat(fixture.replica(0, partition).checkedLeaderEpochs())
                .as("the leader epochs of the records in partition %d, against those that were read", partition)
                .isEqualTo(fixture.consumers().leaderEpochs(partition));
    }

    /** By partition, with -1 for none. */
    private List<Long> committed(String group) throws Exception {
        Map<TopicPartition, OffsetAndMetadata> offsets = fixture.cluster()
                .admin()
                .listConsumerGroupOffsets(group)
                .partitionsToOffsetAndMetadata()
                .get();
        return IntStream.range(0, FaultFixture.PARTITIONS)
                .mapToObj(partition -> offsets.get(new TopicPartition(FaultFixture.TOPIC, partition)))
                .map(offset -> offset == null ? -1 : offset.offset())
                .toList();
    }
}
