package dev.klamm.bench;

import dev.klamm.testing.Program;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** One partition that grows from 1 to 10 GB: what that does to writes and to crash recovery. */
final class LongLog {
    private static final Shape ONE_PARTITION = new Shape(1, 1, 16, 1024, Frames.ACKS_LEADER, Map.of());
    private static final long GIGABYTE = 1_000_000_000;
    private static final long ROUND_BYTES = 100_000_000;
    private static final Duration AMPLE = Duration.ofMinutes(5);
    private static final int CRASHES = 3;

    private final Cluster cluster;
    private final Plan plan;
    private final Program broker;
    private final Topic topic;

    LongLog(Cluster cluster, Plan plan) throws Exception {
        this.cluster = cluster;
        this.plan = plan;
        this.broker = cluster.brokers().get(0).process();
        this.topic = Topic.create(cluster, 1, Map.of("segment.bytes", String.valueOf(Integer.MAX_VALUE)));
    }

    Map<Figure, Double> run() throws Exception {
        Map<Figure, Double> figures = new EnumMap<>(Figure.class);
        growTo(GIGABYTE);
        figures.put(Figure.RECOVERY_SHORT_LOG, recoverySeconds(ROUND_BYTES));
        double whenShort = cpuPerGigabyte();
        growTo(10 * GIGABYTE);
        figures.put(Figure.RECOVERY_LONG_LOG, recoverySeconds(ROUND_BYTES));
        figures.put(Figure.GROWTH_LOG, cpuPerGigabyte() / whenShort);
        figures.put(Figure.RECOVERY_LONG_TAIL, recoverySeconds(GIGABYTE));
        return figures;
    }

    private void growTo(long sizeBytes) throws Exception {
        write(topic, sizeBytes - topic.endOffset(0) * ONE_PARTITION.valueBytes());
    }

    /** Warms up on another topic, so that this one keeps its size. */
    private double cpuPerGigabyte() throws Exception {
        Writing warming = new Writing(cluster, ONE_PARTITION, cost -> Map.of());
        for (int i = 0; i < 3; i++) {
            warming.write(plan.round());
        }
        warming.cleanUp();
        List<Double> costs = new ArrayList<>();
        while (costs.size() < plan.rounds()) {
            Machine.touchMemory(cluster.directory(), ROUND_BYTES);
            costs.add(write(topic, ROUND_BYTES).cpuSecondsPerGigabyte());
        }
        return Report.median(costs);
    }

    /** From a launch after {@code kill -9} until the partition takes a write. A clean stop flushes all that came before. */
    private double recoverySeconds(long unflushedBytes) throws Exception {
        List<Double> seconds = new ArrayList<>();
        while (seconds.size() < CRASHES) {
            seconds.add(crashWith(unflushedBytes));
        }
        return Report.median(seconds);
    }

    private double crashWith(long unflushedBytes) throws Exception {
        broker.terminate();
        start();
        write(topic, unflushedBytes);
        broker.kill();
        long startNanos = System.nanoTime();
        start();
        return (System.nanoTime() - startNanos) / 1e9;
    }

    private void start() {
        broker.start();
        topic.awaitWrite(0);
    }

    private Cost write(Topic target, long sizeBytes) throws Exception {
        try (Replay replay = new Replay(target, ONE_PARTITION)) {
            return Cost.of(Usage.of(cluster), ONE_PARTITION.batchBytes(), () -> replay.run(AMPLE, sizeBytes));
        }
    }

    /** Flushes the partition, so that the kernel can be made to forget it. */
    Load coldReader() throws Exception {
        broker.terminate();
        start();
        return new ColdReader(cluster, topic, ONE_PARTITION.valueBytes());
    }
}
