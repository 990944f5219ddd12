package dev.klamm.controller;

import static java.util.Objects.requireNonNull;

import dev.klamm.loop.FaultLog;
import dev.klamm.loop.Loop;
import dev.klamm.zookeeper.ConfigZnode;
import dev.klamm.zookeeper.DeletionZnode;
import dev.klamm.zookeeper.PartitionStateZnode;
import dev.klamm.zookeeper.TopicZnode;
import dev.klamm.zookeeper.Znode;
import dev.klamm.zookeeper.Znodes;
import dev.klamm.zookeeper.ZooKeeperClient;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the topics in the mirror as they are in ZooKeeper, reading only what may have changed. */
final class TopicReader {
    private static final Logger LOG = LoggerFactory.getLogger(TopicReader.class);
    private static final long UNREADABLE_RETRY_MS = 30_000;

    private final FaultLog faults = new FaultLog(LOG);
    private final Cluster cluster;
    private final ZooKeeperClient zookeeper;
    private final Loop loop;
    private final Runnable onStale;
    /** Each topic in ZooKeeper, readable or not, with what ends the watch on it. */
    private final Map<String, Runnable> watches = new TreeMap<>();

    private final Set<String> awaitingRetry = new TreeSet<>();
    private final TopicPolicies policies;
    private final Freshness listFreshness = new Freshness();
    private boolean closed;

    /** {@code onStale} is called when a watch or a timer of this reader calls for {@link #refreshTopics}. */
    TopicReader(ZooKeeperClient zookeeper, Cluster cluster, TopicPolicies policies, Loop loop, Runnable onStale) {
        this.zookeeper = zookeeper;
        this.cluster = cluster;
        this.loop = loop;
        this.onStale = onStale;
        this.policies = policies;
    }

    void markListStale() {
        listFreshness.markStale();
    }

    boolean isListed(String topic) {
        return watches.containsKey(topic);
    }

    void close() {
        closed = true;
        watches.values().forEach(Runnable::run);
    }

    Future<Void> refreshList() {
        return listFreshness.readIfStale(this::readList);
    }

    private Future<Void> readList() {
        // In this order, a marker is never seen without its topic just because both are new.
        Future<List<String>> markers = zookeeper.children(Znodes.DELETE_TOPICS);
        Future<List<String>> names = zookeeper.children(Znodes.TOPICS);
        return Future.all(markers, names)
                .compose(all -> readMarkers(markers.result()))
                .<Void>map(read -> {
                    cluster.onDeletionMarkersRead(read);
                    applyList(new TreeSet<>(names.result()));
                    return null;
                });
    }

    private Future<Map<String, DeletionZnode>> readMarkers(List<String> names) {
        return zookeeper
                .getAllSmall(names.stream().map(Znodes::deleteTopic).toList())
                .map(nodes -> {
                    Map<String, DeletionZnode> markers = new HashMap<>();
                    for (int i = 0; i < names.size(); i++) {
                        String name = names.get(i);
                        nodes.get(i).ifPresent(node -> markers.put(name, DeletionZnode.parse(node.data())));
                    }
                    return markers;
                });
    }

    Future<Void> refreshTopics() {
        List<String> names =
                cluster.takeStaleTopics().stream().filter(this::isListed).toList();
        List<Future<Void>> reads = new ArrayList<>();
        for (String name : names) {
            reads.add(read(name).andThen(outcome -> {
                if (outcome.failed()) {
                    cluster.markStale(name);
                }
            }));
        }
        return Future.join(reads).mapEmpty();
    }

    private void applyList(Set<String> names) {
        for (String name : List.copyOf(watches.keySet())) {
            if (!names.contains(name)) {
                requireNonNull(watches.remove(name)).run();
                forget(name);
            }
        }
        for (String name : names) {
            if (!closed && !isListed(name)) {
                cluster.markStale(name);
                watches.put(name, zookeeper.watch(Znodes.topic(name), () -> {
                    cluster.markStale(name);
                    onStale.run();
                }));
            }
        }
    }

