package dev.klamm.bench;

import dev.klamm.testing.KafkaRelease;
import dev.klamm.testing.KafkaTools;
import dev.klamm.testing.ProcessCluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Runs Kafka's own {@code producer-perf-test} and {@code consumer-perf-test}, with their defaults and 1 KiB records.
 * They run in this process, so that the client is as warm for the first system as for the last. A round is a fixed
 * number of records.
 */
final class PerfTools implements MeasuredLoad {
    private static final int RECORDS = 500_000;
    private static final int RECORD_BYTES = PerfProducer.RECORD_BYTES;
    private static final int PARTITIONS = PerfProducer.PARTITIONS;

    private final KafkaTools tools = KafkaTools.of(KafkaRelease.V4_4);
    private final ProcessCluster cluster;
    private final String compression;
    private final List<ReportRow> figures;

    private PerfTools(ProcessCluster cluster, String compression, ReportRow... figures) {
        this.cluster = cluster;
        this.compression = compression;
        this.figures = List.of(figures);
    }

    static List<MeasuredLoad> plainAndCompressed(ProcessCluster cluster) {
        return List.of(
                new PerfTools(
                        cluster,
                        "none",
                        ReportRow.PRODUCER_RATE,
                        ReportRow.PRODUCER_CPU,
                        ReportRow.CONSUMER_RATE,
                        ReportRow.CONSUMER_CPU),
                new PerfTools(
                        cluster,
                        "lz4",
                        ReportRow.LZ4_PRODUCER_RATE,
                        ReportRow.LZ4_PRODUCER_CPU,
                        ReportRow.LZ4_CONSUMER_RATE,
                        ReportRow.LZ4_CONSUMER_CPU));
    }

    @Override
    public Map<ReportRow, Double> round(Duration ignored) throws Exception {
        BenchmarkTopic topic = BenchmarkTopic.create(cluster, PARTITIONS, Map.of());
        HostMachine.touchMemory(cluster.directory(), (long) RECORDS * RECORD_BYTES);
        double cpuAtStart = ProcessUsage.of(cluster).cpuSeconds();
        double produced = PerfProducer.recordsPerSecond(cluster, topic, RECORDS, compression);
        double cpuBetween = ProcessUsage.of(cluster).cpuSeconds();
        double consumed = consume(topic);
        double cpuAtEnd = ProcessUsage.of(cluster).cpuSeconds();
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

    /** Returns records per second, not counting the time to join the group. */
    private double consume(BenchmarkTopic topic) {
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
