package dev.klamm.bench;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Many groups commit to one broker, each on a connection of its own with one request at a time, as commitSync does. */
final class Commits implements Load {
    private static final int GROUPS = 64;
    private static final int PARTITIONS = 4;

    private final Cluster cluster;
    private @Nullable OffsetRequests requests;
    private long offset;

    Commits(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public Map<Figure, Double> round(Duration duration) throws Exception {
        if (requests == null) {
            OffsetRequests.awaitCoordinators(cluster);
            requests = new OffsetRequests(Topic.create(cluster, PARTITIONS, Map.of()));
        }
        OffsetRequests offsets = requests;
        List<Connection> connections = new ArrayList<>();
        List<ByteBuffer> frames = new ArrayList<>();
        offset++;
        try {
            for (int group = 0; group < GROUPS; group++) {
                connections.add(new Connection(cluster.brokers().get(0).port()));
                frames.add(offsets.commit("commits-" + group, offset));
            }
            Cost cost = Cost.of(Usage.of(cluster), 0, () -> commitFor(duration, offsets, connections, frames));
            if (!offsets.isServed(connections.get(0), "commits-0", offset)) {
                throw new IllegalStateException("The coordinator no longer serves.");
            }
            return Map.of(Figure.COMMIT_RATE, cost.requestsPerSecond(), Figure.COMMIT_CPU, cost.cpuMicrosPerRequest());
        } finally {
            for (Connection connection : connections) {
                connection.close();
            }
        }
    }

    /** A client cannot delete what it wrote to {@code __consumer_offsets}. */
    @Override
    public void cleanUp() {}

    private static long commitFor(
            Duration duration, OffsetRequests offsets, List<Connection> connections, List<ByteBuffer> frames)
            throws IOException {
        long endNanos = System.nanoTime() + duration.toNanos();
        for (int group = 0; group < GROUPS; group++) {
            connections.get(group).send(frames.get(group));
        }
        long answered = 0;
        for (boolean more = true; more; answered += GROUPS) {
            more = System.nanoTime() - endNanos < 0;
            for (int group = 0; group < GROUPS; group++) {
                offsets.receiveCommitted(connections.get(group));
                if (more) {
                    connections.get(group).send(frames.get(group).rewind());
                }
            }
        }
        return answered;
    }
}
