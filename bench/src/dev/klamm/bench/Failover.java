package dev.klamm.bench;

import dev.klamm.testing.Program;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * Hurts a cluster under a steady writer and measures the longest pause, in seconds. Each fault gets a new topic, so
 * that every broker leads some partitions, and leaves the cluster whole.
 */
record Failover(Cluster cluster) {
    /** How long writes must have flowed before a pause counts as over. */
    private static final Duration SETTLE = Duration.ofSeconds(1);

    double killLeader() throws Exception {
        return outage(notTheController(), Program::kill, Program::start);
    }

    double killController() throws Exception {
        return outage(cluster.controllerId(), Program::kill, Program::start);
    }

    double freezeLeader() throws Exception {
        return outage(notTheController(), Program::freeze, Program::thaw);
    }

    double freezeController() throws Exception {
        return outage(cluster.controllerId(), Program::freeze, Program::thaw);
    }

    double rollingRestart() throws Exception {
        Topic topic = newTopic();
        return longestPause(topic, () -> {
            for (Cluster.Broker broker : cluster.brokers()) {
                broker.process().terminate();
                broker.process().start();
                cluster.awaitWhole(topic.name());
            }
        });
    }

    private double outage(int brokerId, Consumer<Program> fault, Consumer<Program> mend) throws Exception {
        Program victim = cluster.brokers().get(brokerId).process();
        Topic topic = newTopic();
        double seconds = longestPause(topic, () -> fault.accept(victim));
        mend.accept(victim);
        cluster.awaitWhole(topic.name());
        topic.delete();
        return seconds;
    }

    private double longestPause(Topic topic, Runnable fault) {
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

    private Topic newTopic() throws Exception {
        return Topic.create(cluster, Shape.REPLICATED.partitions(), Shape.REPLICATED.configs());
    }

    private int notTheController() throws Exception {
        return (cluster.controllerId() + 1) % cluster.brokers().size();
    }
}
