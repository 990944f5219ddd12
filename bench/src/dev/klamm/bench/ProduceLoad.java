package dev.klamm.bench;

import dev.klamm.testing.ProcessCluster;
import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes as fast as the cluster responds. The topic is replaced whenever it has grown large, which bounds disk usage.
 */
final class ProduceLoad implements MeasuredLoad {
    /**
     * Summed over all replicas. A round ends early at this size, before the kernel begins to write dirty pages back.
     */
    static final long MAX_ROUND_BYTES = 1_600_000_000;

    private static final long REPLACE_AT_BYTES = 400_000_000;

    private final ProcessCluster cluster;
    private final ProduceShape shape;
    private final Function<LoadCost, Map<ReportRow, Double>> figures;
    private @Nullable BenchmarkTopic topic;
    private long storedBytes;
    private double storedBytesPerSecond;

    ProduceLoad(ProcessCluster cluster, ProduceShape shape, Function<LoadCost, Map<ReportRow, Double>> figures) {
        this.cluster = cluster;
        this.shape = shape;
        this.figures = figures;
    }

    @Override
    public Map<ReportRow, Double> round(Duration duration) throws Exception {
        return figures.apply(write(duration));
    }

    LoadCost write(Duration duration) throws Exception {
        if (topic == null) {
            topic = BenchmarkTopic.create(cluster, shape.partitions(), shape.configs());
        }
        int replicas = cluster.brokers().size();
        try (PipelinedProducer producer = new PipelinedProducer(topic, shape)) {
            long ampleBytes = (long) (1.5 * storedBytesPerSecond * duration.toMillis() / 1000);
            HostMachine.touchMemory(cluster.directory(), Math.min(ampleBytes, MAX_ROUND_BYTES));
            LoadCost cost = LoadCost.of(
                    ProcessUsage.of(cluster),
                    shape.batchBytes(),
                    () -> producer.run(duration, MAX_ROUND_BYTES / replicas));
            storedBytes += cost.bytes() * replicas;
            storedBytesPerSecond = cost.bytes() * replicas / cost.seconds();
            if (storedBytes > REPLACE_AT_BYTES) {
                cleanUp();
            }
            return cost;
        }
    }

    @Override
    public void cleanUp() throws Exception {
        BenchmarkTopic written = topic;
        topic = null;
        storedBytes = 0;
        if (written != null) {
            written.delete();
        }
    }
}
