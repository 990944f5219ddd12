package dev.klamm.controller;

import static dev.klamm.metadata.PartitionInfo.NO_LEADER;

import dev.klamm.config.Settings;
import dev.klamm.metadata.BrokerInfo;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.zookeeper.BrokerZnode;
import dev.klamm.zookeeper.TopicZnode;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;

/** The changes that the controller makes to topics' own znodes: missing ids, and more replicas for internal topics. */
final class TopicUpkeep {
    /** A topic's znode and its partitions' states change in one request, which must stay small. */
    private static final int MOST_PARTITIONS_A_STEP = 500;

    private final Term term;
    private final Cluster cluster;
    private final TopicReader reader;
    private final Map<String, Integer> wantedFactors;

    TopicUpkeep(Term term, TopicReader reader) {
        this.term = term;
        this.cluster = term.cluster();
        this.reader = reader;
        this.wantedFactors =
                Map.of(TopicInfo.CONSUMER_OFFSETS, term.config().get(Settings.OFFSETS_TOPIC_REPLICATION_FACTOR));
    }

    Future<Void> assignMissingIds() {
        List<FencedWriter.Unit> units = new ArrayList<>();
        for (Topic topic : cluster.topics()) {
            if (!topic.deleting && topic.id.equals(Uuid.ZERO_UUID)) {
                units.add(rewrite(topic, term.outside().randomIds().get(), Map.of()));
            }
        }
        return term.writer().write(units);
    }

    Future<Void> growInternalTopics() {
        List<Future<Void>> steps = new ArrayList<>();
        wantedFactors.forEach((name, factor) -> {
            Topic topic = cluster.topic(name);
            if (topic != null && !topic.deleting && cluster.brokers.size() > 1) {
                steps.add(grow(topic, factor));
            }
        });
        return Future.join(steps).mapEmpty();
    }

    private Future<Void> grow(Topic topic, int factor) {
        List<Partition> wanting = topic.partitions.values().stream()
                .filter(partition -> partition.replicas.all().size() < factor && mayGrow(partition))
                .toList();
        if (wanting.isEmpty()) {
            return Future.succeededFuture();
        }
        ReplicaGrowth growth = growthOf(topic);
        Map<Partition, List<Integer>> grown = new LinkedHashMap<>();
        var changes = new StateChanges(term, reader);
        for (Partition partition : wanting) {
            List<Integer> replicas = growth.grow(partition.replicas.all(), factor);
            if (!replicas.equals(partition.replicas.all()) && grown.size() < MOST_PARTITIONS_A_STEP) {
                grown.put(partition, replicas);
                // Brokers take up new replicas only with a new leader epoch.
                changes.put(partition, partition.state.inNextLeaderEpoch());
            }
        }
        return grown.isEmpty() ? Future.succeededFuture() : changes.storeWith(rewrite(topic, topic.id, grown));
    }

    private static boolean mayGrow(Partition partition) {
        return partition.state.leader() != NO_LEADER
                && !partition.replicas.all().isEmpty()
                && partition.replicas.adding().isEmpty()
                && partition.replicas.removing().isEmpty();
    }

    private ReplicaGrowth growthOf(Topic topic) {
        List<BrokerInfo> online = new ArrayList<>();
        for (Broker broker : cluster.brokers.values()) {
            if (broker.state() == ReplicaState.ONLINE) {
                BrokerZnode details = broker.registration.details();
                online.add(new BrokerInfo(broker.id(), details.endpoints(), details.rack()));
            }
        }
        return new ReplicaGrowth(
                online,
                topic.partitions.values().stream()
                        .map(partition -> partition.replicas.all())
                        .toList());
    }

    private FencedWriter.Unit rewrite(Topic topic, Uuid id, Map<Partition, List<Integer>> newReplicas) {
        Runnable onStored = () -> {
            topic.id = id;
            topic.version++;
            cluster.put(topic);
            newReplicas.forEach((partition, replicas) -> {
                partition.replicas = TopicZnode.Replicas.of(replicas);
                cluster.reconsider(partition);
            });
        };
        return new FencedWriter.Unit(
                List.of(topic.rewrite(id, newReplicas)), onStored, () -> reader.markStale(topic.name));
    }
}
