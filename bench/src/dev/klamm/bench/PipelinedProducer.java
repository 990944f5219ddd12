package dev.klamm.bench;

import dev.klamm.testing.BlockingConnection;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.record.internal.MemoryRecords;

/**
 * Keeps prepared produce requests in flight on several connections, and checks every response. It encodes and copies
 * nothing while it runs, so the cores are left to the broker. For the responses of one socket read, it sends as many
 * new requests in one write.
 */
final class PipelinedProducer implements AutoCloseable {
    private static final int IN_FLIGHT = 5;

    private final BenchmarkTopic topic;
    private final ProduceShape shape;
    private final Selector selector = Selector.open();
    private final List<Pipeline> pipelines = new ArrayList<>();
    private long requested;
    private long completed;

    PipelinedProducer(BenchmarkTopic topic, ProduceShape shape) throws IOException {
        this.topic = topic;
        this.shape = shape;
        MemoryRecords batch = RequestFrames.batch(shape.recordsPerBatch(), shape.valueBytes());
        int each = shape.partitions() / shape.connections();
        // Brokers assign both connections and partitions to threads round-robin. In the plain order, either every
        // connection would land on its partition's thread or none, by chance, and the cost of a request would differ by
        // a third.
        for (int parity = 0; parity < 2; parity++) {
            for (int first = parity * each; first < shape.partitions(); first += 2 * each) {
                pipelines.add(new Pipeline(IntStream.range(first, first + each).toArray(), batch));
            }
        }
    }

    /** Writes until either limit is reached, waits for the last responses, and returns the number of requests. */
    long run(Duration duration, long maxBytes) throws IOException {
        long endNanos = System.nanoTime() + duration.toNanos();
        long maxRequests = maxBytes / shape.batchBytes();
        for (Pipeline pipeline : pipelines) {
            pipeline.send(IN_FLIGHT);
        }
        while (completed < requested) {
            if (selector.select(BlockingConnection.DEFAULT_TIMEOUT_MS) == 0) {
                throw new SocketTimeoutException((requested - completed) + " produce requests got no response.");
            }
            boolean more = System.nanoTime() - endNanos < 0 && requested < maxRequests;
            for (SelectionKey key : selector.selectedKeys()) {
                Pipeline pipeline = (Pipeline) key.attachment();
                int received = key.isReadable() ? pipeline.receive() : 0;
                pipeline.send(more ? received : 0);
            }
            selector.selectedKeys().clear();
        }
        return completed;
    }

    @Override
    public void close() throws IOException {
        selector.close();
        for (Pipeline pipeline : pipelines) {
            pipeline.channel.close();
        }
    }

    /** One connection, which repeats a cycle of requests. A request's index in the cycle is its correlation id. */
    private final class Pipeline {
        private final SocketChannel channel;
        private final SelectionKey key;
        private final int[] partitions;
        private final int cycleLength;
        private final int requestBytes;
        /** Two copies of the cycle, so that the next requests to send are always contiguous. */
        private final ByteBuffer requests;

        private final ByteBuffer responses = ByteBuffer.allocateDirect(4096);
        private int nextCorrelationId;

        Pipeline(int[] partitions, MemoryRecords batch) throws IOException {
            this.partitions = partitions;
            cycleLength = partitions.length * (IN_FLIGHT / partitions.length + 1);
            requestBytes = request(0, batch).remaining();
            requests = ByteBuffer.allocateDirect(2 * cycleLength * requestBytes);
            for (int i = 0; i < 2 * cycleLength; i++) {
                requests.put(request(i % cycleLength, batch));
            }
            requests.limit(0);
            channel = BlockingConnection.open(topic.leaderPort(partitions[0]));
            key = channel.register(selector, SelectionKey.OP_READ, this);
        }

        void send(int count) throws IOException {
            requested += count;
            int rewindBytes = requests.position() >= cycleLength * requestBytes ? cycleLength * requestBytes : 0;
            int position = requests.position() - rewindBytes;
            requests.limit(requests.limit() - rewindBytes + count * requestBytes)
                    .position(position);
            if (requests.hasRemaining()) {
                channel.write(requests);
            }
            key.interestOps(SelectionKey.OP_READ | (requests.hasRemaining() ? SelectionKey.OP_WRITE : 0));
        }

        int receive() throws IOException {
            if (channel.read(responses) < 0) {
                throw new EOFException("The broker closed a connection.");
            }
            int count = 0;
            responses.flip();
            while (responses.remaining() >= Integer.BYTES) {
                int start = responses.position() + Integer.BYTES;
                int end = start + responses.getInt(responses.position());
                if (end > responses.limit()) {
                    break;
                }
                check(start);
                responses.position(end);
                count++;
            }
            responses.compact();
            completed += count;
            return count;
        }

        /**
         * Between the correlation id and the partition index lie the topic's name and four bytes: tags and three
         * lengths.
         */
        private void check(int start) {
            int partitionAt = start + Integer.BYTES + topic.name().length() + 4;
            int partition = partitionOf(nextCorrelationId);
            if (responses.getInt(start) != nextCorrelationId || responses.getInt(partitionAt) != partition) {
                throw new IllegalStateException("The broker responded out of order.");
            }
            short errorCode = responses.getShort(partitionAt + Integer.BYTES);
            long baseOffset = responses.getLong(partitionAt + Integer.BYTES + Short.BYTES);
            topic.onProduced(partition, errorCode, baseOffset, shape.recordsPerBatch());
            nextCorrelationId = (nextCorrelationId + 1) % cycleLength;
        }

        private ByteBuffer request(int id, MemoryRecords batch) {
            return RequestFrames.produce(id, topic.name(), partitionOf(id), shape.acks(), batch);
        }

        private int partitionOf(int id) {
            return partitions[id % partitions.length];
        }
    }
}
