package dev.klamm.controller.channel;

import dev.klamm.config.Settings;
import dev.klamm.controller.mirror.MirroredPartition;
import dev.klamm.controller.term.ControllerContext;
import dev.klamm.controller.term.LiveBroker;
import dev.klamm.ops.PartitionLists;
import dev.klamm.peer.Peer;
import dev.klamm.protocol.Apis;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.DescribeLogDirsRequestData;
import org.apache.kafka.common.message.DescribeLogDirsRequestData.DescribableLogDirTopic;
import org.apache.kafka.common.message.DescribeLogDirsResponseData;

/** The sizes of the logs of moving partitions, as their brokers last gave them. One request a broker is under way. */
public final class ReplicaSizes {
    private static final short VERSION = 4;

    private final ControllerContext context;
    private final Map<LiveBroker, Peer> peers = new HashMap<>();
    private final Set<LiveBroker> asked = new HashSet<>();
    private final Map<Integer, Map<TopicPartition, Long>> sizes = new HashMap<>();

    public ReplicaSizes(ControllerContext context) {
        this.context = context;
    }

    /** 0 if the broker has not given it. */
    public long of(TopicPartition partition, int brokerId) {
        return sizes.getOrDefault(brokerId, Map.of()).getOrDefault(partition, 0L);
    }

    /** Asks the brokers of these partitions, and does not wait. */
    public void measure(List<MirroredPartition> partitions) {
        Map<LiveBroker, List<TopicPartition>> wanted = new LinkedHashMap<>();
        for (MirroredPartition partition : partitions) {
            for (int id : partition.replicas().all()) {
                LiveBroker broker = context.brokers().get(id);
                if (broker != null) {
                    wanted.computeIfAbsent(broker, first -> new ArrayList<>()).add(partition.name());
                }
            }
        }
        for (LiveBroker broker : List.copyOf(peers.keySet())) {
            if (!wanted.containsKey(broker)) {
                Objects.requireNonNull(peers.remove(broker)).close();
            }
        }
        wanted.forEach((broker, own) -> {
            if (asked.add(broker)) {
                ask(broker, own);
            }
        });
    }

    /** Closes the connections, and forgets the sizes. */
    public void clear() {
        measure(List.of());
        sizes.clear();
    }

    private void ask(LiveBroker broker, List<TopicPartition> partitions) {
        var request = new DescribeLogDirsRequestData();
        request.topics()
                .addAll(PartitionLists.byTopic(
                        partitions,
                        (topic, indexes) ->
                                new DescribableLogDirTopic().setTopic(topic).setPartitions(indexes)));
        Peer peer = peers.computeIfAbsent(
                broker, first -> context.dial().apply(broker.registration().endpoint()));
        long timeoutMs = context.config().get(Settings.CONTROLLER_SOCKET_TIMEOUT_MS);
        context.guard().onComplete(peer.send(Apis.DESCRIBE_LOG_DIRS, VERSION, request, timeoutMs), outcome -> {
            asked.remove(broker);
            if (outcome.succeeded() && peers.containsKey(broker)) {
                sizes.put(broker.id(), sizesIn(outcome.result()));
            }
        });
    }

    private static Map<TopicPartition, Long> sizesIn(DescribeLogDirsResponseData response) {
        Map<TopicPartition, Long> found = new HashMap<>();
        response.results().stream()
                .flatMap(directory -> directory.topics().stream())
                .forEach(topic -> topic.partitions().stream()
                        .filter(log -> !log.isFutureKey())
                        .forEach(log -> found.put(
                                new TopicPartition(topic.name(), log.partitionIndex()), log.partitionSize())));
        return found;
    }
}
