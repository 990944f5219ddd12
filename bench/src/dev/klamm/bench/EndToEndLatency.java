package dev.klamm.bench;

import dev.klamm.testing.ProcessCluster;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.jspecify.annotations.Nullable;

/** Measures the time from sending one record until a fetch that was waiting for it returns it. */
final class EndToEndLatency implements MeasuredLoad {
    /** Long enough for a warm broker to have received the fetch and begun to wait. */
    private static final long FETCH_HEAD_START_NANOS = 400_000;

    private final ProcessCluster cluster;
    private @Nullable BenchmarkTopic topic;

    EndToEndLatency(ProcessCluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public Map<ReportRow, Double> round(Duration duration) throws Exception {
        if (topic == null) {
            topic = BenchmarkTopic.create(cluster, 1, Map.of());
        }
        ByteBuffer request =
                RequestFrames.produce(0, topic.name(), 0, RequestFrames.ACKS_LEADER, RequestFrames.batch(1, 100));
        LongStream.Builder samples = LongStream.builder();
        try (LoadConnection producer = new LoadConnection(topic.leaderPort(0));
                LoadConnection consumer = new LoadConnection(topic.leaderPort(0))) {
            long endNanos = System.nanoTime() + duration.toNanos();
            while (System.nanoTime() - endNanos < 0) {
                samples.add(nanosToDeliver(topic, request.rewind(), producer, consumer));
            }
        }
        long[] nanos = samples.build().sorted().toArray();
        return Map.of(
                ReportRow.LATENCY_P50, nanos[nanos.length / 2] / 1e3,
                ReportRow.LATENCY_P99, nanos[nanos.length * 99 / 100] / 1e3);
    }

    @Override
    public void cleanUp() throws Exception {
        if (topic != null) {
            topic.delete();
            topic = null;
        }
    }

    private static long nanosToDeliver(
            BenchmarkTopic topic, ByteBuffer request, LoadConnection producer, LoadConnection consumer)
            throws IOException {
        long offset = topic.endOffset(0);
        consumer.send(RequestFrames.fetch(topic.name(), 0, offset));
        LockSupport.parkNanos(FETCH_HEAD_START_NANOS);
        long startNanos = System.nanoTime();
        producer.send(request);
        MemoryRecords delivered = consumer.receiveFetched();
        long nanos = System.nanoTime() - startNanos;
        LoadConnection.checkFetched(delivered, offset);
        PartitionProduceResponse response = producer.receiveProduced();
        topic.onProduced(0, response.errorCode(), response.baseOffset(), 1);
        return nanos;
    }
}
