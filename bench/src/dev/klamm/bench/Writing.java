package dev.klamm.bench;

import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes as fast as the cluster answers. The topic is replaced whenever it has grown large, which bounds the disk. */
final class Writing implements Load {
    /** Over all replicas. A round ends early here, which keeps it short of the point where the kernel writes back. */
    static final long MAX_ROUND_BYTES = 1_600_000_000;

    private static final long REPLACE_AT_BYTES = 400_000_000;

    private final Cluster cluster;
    private final Shape shape;
    private final Function<Cost, Map<Figure, Double>> figures;
    private @Nullable Topic topic;
    private long storedBytes;
    private double storedBytesPerSecond;

    Writing(Cluster cluster, Shape shape, Function<Cost, Map<Figure, Double>> figures) {
        this.cluster = cluster;
        this.shape = shape;
        this.figures = figures;
    }

    @Override
    public Map<Figure, Double> round(Duration duration) throws Exception {
        return figures.apply(write(duration));
    }

    Cost write(Duration duration) throws Exception {
        if (topic == null) {
            topic = Topic.create(cluster, shape.partitions(), shape.configs());
        }
        int replicas = cluster.brokers().size();
        try (Replay replay = new Replay(topic, shape)) {
            long ampleBytes = (long) (1.5 * storedBytesPerSecond * duration.toMillis() / 1000);
            Machine.touchMemory(cluster.directory(), Math.min(ampleBytes, MAX_ROUND_BYTES));
            Cost cost = Cost.of(
                    Usage.of(cluster), shape.batchBytes(), () -> replay.run(duration, MAX_ROUND_BYTES / replicas));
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
        Topic written = topic;
        topic = null;
        storedBytes = 0;
        if (written != null) {
            written.delete();
        }
    }
}
