package dev.klamm.bench;

import dev.klamm.testing.KafkaTools;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Kafka's own {@code producer-perf-test} and {@code consumer-perf-test}, with their defaults and 1 KiB records. They run
 * in this process, so that the client is as warm for the first system as for the last. A round is a fixed amount.
 */
final class PerfTools implements Load {
    private static final int RECORDS = 500_000;
    private static final int RECORD_BYTES = PerfProducer.RECORD_BYTES;
    private static final int PARTITIONS = PerfProducer.PARTITIONS;

    private final KafkaTools tools = KafkaTools.of(KafkaRelease.V4_4);
    private final Cluster cluster;
    private final String compression;
    private final List<Figure> figures;

    private PerfTools(Cluster cluster, String compression, Figure... figures) {
        this.cluster = cluster;
        this.compression = compression;
        this.figures = List.of(figures);
    }

    static List<Load> plainAndCompressed(Cluster cluster) {
        return List.of(
                new PerfTools(
                        cluster,
                        "none",
                        Figure.PRODUCER_RATE,
                        Figure.PRODUCER_CPU,
                        Figure.CONSUMER_RATE,
                        Figure.CONSUMER_CPU),
                new PerfTools(
                        cluster,
                        "lz4",
                        Figure.LZ4_PRODUCER_RATE,
                        Figure.LZ4_PRODUCER_CPU,
                        Figure.LZ4_CONSUMER_RATE,
                        Figure.LZ4_CONSUMER_CPU));
    }

    @Override
    public Map<Figure, Double> round(Duration ignored) throws Exception {
        Topic topic = Topic.create(cluster, PARTITIONS, Map.of());
        Machine.touchMemory(cluster.directory(), (long) RECORDS * RECORD_BYTES);
        double cpuAtStart = Usage.of(cluster).cpuSeconds();
        double produced = PerfProducer.recordsPerSecond(cluster, topic, RECORDS, compression);
        double cpuBetween = Usage.of(cluster).cpuSeconds();
        double consumed = consume(topic);
        double cpuAtEnd = Usage.of(cluster).cpuSeconds();
        topic.delete();
        double gigabytes = (double) RECORDS * RECORD_BYTES / 1e9;
        return Map.of(
                figures.get(0), produced * RECORD_BYTES / 1e6,
                figures.get(1), (cpuBetween - cpuAtStart) / gigabytes,
                figures.get(2), consumed * RECORD_BYTES / 1e6,
                figures.get(3), (cpuAtEnd - cpuBetween) / gigabytes);
    }

    @Override
    public void cleanUp() {}

    /** Returns records a second, without the wait for the group. */
    private double consume(Topic topic) {
        List<String> lines = tools.run(
                        "consumer-perf-test",
                        "--bootstrap-server=" + cluster.bootstrapServers(),
                        "--topic=" + topic.name(),
                        "--num-records=" + RECORDS)
                .lines()
                .toList();
        List<String> names = List.of(lines.get(0).split(", "));
        List<String> values = List.of(lines.get(lines.size() - 1).split(", "));
        if (Long.parseLong(values.get(names.indexOf("data.consumed.in.nMsg"))) < RECORDS) {
            throw new IllegalStateException("consumer-perf-test did not read everything: " + lines);
        }
        return Double.parseDouble(values.get(names.indexOf("fetch.nMsg.sec")));
    }
}
