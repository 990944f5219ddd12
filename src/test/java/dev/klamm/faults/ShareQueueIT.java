package dev.klamm.faults;

import static dev.klamm.faults.FaultFixture.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.metadata.InternalTopic;
import dev.klamm.share.state.ShareKey;
import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.ProcessCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** A share group on three real processes. More members than partitions take part, so some share one. */
@Tag("faults")
class ShareQueueIT {
    private ProcessCluster cluster;

    @AfterEach
    void endEverything() {
        cluster.kill();
    }

    @Test
    void noRecordIsLostAndNoConfirmedOneComesBack(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory)
            throws Exception {
        cluster = FaultClusterLayout.of(FaultClusterLayout.Kind.EMBEDDED, directory)
                .cluster();
        cluster.launch();
        cluster.awaitWhole();
        // Broker 0 leads all of the topic.
        Map<Integer, List<Integer>> replicas = IntStream.range(0, FaultFixture.PARTITIONS)
                .boxed()
                .collect(Collectors.toMap(index -> index, index -> List.of(0, 1, 2)));
        cluster.admin()
                .createTopics(List.of(new NewTopic(TOPIC, replicas)))
                .all()
                .get();
        Queue<String> violations = new ConcurrentLinkedQueue<>();

        try (var writer = new VerifyingProducer(cluster.bootstrapServers(), violations::add);
                var group = new VerifyingShareGroup(cluster)) {
            group.awaitProgress();
            killAndRestart(0, group);
            killAndRestart(aShareCoordinator(), group);
            cluster.processes().forEach(ChildProcess::kill);
            cluster.processes().forEach(ChildProcess::start);
            group.awaitProgress();
            writer.pause();
            group.verify(writer.sent());
            assertThat(violations).isEmpty();
        }
        for (ChildProcess server : cluster.processes()) {
            assertThat(Files.readAllLines(server.log())).noneMatch(InvariantChecks.BUG.asPredicate());
        }
    }

    private void killAndRestart(int id, VerifyingShareGroup group) {
        ChildProcess broker = cluster.brokers().get(id).process();
        broker.kill();
        broker.start();
        cluster.awaitWhole(
                TOPIC,
                InternalTopic.SHARE_GROUP_STATE,
                InternalTopic.CONSUMER_OFFSETS,
                VerifyingShareGroup.DEAD_LETTERS);
        group.awaitProgress();
    }

    private int aShareCoordinator() throws IOException {
        var topics = cluster.brokers()
                .get(0)
                .metadata(TOPIC, InternalTopic.SHARE_GROUP_STATE)
                .topics();
        var shards = topics.find(InternalTopic.SHARE_GROUP_STATE).partitions();
        var key = new ShareKey(VerifyingShareGroup.GROUP, topics.find(TOPIC).topicId(), 0);
        int index = Utils.abs(key.coordinatorKey().hashCode()) % shards.size();
        return shards.stream()
                .filter(shard -> shard.partitionIndex() == index)
                .findAny()
                .orElseThrow()
                .leaderId();
    }
}
