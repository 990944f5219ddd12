package dev.klamm.bench;

import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.ProcessCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Grows one partition from 1 to 10 GB, and measures the effect on writes and on crash recovery. */
final class LargeLogBenchmark {
    private static final ProduceShape ONE_PARTITION =
            new ProduceShape(1, 1, 16, 1024, RequestFrames.ACKS_LEADER, Map.of());
    private static final long GIGABYTE = 1_000_000_000;
    private static final long ROUND_BYTES = 100_000_000;
    private static final Duration TIMEOUT = Duration.ofMinutes(5);
    private static final int CRASHES = 3;

    private final ProcessCluster cluster;
    private final BenchmarkPlan plan;
    private final ChildProcess broker;
    private final BenchmarkTopic topic;

    LargeLogBenchmark(ProcessCluster cluster, BenchmarkPlan plan) throws Exception {
        this.cluster = cluster;
        this.plan = plan;
        this.broker = cluster.brokers().get(0).process();
        this.topic = BenchmarkTopic.create(cluster, 1, Map.of("segment.bytes", String.valueOf(Integer.MAX_VALUE)));
    }

    Map<ReportRow, Double> run() throws Exception {
        Map<ReportRow, Double> figures = new EnumMap<>(ReportRow.class);
        growTo(GIGABYTE);
        figures.put(ReportRow.RECOVERY_SHORT_LOG, recoverySeconds(ROUND_BYTES));
        double whenShort = cpuPerGigabyte();
        growTo(10 * GIGABYTE);
        figures.put(ReportRow.RECOVERY_LONG_LOG, recoverySeconds(ROUND_BYTES));
        figures.put(ReportRow.GROWTH_LOG, cpuPerGigabyte() / whenShort);
        figures.put(ReportRow.RECOVERY_LONG_TAIL, recoverySeconds(GIGABYTE));
        return figures;
    }

    private void growTo(long sizeBytes) throws Exception {
        write(topic, sizeBytes - topic.endOffset(0) * ONE_PARTITION.valueBytes());
    }

    /** Warms up on another topic, so that this one keeps its size. */
    private double cpuPerGigabyte() throws Exception {
        ProduceLoad warming = new ProduceLoad(cluster, ONE_PARTITION, cost -> Map.of());
        for (int i = 0; i < 3; i++) {
            warming.write(plan.round());
        }
        warming.cleanUp();
        List<Double> costs = new ArrayList<>();
        while (costs.size() < plan.rounds()) {
            HostMachine.touchMemory(cluster.directory(), ROUND_BYTES);
            costs.add(write(topic, ROUND_BYTES).cpuSecondsPerGigabyte());
        }
        return BenchmarkReport.median(costs);
    }

    /**
     * The time from a launch after {@code kill -9} until the partition accepts a write. A clean restart before each
     * crash flushes the earlier records.
     */
    private double recoverySeconds(long unflushedBytes) throws Exception {
        List<Double> seconds = new ArrayList<>();
        while (seconds.size() < CRASHES) {
            seconds.add(crashWith(unflushedBytes));
        }
        return BenchmarkReport.median(seconds);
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

    private LoadCost write(BenchmarkTopic target, long sizeBytes) throws Exception {
        try (PipelinedProducer producer = new PipelinedProducer(target, ONE_PARTITION)) {
            return LoadCost.of(
                    ProcessUsage.of(cluster), ONE_PARTITION.batchBytes(), () -> producer.run(TIMEOUT, sizeBytes));
        }
    }

    /** Restarts the broker to flush the partition, since only clean pages can be evicted from the page cache. */
    MeasuredLoad coldReader() throws Exception {
        broker.terminate();
        start();
        return new ColdReadBenchmark(cluster, topic, ONE_PARTITION.valueBytes());
    }
}