    private Future<Void> read(String name) {
        Future<Optional<Znode>> node = zookeeper.get(Znodes.topic(name));
        Future<Optional<Znode>> config = zookeeper.get(Znodes.topicConfig(name));
        Future<List<String>> children = zookeeper.children(Znodes.partitions(name));
        return Future.all(node, config, children)
                .compose(all -> {
                    if (node.result().isEmpty()) {
                        forget(name);
                        return Future.succeededFuture();
                    }
                    return new TopicRead(name, node.result().get(), config.result(), children.result()).finish();
                })
                .onSuccess(read -> faults.ended(name, "The znodes of topic {} can be read again.", name))
                .recover(failure -> {
                    if (!(failure instanceof IllegalArgumentException)) {
                        return Future.failedFuture(failure);
                    }
                    onUnreadable(name, failure);
                    return Future.succeededFuture();
                });
    }

    /** What is known of the topic stays in force. No watch would tell of a mended state, so it is read again later. */
    private void onUnreadable(String name, Throwable cause) {
        faults.warn(
                name,
                "The controller skips changes to topic {} until its znodes are mended. {}",
                name,
                cause.getMessage());
        Topic known = cluster.topic(name);
        if (known != null) {
            known.onUnreadable();
        }
        if (awaitingRetry.add(name)) {
            loop.schedule(UNREADABLE_RETRY_MS, () -> {
                awaitingRetry.remove(name);
                cluster.markStale(name);
                onStale.run();
            });
        }
    }

    private void forget(String name) {
        Topic topic = cluster.topic(name);
        if (topic != null) {
            cluster.remove(topic);
        }
    }

    /** Changes the picture only once all is read and parsed, since requests to brokers are built from it meanwhile. */
    private final class TopicRead {
        private final Topic topic;
        private final Znode node;
        private final TopicZnode assignment;
        private final Optional<Map<String, String>> overrides;
        private final Set<String> partitionNodes;

        TopicRead(String name, Znode node, Optional<Znode> config, List<String> partitionNodes) {
            this.node = node;
            this.assignment = TopicZnode.parse(node.data());
            this.overrides = config.map(found -> ConfigZnode.parse(found.data()).config());
            this.partitionNodes = Set.copyOf(partitionNodes);
            Topic known = cluster.topic(name);
            this.topic =
                    known != null && known.isStoredIn(node, assignment.id()) ? known : new Topic(name, assignment.id());
        }

        Future<Void> finish() {
            List<Integer> unread = assignment.partitions().keySet().stream()
                    .filter(this::needsReading)
                    .toList();
            Future<List<Optional<Znode>>> states = zookeeper.getAllSmall(unread.stream()
                    .map(index -> Znodes.partitionState(topic.name(), index))
                    .toList());
            Future<Boolean> hasParent = partitionNodes.isEmpty()
                    ? zookeeper.get(Znodes.partitions(topic.name())).map(Optional::isPresent)
                    : Future.succeededFuture(true);
            return Future.all(states, hasParent).map(all -> {
                List<PartitionStateZnode> parsed = parse(states.result());
                applyTopic(hasParent.result());
                for (int i = 0; i < unread.size(); i++) {
                    int epoch = states.result().get(i).map(Znode::version).orElse(Partition.NOT_STORED);
                    cluster.onStateRead(requireNonNull(topic.partition(unread.get(i))), parsed.get(i), epoch);
                }
                return null;
            });
        }

        /** A topic's partitions have few distinct states, since they share a few brokers. Each is parsed once. */
        private static List<PartitionStateZnode> parse(List<Optional<Znode>> nodes) {
            Map<ByteBuffer, PartitionStateZnode> distinct = new HashMap<>();
            return nodes.stream()
                    .map(node -> node.map(found -> distinct.computeIfAbsent(
                                    ByteBuffer.wrap(found.data()), unseen -> PartitionStateZnode.parse(found.data())))
                            .orElse(PartitionRules.NEW))
                    .toList();
        }

        private boolean needsReading(int index) {
            Partition known = topic.partition(index);
            return hasNode(index) && (known == null || known.isStale());
        }

        private void applyTopic(boolean hasPartitionsNode) {
            if (!cluster.contains(topic)) {
                forget(topic.name());
            }
            topic.onRead(node, assignment, overrides, hasPartitionsNode);
            policies.applyTo(topic);
            cluster.put(topic);
            assignment
                    .partitions()
                    .forEach((index, replicas) -> cluster.onPartitionRead(topic, index, replicas, hasNode(index)));
        }

        private boolean hasNode(int index) {
            return partitionNodes.contains(Integer.toString(index));
        }
    }
}
