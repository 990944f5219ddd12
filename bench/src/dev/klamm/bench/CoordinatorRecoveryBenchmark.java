package dev.klamm.bench;

import dev.klamm.metadata.InternalTopic;
import dev.klamm.testing.ProcessCluster;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.utils.Utils;

/** Kills a broker that coordinates a million offsets, and measures the seconds until all of them are served again. */
record CoordinatorRecoveryBenchmark(ProcessCluster cluster) {
    private static final int GROUPS = 10_000;
    private static final int PARTITIONS = 100;
    private static final long OFFSET = 42;

    double seconds() throws Exception {
        OffsetRequests.awaitCoordinators(cluster);
        var requests = new OffsetRequests(BenchmarkTopic.create(cluster, PARTITIONS, Map.of()));
        int victimId = (cluster.controllerId() + 1) % cluster.brokers().size();
        ProcessCluster.Node victim = cluster.brokers().get(victimId);
        List<String> lastGroups = fill(requests, victimId);

        long startNanos = System.nanoTime();
        victim.process().kill();
        cluster.await("the next coordinators", Duration.ofMillis(20), () -> {
            for (ProcessCluster.Node survivor : cluster.brokers()) {
                if (!survivor.equals(victim)) {
                    removeServed(requests, survivor, lastGroups);
                }
            }
            return lastGroups.isEmpty();
        });
        return (System.nanoTime() - startNanos) / 1e9;
    }

    /**
     * Commits offsets for groups that this broker coordinates. Returns the last group written to each of its partitions
     * of {@code __consumer_offsets}.
     */
    private List<String> fill(OffsetRequests requests, int brokerId) throws IOException {
        ProcessCluster.Node node = cluster.brokers().get(brokerId);
        Map<Integer, Integer> leaders = new HashMap<>();
        for (MetadataResponsePartition partition : node.metadata(InternalTopic.CONSUMER_OFFSETS)
                .topics()
                .find(InternalTopic.CONSUMER_OFFSETS)
                .partitions()) {
            leaders.put(partition.partitionIndex(), partition.leaderId());
        }
        if (!leaders.containsValue(brokerId)) {
            throw new IllegalStateException("Broker " + brokerId + " coordinates nothing.");
        }
        Map<Integer, String> last = new HashMap<>();
        try (var connection = new LoadConnection(node.port())) {
            for (int candidate = 0, filled = 0; filled < GROUPS; candidate++) {
                String group = "load-" + candidate;
                int partition = Utils.abs(group.hashCode()) % leaders.size();
                if (leaders.getOrDefault(partition, -1) == brokerId) {
                    connection.send(requests.commit(group, OFFSET));
                    requests.receiveCommitted(connection);
                    last.put(partition, group);
                    filled++;
                }
            }
        }
        return new ArrayList<>(last.values());
    }

    private static void removeServed(OffsetRequests requests, ProcessCluster.Node node, List<String> groups)
            throws IOException {
        try (var connection = new LoadConnection(node.port())) {
            for (String group : List.copyOf(groups)) {
                if (requests.isServed(connection, group, OFFSET)) {
                    groups.remove(group);
                }
            }
        }
    }
}
