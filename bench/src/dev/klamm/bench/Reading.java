package dev.klamm.bench;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a cached topic from start to end, again and again, 1 MiB a fetch. */
final class Reading implements Load {
    private static final Shape WRITTEN_AS = Shape.BATCHES;
    static final long TOPIC_BYTES = 256 << 20;

    private final Cluster cluster;
    private @Nullable Topic topic;

    Reading(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public Map<Figure, Double> round(Duration duration) throws Exception {
        if (topic == null) {
            topic = Topic.create(cluster, WRITTEN_AS.partitions(), WRITTEN_AS.configs());
            try (Replay replay = new Replay(topic, WRITTEN_AS)) {
                replay.run(Duration.ofMinutes(1), TOPIC_BYTES);
            }
        }
        Topic filled = topic;
        try (Connection connection = new Connection(filled.leaderPort(0))) {
            Cost cost = Cost.of(Usage.of(cluster), WRITTEN_AS.valueBytes(), () -> read(connection, filled, duration));
            return Map.of(Figure.READ_RATE, cost.megabytesPerSecond(), Figure.READ_CPU, cost.cpuSecondsPerGigabyte());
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
    private static long read(Connection connection, Topic topic, Duration duration) throws IOException {
        long endNanos = System.nanoTime() + duration.toNanos();
        long records = 0;
        for (int turn = 0; System.nanoTime() - endNanos < 0; turn++) {
            int partition = turn % topic.partitions();
            long offset = 0;
            while (offset < topic.endOffset(partition)) {
                connection.send(Frames.fetch(topic.name(), partition, offset));
                offset = Connection.checkFetched(connection.receiveFetched(), offset);
            }
            records += offset;
        }
        return records;
    }
}
