package dev.klamm.bench;

import dev.klamm.testing.ProcessCluster;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Many groups commit to one broker, each on a connection of its own with one request at a time, as commitSync does. */
final class OffsetCommitLoad implements MeasuredLoad {
    private static final int GROUPS = 64;
    private static final int PARTITIONS = 4;

    private final ProcessCluster cluster;
    private @Nullable OffsetRequests requests;
    private long offset;

    OffsetCommitLoad(ProcessCluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public Map<ReportRow, Double> round(Duration duration) throws Exception {
        if (requests == null) {
            OffsetRequests.awaitCoordinators(cluster);
            requests = new OffsetRequests(BenchmarkTopic.create(cluster, PARTITIONS, Map.of()));
        }
        OffsetRequests offsets = requests;
        List<LoadConnection> connections = new ArrayList<>();
        List<ByteBuffer> frames = new ArrayList<>();
        offset++;
        try {
            for (int group = 0; group < GROUPS; group++) {
                connections.add(new LoadConnection(cluster.brokers().get(0).port()));
                frames.add(offsets.commit("commits-" + group, offset));
            }
            LoadCost cost =
                    LoadCost.of(ProcessUsage.of(cluster), 0, () -> commitFor(duration, offsets, connections, frames));
            if (!offsets.isServed(connections.get(0), "commits-0", offset)) {
                throw new IllegalStateException("The coordinator no longer serves.");
            }
            return Map.of(
                    ReportRow.COMMIT_RATE, cost.requestsPerSecond(), ReportRow.COMMIT_CPU, cost.cpuMicrosPerRequest());
        } finally {
            for (LoadConnection connection : connections) {
                connection.close();
            }
        }
    }

    /** A client cannot delete what it wrote to {@code __consumer_offsets}. */
    @Override
    public void cleanUp() {}

    private static long commitFor(
            Duration duration, OffsetRequests offsets, List<LoadConnection> connections, List<ByteBuffer> frames)
            throws IOException {
        long endNanos = System.nanoTime() + duration.toNanos();
        for (int group = 0; group < GROUPS; group++) {
            connections.get(group).send(frames.get(group));
        }
        long completed = 0;
        for (boolean more = true; more; completed += GROUPS) {
            more = System.nanoTime() - endNanos < 0;
            for (int group = 0; group < GROUPS; group++) {
                offsets.receiveCommitted(connections.get(group));
                if (more) {
                    connections.get(group).send(frames.get(group).rewind());
                }
            }
        }
        return completed;
    }
}
