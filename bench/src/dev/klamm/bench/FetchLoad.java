package dev.klamm.bench;

import dev.klamm.testing.ProcessCluster;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a cached topic from start to end, again and again, 1 MiB a fetch. */
final class FetchLoad implements MeasuredLoad {
    private static final ProduceShape WRITTEN_AS = ProduceShape.BATCHES;
    static final long TOPIC_BYTES = 256 << 20;

    private final ProcessCluster cluster;
    private @Nullable BenchmarkTopic topic;

    FetchLoad(ProcessCluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public Map<ReportRow, Double> round(Duration duration) throws Exception {
        if (topic == null) {
            topic = BenchmarkTopic.create(cluster, WRITTEN_AS.partitions(), WRITTEN_AS.configs());
            try (PipelinedProducer producer = new PipelinedProducer(topic, WRITTEN_AS)) {
                producer.run(Duration.ofMinutes(1), TOPIC_BYTES);
            }
        }
        BenchmarkTopic filled = topic;
        try (LoadConnection connection = new LoadConnection(filled.leaderPort(0))) {
            LoadCost cost = LoadCost.of(
                    ProcessUsage.of(cluster), WRITTEN_AS.valueBytes(), () -> read(connection, filled, duration));
            return Map.of(
                    ReportRow.READ_RATE, cost.megabytesPerSecond(), ReportRow.READ_CPU, cost.cpuSecondsPerGigabyte());
        }
    }

    @Override
    public void cleanUp() throws Exception {
        if (topic != null) {
            topic.delete();
            topic = null;
        }
    }

    /** Returns the number of records. */
    private static long read(LoadConnection connection, BenchmarkTopic topic, Duration duration) throws IOException {
        long endNanos = System.nanoTime() + duration.toNanos();
        long records = 0;
        for (int turn = 0; System.nanoTime() - endNanos < 0; turn++) {
            int partition = turn % topic.partitions();
            long offset = 0;
            while (offset < topic.endOffset(partition)) {
                connection.send(RequestFrames.fetch(topic.name(), partition, offset));
                offset = LoadConnection.checkFetched(connection.receiveFetched(), offset);
            }
            records += offset;
        }
        return records;
    }
}
