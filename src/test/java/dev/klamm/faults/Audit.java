package dev.klamm.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.Program;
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
final class Audit {
    /** A group that commits only just before a fault, so that no later commit can hide the loss of that one. */
    private static final String IDLE_GROUP = "idle";

    static final Pattern BUG = Pattern.compile(
            "NullPointerException|IndexOutOfBoundsException|ClassCastException|ConcurrentModificationException"
                    + "|IllegalReferenceCountException|AssertionError|OutOfMemoryError|LEAK:"
                    + "|Klamm cannot go on|has failed, and closes|failed unexpectedly|an unexpected failure");

    private final Rig rig;
    private long faults;

    Audit(Rig rig) {
        this.rig = rig;
    }

    void beforeFault() throws Exception {
        faults++;
        Map<TopicPartition, OffsetAndMetadata> mark =
                Map.of(new TopicPartition(Rig.TOPIC, 0), new OffsetAndMetadata(faults));
        rig.cluster().admin().alterConsumerGroupOffsets(IDLE_GROUP, mark).all().get();
        rig.awaitProgress();
    }

    void afterFault() throws Exception {
        rig.awaitProgress();
        awaitRecovery();
        rig.writer().pause();
        List<Long> sent = rig.writer().sent();
        rig.await(
                "every write to be acknowledged",
                () -> rig.writer().acknowledged().equals(sent));
        rig.await("the group to read everything", () -> rig.readers().read().equals(sent));
        rig.await(
                "the group to commit everything", () -> committed(Readers.GROUP).equals(sent));
        assertThat(committed(IDLE_GROUP).get(0))
                .as("the commit before the fault")
                .isEqualTo(faults);
        for (int partition = 0; partition < Rig.PARTITIONS; partition++) {
            checkReplicas(partition);
        }
        for (Program server : rig.cluster().processes()) {
            assertThat(Files.readAllLines(server.log()).stream().filter(BUG.asPredicate()))
                    .as("signs of a bug in %s", server.log())
                    .isEmpty();
        }
        rig.writer().resume();
    }

    private void awaitRecovery() throws Exception {
        rig.cluster().awaitWhole(Rig.TOPIC, "__consumer_offsets");
        for (int id : IntStream.range(0, Layout.BROKERS).toArray()) {
            rig.await(
                    "broker " + id + " to be ready",
                    () -> rig.roles().isRegistered(id) && rig.roles().isReady(id));
        }
        // A new topic takes a working controller that reaches every broker.
        rig.createTopic(new NewTopic("after-fault-" + faults, 1, (short) Layout.BROKERS));
    }

    private void checkReplicas(int partition) throws IOException {
        rig.await("the replicas of partition " + partition + " to be identical", () -> {
            byte[] first = rig.replica(0, partition).bytes();
            return Arrays.equals(first, rig.replica(1, partition).bytes())
                    && Arrays.equals(first, rig.replica(2, partition).bytes());
        });
        assertThat(rig.replica(0, partition).checkedLeaderEpochs())
                .as("the leader epochs of the records in partition %d, against those that were read", partition)
                .isEqualTo(rig.readers().leaderEpochs(partition));
    }

    /** By partition, with -1 for none. */
    private List<Long> committed(String group) throws Exception {
        Map<TopicPartition, OffsetAndMetadata> offsets = rig.cluster()
                .admin()
                .listConsumerGroupOffsets(group)
                .partitionsToOffsetAndMetadata()
                .get();
        return IntStream.range(0, Rig.PARTITIONS)
                .mapToObj(partition -> offsets.get(new TopicPartition(Rig.TOPIC, partition)))
                .map(offset -> offset == null ? -1 : offset.offset())
                .toList();
    }
}
