package dev.klamm.simulation;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/**
 * One seeded run: clients and an operator work under random faults, then the faults stop and the cluster must recover.
 */
final class Simulation {
    static final int REPLICAS = 3;

    private static final String TOPIC = "t";
    private static final int PARTITIONS = 2;
    private static final long FAULTY_MS = 7000;

    private Simulation() {}

    /** Throws an {@link InvariantViolation} if an invariant breaks, and otherwise returns the cluster as it ended. */
    static SimulatedCluster run(long seed, DisabledRule disabledRule) {
        return run(seed, disabledRule, false);
    }

    /** The same with faults that go beyond the guarantees, so that records are lost. */
    static SimulatedCluster runWithLoss(long seed, DisabledRule disabledRule) {
        return run(seed, disabledRule, true);
    }

    private static SimulatedCluster run(long seed, DisabledRule disabledRule, boolean withLoss) {
        var world = new SimulatedWorld(seed);
        boolean moves = world.chance(0.4);
        int brokers = world.chance(moves ? 0.25 : 0.75) ? REPLICAS : REPLICAS + 1;
        int minIsr = world.oneOf(List.of(1, 2, 2, 2, 3));
        world.note(brokers + " brokers, min.insync.replicas " + minIsr);
        var cluster = new SimulatedCluster(world, disabledRule, Map.of("leader.imbalance.check.interval.seconds", "3"));
        if (withLoss) {
            cluster.invariants.expectLoss();
        }
        cluster.start(brokers);
        List<List<Integer>> assignment = Stream.generate(() -> SimulatedOperator.someBrokers(cluster, REPLICAS))
                .limit(PARTITIONS)
                .toList();
        cluster.createTopic(TOPIC, assignment, Map.of("min.insync.replicas", Integer.toString(minIsr)));
        cluster.settle();

        List<TopicPartition> partitions = List.copyOf(cluster.assignment().keySet());
        partitions.forEach(cluster.clients::start);
        var faults = new RandomFaults(cluster, partitions, minIsr);
        faults.start();
        var operator = new SimulatedOperator(cluster, partitions, minIsr);
        if (moves) {
            operator.start();
        }
        world.runFor(FAULTY_MS);
        operator.stop();
        faults.stop();
        cluster.clients.stop();

        world.note("the faults have stopped");
        cluster.settle();
        partitions.forEach(cluster::write);
        cluster.settleAndAudit();
        return cluster;
    }
}
