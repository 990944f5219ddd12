package dev.klamm.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.apache.curator.framework.CuratorFramework;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;

/** Full load and no fault, under which nobody should be suspected and nothing elected. */
record Steady(Cluster cluster) {
    private static final Duration ROUND = Duration.ofSeconds(10);

    Map<Figure, Double> run(Duration duration) throws Exception {
        // The loaded topics come and go. This one stays, and any broker that is suspected raises its epochs.
        Topic witness = Topic.create(cluster, Shape.REPLICATED.partitions(), Shape.REPLICATED.configs());
        long controllerEpoch = controllerEpoch();
        long leaderEpochs = sumOfLeaderEpochs(witness);
        Writing writing = new Writing(cluster, Shape.REPLICATED, cost -> Map.of());
        double brokenRounds = 0;
        long endNanos = System.nanoTime() + duration.toNanos();
        while (System.nanoTime() - endNanos < 0) {
            try {
                writing.write(ROUND);
            } catch (ApiException refusal) {
                System.err.println("A write was refused: " + refusal);
                brokenRounds++;
                writing.cleanUp();
            }
        }
        writing.cleanUp();
        return Map.of(
                Figure.STEADY_CONTROLLERS, (double) (controllerEpoch() - controllerEpoch),
                Figure.STEADY_LEADERS, (double) (sumOfLeaderEpochs(witness) - leaderEpochs),
                Figure.STEADY_REFUSALS, brokenRounds);
    }

    private long controllerEpoch() throws Exception {
        try (CuratorFramework zooKeeper = cluster.connectToZooKeeper()) {
            return Long.parseLong(new String(zooKeeper.getData().forPath("/controller_epoch"), UTF_8));
        }
    }

    private long sumOfLeaderEpochs(Topic topic) throws IOException {
        return cluster.brokers().get(0).metadata(topic.name()).topics().find(topic.name()).partitions().stream()
                .mapToLong(MetadataResponsePartition::leaderEpoch)
                .sum();
    }
}
