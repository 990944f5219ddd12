package dev.klamm.bench;

import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.ProcessCluster;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * Injects a fault into a cluster under a steady writer, and measures the longest pause in seconds. Each fault gets a
 * new topic, so that every broker leads some partitions. Afterwards all replicas are in sync again.
 */
record FailoverBenchmark(ProcessCluster cluster) {
    /** How long writes must have flowed before a pause counts as over. */
    private static final Duration SETTLE = Duration.ofSeconds(1);

    double killLeader() throws Exception {
        return outage(notTheController(), ChildProcess::kill, ChildProcess::start);
    }

    double killController() throws Exception {
        return outage(cluster.controllerId(), ChildProcess::kill, ChildProcess::start);
    }

    double freezeLeader() throws Exception {
        return outage(notTheController(), ChildProcess::freeze, ChildProcess::thaw);
    }

    double freezeController() throws Exception {
        return outage(cluster.controllerId(), ChildProcess::freeze, ChildProcess::thaw);
    }

    double rollingRestart() throws Exception {
        BenchmarkTopic topic = newTopic();
        return longestPause(topic, () -> {
            for (ProcessCluster.Node node : cluster.brokers()) {
                node.process().terminate();
                node.process().start();
                cluster.awaitWhole(topic.name());
            }
        });
    }

    private double outage(int brokerId, Consumer<ChildProcess> fault, Consumer<ChildProcess> repair) throws Exception {
        ChildProcess victim = cluster.brokers().get(brokerId).process();
        BenchmarkTopic topic = newTopic();
        double seconds = longestPause(topic, () -> fault.accept(victim));
        repair.accept(victim);
        cluster.awaitWhole(topic.name());
        topic.delete();
        return seconds;
    }

    private double longestPause(BenchmarkTopic topic, Runnable fault) {
        try (PauseProbe probe = new PauseProbe(cluster, topic)) {
            awaitFlow(probe);
            probe.takeLongestPauseSeconds();
            fault.run();
            awaitFlow(probe);
            return probe.takeLongestPauseSeconds();
        }
    }

    private void awaitFlow(PauseProbe probe) {
        Duration poll = Duration.ofMillis(50);
        long nowNanos = probe.nowNanos();
        cluster.await("writes to resume", poll, () -> probe.hasPassed(nowNanos));
        long settledNanos = probe.nowNanos() + SETTLE.toNanos();
        cluster.await("writes to go on", poll, () -> probe.hasPassed(settledNanos));
    }

    private BenchmarkTopic newTopic() throws Exception {
        return BenchmarkTopic.create(cluster, ProduceShape.REPLICATED.partitions(), ProduceShape.REPLICATED.configs());
    }

    private int notTheController() throws Exception {
        return (cluster.controllerId() + 1) % cluster.brokers().size();
    }
}
