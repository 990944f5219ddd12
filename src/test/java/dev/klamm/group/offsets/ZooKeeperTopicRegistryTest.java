package dev.klamm.group.offsets;

import static dev.klamm.group.common.TopicRegistry.DELETED;
import static dev.klamm.group.offsets.ZooKeeperTopicRegistry.CATCH_UP_MS;
import static dev.klamm.group.offsets.ZooKeeperTopicRegistry.PAUSE_MS;
import static dev.klamm.group.offsets.ZooKeeperTopicRegistry.TIMEOUT_MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.group.MemoryTopicNodes;
import dev.klamm.group.common.TopicRegistry;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.protocol.UpdateMetadata;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class ZooKeeperTopicRegistryTest {
    private static final Uuid ID = new Uuid(1, 1);

    private final ManualLoop loop = new ManualLoop();
    private final MemoryTopicNodes zooKeeper = new MemoryTopicNodes();
    private final MetadataCache metadata = new MetadataCache();
    private boolean leaseHeld = true;
    private final TopicRegistry registry = new ZooKeeperTopicRegistry(loop, zooKeeper, metadata, nowMs -> leaseHeld);

    @Test
    void aServerThatLagsDoesNotMakeATopicLookDeletedNorDoesAnUnreadableNode() {
        zooKeeper.create("new", ID);
        zooKeeper.create("ancient", Uuid.ZERO_UUID);
        zooKeeper.onLeader.put(ZnodePaths.topic("garbled"), new byte[] {'{'});

        assertThat(registry.idsOf(Set.of("new", "ancient", "garbled", "gone")).result())
                .isEqualTo(Map.of("new", ID, "gone", DELETED));
    }

    @Test
    void aMarkForDeletionCountsOnceTheControllerHasAcceptedIt() {
        for (String topic : List.of("accepted", "requested")) {
            zooKeeper.create(topic, ID);
            zooKeeper.markedForDeletion.add(topic);
        }
        var partition = new UpdateMetadata.Partition(0, 1, 1, 0, List.of(1), 0, List.of(1), List.of());
        var topics = List.of(new UpdateMetadata.Topic("requested", ID, List.of(partition)));
        metadata.update(new UpdateMetadata.Request(1, false, UpdateMetadata.INCREMENTAL, 1, 1, topics, List.of(), 0));

        assertThat(registry.idsOf(Set.of("accepted", "requested")).result())
                .isEqualTo(Map.of("accepted", DELETED, "requested", ID));
    }

    @Test
    void lookupsShareAReadAndNoneWaitsBeyondItsTimeout() {
        Promise<Void> reconnected = zooKeeper.disconnect();
        var first = registry.idsOf(Set.of("a"));
        loop.run(TIMEOUT_MS - 1);
        var second = registry.idsOf(Set.of("b"));
        var third = registry.idsOf(Set.of("c"));
        assertThat(first.isComplete()).isFalse();

        loop.run(1);
        reconnected.complete();

        assertThat(first.failed()).isTrue();
        assertThat(second.result()).containsEntry("b", DELETED);
        assertThat(third.result()).containsEntry("c", DELETED);
        assertThat(zooKeeper.writes()).isEqualTo(2);
    }

    @Test
    void theMetadataIsInDoubtFromTheEndOfAPauseUntilItHasHadTimeToCatchUp() {
        loop.run(10 * PAUSE_MS);
        assertThat(registry.isMetadataPossiblyStale()).isFalse();

        loop.nowMs += PAUSE_MS + 1;
        assertThat(registry.isMetadataPossiblyStale()).isTrue();
        loop.run(CATCH_UP_MS);
        assertThat(registry.isMetadataPossiblyStale()).isTrue();
        loop.run(1);
        assertThat(registry.isMetadataPossiblyStale()).isFalse();
    }

    @Test
    void theMetadataIsInDoubtWithoutALeaseUnlessZooKeeperIsDown() {
        leaseHeld = false;
        assertThat(registry.isMetadataPossiblyStale()).isTrue();

        Promise<Void> reconnected = zooKeeper.disconnect();
        var unanswered = registry.idsOf(Set.of("a"));
        loop.run(TIMEOUT_MS);
        assertThat(unanswered.failed()).isTrue();
        assertThat(registry.isMetadataPossiblyStale()).isFalse();

        reconnected.complete();
        leaseHeld = true;
        loop.run(PAUSE_MS);
        leaseHeld = false;
        assertThat(registry.isMetadataPossiblyStale()).isTrue();
    }

    private static final class ManualLoop implements Loop {
        private record Task(long atMs, Runnable action) {}

        private final List<Task> tasks = new ArrayList<>();
        long nowMs;

        void run(long ms) {
            for (long step = 0; step < ms; step++) {
                nowMs++;
                List<Task> due =
                        tasks.stream().filter(task -> task.atMs() <= nowMs).toList();
                tasks.removeAll(due);
                due.forEach(task -> task.action().run());
            }
        }

        @Override
        public long nowMs() {
            return nowMs;
        }

        @Override
        public long wallClockMs() {
            return nowMs;
        }

        @Override
        public void execute(Runnable action) {
            tasks.add(new Task(nowMs, action));
        }

        @Override
        public Timer schedule(long delayMs, Runnable action) {
            var task = new Task(nowMs + delayMs, action);
            tasks.add(task);
            return () -> tasks.remove(task);
        }
    }
}
