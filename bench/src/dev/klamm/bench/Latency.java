package dev.klamm.bench;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.jspecify.annotations.Nullable;

/** The time from sending one record until a fetch that was waiting for it has brought it back. */
final class Latency implements Load {
    /** Long enough for a warm broker to have put the fetch to wait. */
    private static final long FETCH_HEAD_START_NANOS = 400_000;

    private final Cluster cluster;
    private @Nullable Topic topic;

    Latency(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public Map<Figure, Double> round(Duration duration) throws Exception {
        if (topic == null) {
            topic = Topic.create(cluster, 1, Map.of());
        }
        ByteBuffer request = Frames.produce(0, topic.name(), 0, Frames.ACKS_LEADER, Frames.batch(1, 100));
        LongStream.Builder samples = LongStream.builder();
        try (Connection producer = new Connection(topic.leaderPort(0));
                Connection consumer = new Connection(topic.leaderPort(0))) {
            long endNanos = System.nanoTime() + duration.toNanos();
            while (System.nanoTime() - endNanos < 0) {
                samples.add(nanosToDeliver(topic, request.rewind(), producer, consumer));
            }
        }
        long[] nanos = samples.build().sorted().toArray();
        return Map.of(
                Figure.LATENCY_P50, nanos[nanos.length / 2] / 1e3,
                Figure.LATENCY_P99, nanos[nanos.length * 99 / 100] / 1e3);
    }

    @Override
    public void cleanUp() throws Exception {
        if (topic != null) {
            topic.delete();
            topic = null;
        }
    }

    private static long nanosToDeliver(Topic topic, ByteBuffer request, Connection producer, Connection consumer)
            throws IOException {
        long offset = topic.endOffset(0);
        consumer.send(Frames.fetch(topic.name(), 0, offset));
        LockSupport.parkNanos(FETCH_HEAD_START_NANOS);
        long startNanos = System.nanoTime();
        producer.send(request);
        MemoryRecords delivered = consumer.receiveFetched();
        long nanos = System.nanoTime() - startNanos;
        Connection.checkFetched(delivered, offset);
        PartitionProduceResponse answer = producer.receiveProduced();
        topic.onProduced(0, answer.errorCode(), answer.baseOffset(), 1);
        return nanos;
    }
}
