package dev.klamm.simulation;

import static dev.klamm.simulation.ShareLedger.GROUP;
import static dev.klamm.simulation.ShareLedger.TOPIC;

import dev.klamm.metadata.InternalTopic;
import dev.klamm.share.state.ShareKey;
import dev.klamm.share.state.ShareStateClient;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;

/** One seeded run of a share group under faults, from its first member to the audit of what became of each record. */
final class ShareSimulation {
    private static final Map<String, String> SETTINGS = Map.of(
            "min.insync.replicas", "2",
            "leader.imbalance.check.interval.seconds", "3",
            "share.coordinator.write.timeout.ms", "600",
            "group.share.min.heartbeat.interval.ms", "200",
            "group.share.heartbeat.interval.ms", "200",
            "group.share.min.session.timeout.ms", "2000",
            "group.share.session.timeout.ms", "2000",
            "group.share.assignment.interval.ms", "100",
            "group.share.min.record.lock.duration.ms", "1000",
            "group.share.record.lock.duration.ms", "1000");

    private static final int MIN_ISR = 2;
    private static final long FAULTY_MS = 7000;

    private ShareSimulation() {}

    /** A cluster whose brokers serve share groups once they are started. */
    static SimulatedCluster plan(SimulatedWorld world, DisabledRule disabledRule, Map<String, String> overrides) {
        Map<String, String> settings = new HashMap<>(SETTINGS);
        settings.putAll(overrides);
        var cluster = new SimulatedCluster(world, disabledRule, settings);
        cluster.features.onFinalized();
        cluster.shares = new ShareLedger(cluster, world.between(2, 5), world.chance(0.7));
        return cluster;
    }

    /** Creates the topics that the group needs beside the one that it reads. */
    static void createOwnTopics(SimulatedCluster cluster, Supplier<List<Integer>> replicas) {
        cluster.createTopic(InternalTopic.CONSUMER_OFFSETS, List.of(replicas.get()), Map.of());
        cluster.createTopic(InternalTopic.SHARE_GROUP_STATE, List.of(replicas.get(), replicas.get()), Map.of());
        cluster.createTopic(
                ShareLedger.DEAD_LETTERS,
                List.of(replicas.get()),
                Map.of("errors.deadletterqueue.group.enable", "true"));
        cluster.brokers()
                .forEach(broker -> broker.disk.observer = new FakeDisk.Observer() {
                    @Override
                    public void onWritten(FakeLog log) {
                        cluster.shares.onWritten(log);
                    }
                });
    }

    /** Throws an {@link InvariantViolation} if an invariant breaks, and otherwise returns the cluster as it ended. */
    static SimulatedCluster run(long seed, DisabledRule disabledRule) {
        var world = new SimulatedWorld(seed);
        SimulatedCluster cluster = plan(world, disabledRule, Map.of()).start(Simulation.REPLICAS + world.between(0, 1));
        createOwnTopics(cluster, () -> SimulatedOperator.someBrokers(cluster, Simulation.REPLICAS));
        cluster.createTopic(TOPIC, MirroredClusters.someAssignment(cluster, world.between(1, 2)), Map.of());
        cluster.settle();
        List<TopicPartition> all = List.copyOf(cluster.assignment().keySet());
        List<TopicPartition> jobs =
                all.stream().filter(each -> each.topic().equals(TOPIC)).toList();
        for (int i = 0; i < ShareLedger.WINDOW; i++) {
            cluster.clients.writeSomewhere(jobs.get(0));
        }
        jobs.forEach(cluster.clients::start);

        var erratic = new AtomicBoolean(true);
        for (int members = world.between(1, 4); members > 0; members--) {
            var unused = new SimulatedShareMember(cluster, erratic::get);
        }
        var faults = new RandomFaults(cluster, all, MIN_ISR);
        var operator = new SimulatedOperator(cluster, world.chance(0.5) ? all : jobs, MIN_ISR);
        faults.start();
        if (world.chance(0.5)) {
            operator.start();
        }
        world.runFor(FAULTY_MS);
        operator.stop();
        cluster.clients.stop();
        faults.stop();
        erratic.set(false);
        world.note("the faults have stopped");

        cluster.settle();
        jobs.forEach(cluster::write);
        jobs.forEach(partition -> awaitFinished(cluster, partition));
        cluster.settleAndAudit();
        jobs.forEach(cluster.shares::audit);
        awaitReleasedSlices(cluster, jobs);
        return cluster;
    }

    static ShareKey keyOf(SimulatedCluster cluster, TopicPartition partition) {
        return new ShareKey(GROUP, cluster.topicId(partition.topic()), partition.partition());
    }

    /** Waits until the stored start offset is the end of the log. */
    static void awaitFinished(SimulatedCluster cluster, TopicPartition partition) {
        SimulatedWorld world = cluster.world;
        long endMs = world.nowMs() + SimulatedCluster.AWAIT_TIMEOUT_MS;
        while (true) {
            ShareStateClient states =
                    cluster.broker(cluster.state(partition).leader()).sharing().states;
            var summary =
                    cluster.await(states.summarize(keyOf(cluster, partition)).otherwise(Optional.empty()));
            if (summary.filter(state ->
                            state.startOffset() == cluster.leadersLog(partition).endOffset())
                    .isPresent()) {
                return;
            } else if (world.nowMs() > endMs) {
                world.violate(
                        Invariant.RECOVERS_ONCE_FAULTS_STOP, "the group is stuck in " + partition + " at " + summary);
            }
            world.runFor(200);
        }
    }

    private static void awaitReleasedSlices(SimulatedCluster cluster, List<TopicPartition> partitions) {
        List<FakeLog> logs = cluster.brokers().stream()
                .flatMap(broker -> partitions.stream().map(broker.disk::log))
                .filter(Objects::nonNull)
                .toList();
        if (!cluster.world.runUntil(() -> logs.stream().allMatch(log -> log.openSlices() == 0), 5000)) {
            cluster.world.violate(
                    Invariant.EVERY_SLICE_IS_RELEASED,
                    "the logs have " + logs.stream().map(FakeLog::openSlices).toList() + " open");
        }
        cluster.world.runFor(0);
    }
}
