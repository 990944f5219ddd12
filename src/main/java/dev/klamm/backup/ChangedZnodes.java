package dev.klamm.backup;

import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.zookeeper.SessionClient;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Collects the paths of the {@link CopiedZnodes} that have changed. Most come from watches. Those of topics come from
 * the controller's metadata, since a watch on their tree would send each broker an event for each partition of a
 * failover. The watches run on the client's loop, and one other thread makes all other calls.
 */
final class ChangedZnodes {
    /** Beyond this, a new snapshot costs about as much as reading each. */
    private static final int MAX_PATHS = 100_000;

    private static final String TOPIC_CONFIGS = ZnodePaths.topicConfig("");

    private Set<String> paths = new HashSet<>();
    private ClusterImage compared = ClusterImage.EMPTY;
    private int leaderEpoch;

    /** To be called once, on the client's loop. */
    void watch(SessionClient client) {
        for (CopiedZnodes.Tree tree : CopiedZnodes.TREES) {
            if (tree.depth() == 0) {
                client.watch(tree.root(), () -> add(tree.root()));
            } else if (tree.root().equals(ZnodePaths.DELETE_TOPICS)) {
                client.watchTree(ZnodePaths.ADMIN, this::add); // The controller watches the root itself.
            } else if (!tree.root().equals(ZnodePaths.TOPICS)) {
                client.watchTree(tree.root(), this::add);
            }
        }
    }

    /** Adds the topics whose replicas differ from those of the last image. Images share their unchanged topics. */
    @SuppressWarnings("ReferenceEquality")
    void compareWith(ClusterImage image) {
        if (image == compared) {
            return;
        }
        for (TopicInfo topic : image.topics()) {
            TopicInfo before = compared.topic(topic.name());
            if (topic != before) {
                topic.partitions().values().forEach(each -> leaderEpoch = Math.max(leaderEpoch, each.leaderEpoch()));
                if (before == null
                        || !before.id().equals(topic.id())
                        || !replicasOf(before).equals(replicasOf(topic))) {
                    add(ZnodePaths.topic(topic.name()));
                }
            }
        }
        compared.topics().stream()
                .filter(topic -> image.topic(topic.name()) == null)
                .forEach(topic -> add(ZnodePaths.topic(topic.name())));
        compared = image;
    }

    /** The highest of any partition in the images so far. */
    int leaderEpoch() {
        return leaderEpoch;
    }

    synchronized boolean isEmpty() {
        return paths.isEmpty();
    }

    /** The paths since the last call. Empty if there were too many to keep, so that any znode may have changed. */
    synchronized Optional<List<String>> take() {
        Set<String> taken = paths;
        paths = new HashSet<>();
        return taken.size() < MAX_PATHS ? Optional.of(List.copyOf(taken)) : Optional.empty();
    }

    private synchronized void add(String path) {
        if (paths.size() < MAX_PATHS && CopiedZnodes.include(path)) {
            paths.add(path);
            // A topic is created and removed with its config, and the controller announces neither at that moment.
            if (path.startsWith(TOPIC_CONFIGS)) {
                paths.add(ZnodePaths.topic(path.substring(TOPIC_CONFIGS.length())));
            }
        }
    }

    private static List<List<Integer>> replicasOf(TopicInfo topic) {
        return topic.partitions().values().stream().map(PartitionInfo::replicas).toList();
    }
}
