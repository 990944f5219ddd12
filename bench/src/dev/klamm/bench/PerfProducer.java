package dev.klamm.bench;

import dev.klamm.testing.KafkaRelease;
import dev.klamm.testing.KafkaTools;
import dev.klamm.testing.ProcessCluster;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Runs Kafka's {@code producer-perf-test} alone, with its default of {@code acks=all}. A round is a fixed number of
 * records.
 */
record PerfProducer(ProcessCluster cluster, ReportRow rate) implements MeasuredLoad {
    static final int RECORD_BYTES = 1024;
    static final int PARTITIONS = 16;

    /** Few enough for a broker that flushes each batch to take them in seconds. */
    private static final int RECORDS = 200_000;

    @Override
    public Map<ReportRow, Double> round(Duration ignored) throws Exception {
        BenchmarkTopic topic = BenchmarkTopic.create(cluster, PARTITIONS, Map.of());
        HostMachine.touchMemory(cluster.directory(), (long) RECORDS * RECORD_BYTES);
        double produced = recordsPerSecond(cluster, topic, RECORDS, "none");
        topic.delete();
        return Map.of(rate, produced * RECORD_BYTES / 1e6);
    }

    @Override
    public void cleanUp() {}

    static double recordsPerSecond(ProcessCluster cluster, BenchmarkTopic topic, int records, String compression) {
        String output = KafkaTools.of(KafkaRelease.V4_4)
                .run(
                        "producer-perf-test",
                        "--bootstrap-server=" + cluster.bootstrapServers(),
                        "--topic=" + topic.name(),
                        "--num-records=" + records,
                        "--record-size=" + RECORD_BYTES,
                        "--throughput=-1",
                        "--command-property",
                        "compression.type=" + compression);
        Matcher summary = Pattern.compile(records + " records sent, ([\\d.]+) records/sec")
                .matcher(output);
        if (!summary.find()) {
            throw new IllegalStateException("producer-perf-test did not send everything: " + output);
        }
        return Double.parseDouble(summary.group(1));
    }
}
