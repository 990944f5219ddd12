package dev.klamm.simulation;

import dev.klamm.zookeeper.znode.ReassignmentZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;

/**
 * Reassigns partitions, changes their replication factors, cancels reassignments and asks for elections, all at random.
 */
final class SimulatedOperator {
    private final SimulatedCluster cluster;
    private final SimulatedWorld world;
    private final List<TopicPartition> partitions;
    private final int fewestReplicas;
    private boolean stopped;

    SimulatedOperator(SimulatedCluster cluster, List<TopicPartition> partitions, int fewestReplicas) {
        this.cluster = cluster;
        this.world = cluster.world;
        this.partitions = partitions;
        this.fewestReplicas = fewestReplicas;
    }

    static List<Integer> someBrokers(SimulatedCluster cluster, int count) {
        List<Integer> ids = new ArrayList<>(
                cluster.brokers().stream().map(broker -> broker.id).toList());
        Collections.shuffle(ids, cluster.world.random);
        return List.copyOf(ids.subList(0, count));
    }

    void start() {
        actLater(world.oneOf(List.of(50, 300, 1000)));
    }

    void stop() {
        stopped = true;
    }

    private void actLater(int meanPauseMs) {
        world.after(world.between(1, 2 * meanPauseMs), () -> {
            if (!stopped) {
                act(world.oneOf(partitions));
                actLater(meanPauseMs);
            }
        });
    }

    private void act(TopicPartition partition) {
        List<Integer> target = someBrokers(
                cluster, world.between(fewestReplicas, cluster.brokers().size()));
        switch (world.between(1, 5)) {
            case 1 -> cluster.reassign(partition, null);
            case 2 -> cluster.elect(ElectionType.PREFERRED, partition);
            case 3 -> writePlan(partition, target);
            default -> cluster.reassign(partition, target);
        }
    }

    private void writePlan(TopicPartition partition, List<Integer> target) {
        if (!cluster.has(ZnodePaths.REASSIGN_PARTITIONS)) {
            world.note("a plan moves " + partition + " to " + target);
            cluster.zooKeeper.write(Write.create(
                    ZnodePaths.REASSIGN_PARTITIONS, new ReassignmentZnode(Map.of(partition, target)).toBytes()));
        }
    }
}
