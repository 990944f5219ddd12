package dev.klamm.bench;

import dev.klamm.testing.ProcessCluster;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;

/**
 * Kills the controller of three brokers that each hold every partition, so that the next controller must read and
 * update them all. The time runs until both other brokers show every partition with a live leader and without the dead
 * broker in the ISR, and a partition that the dead broker led has accepted a write.
 */
record ControllerFailoverBenchmark(ProcessCluster cluster, int partitions) {
    private static final int PARTITIONS_PER_TOPIC = 100;
    private static final Duration POLL = Duration.ofMillis(20);

    double seconds() throws Exception {
        List<String> topics = create();
        String last = topics.get(topics.size() - 1);
        int victim = cluster.controllerId();
        List<ProcessCluster.Node> survivors = new ArrayList<>(cluster.brokers());
        ProcessCluster.Node controller = survivors.remove(victim);
        int ledByVictim = partitionsOf(last, controller).stream()
                .filter(partition -> partition.leaderId() == victim)
                .findFirst()
                .orElseThrow()
                .partitionIndex();

        long startNanos = System.nanoTime();
        controller.process().kill();
        for (String topic : topics) {
            for (ProcessCluster.Node survivor : survivors) {
                cluster.await(
                        "new leaders for " + topic,
                        POLL,
                        () -> partitionsOf(topic, survivor).stream()
                                .allMatch(partition -> hasFailedOverFrom(victim, partition)));
            }
        }
        cluster.await(
                "a write to " + last,
                POLL,
                () -> takesWrite(survivors.get(0), last, ledByVictim)
                        || takesWrite(survivors.get(1), last, ledByVictim));
        return (System.nanoTime() - startNanos) / 1e9;
    }

    private List<String> create() throws Exception {
        List<String> topics = new ArrayList<>();
        while (topics.size() * PARTITIONS_PER_TOPIC < Math.max(1, partitions)) {
            String name = "takeover-" + topics.size();
            cluster.admin()
                    .createTopics(List.of(new NewTopic(name, PARTITIONS_PER_TOPIC, (short) 3)))
                    .all()
                    .get();
            cluster.awaitWhole(name);
            topics.add(name);
        }
        return topics;
    }

    private static boolean hasFailedOverFrom(int brokerId, MetadataResponsePartition partition) {
        return partition.leaderId() >= 0 && !partition.isrNodes().contains(brokerId);
    }

    private static List<MetadataResponsePartition> partitionsOf(String topic, ProcessCluster.Node node)
            throws IOException {
        var found = node.metadata(topic).topics().find(topic);
        if (found.errorCode() != 0) {
            throw new IOException(topic + " is not described: error " + found.errorCode());
        }
        return found.partitions();
    }

    private static boolean takesWrite(ProcessCluster.Node node, String topic, int partition) throws IOException {
        try (LoadConnection connection = new LoadConnection(node.port())) {
            connection.send(
                    RequestFrames.produce(0, topic, partition, RequestFrames.ACKS_ALL, RequestFrames.batch(1, 100)));
            return connection.receiveProduced().errorCode() == 0;
        }
    }
}
