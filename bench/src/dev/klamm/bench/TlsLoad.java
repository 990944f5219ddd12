package dev.klamm.bench;

import dev.klamm.testing.ProcessCluster;
import dev.klamm.testing.TlsTestListener;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** Writes batches over TLS and reads them back, with one connection and one thread for each partition. */
record TlsLoad(ProcessCluster cluster, TlsTestListener listener) implements MeasuredLoad {
    private static final ProduceShape SHAPE = ProduceShape.BATCHES;
    private static final int IN_FLIGHT = 5;
    private static final long MAX_REQUESTS_EACH = 800_000_000 / SHAPE.batchBytes() / SHAPE.connections();

    private interface Work {
        long run(PartitionClient partitionClient, int partition) throws IOException;
    }

    @Override
    public Map<ReportRow, Double> round(Duration duration) throws Exception {
        BenchmarkTopic topic = BenchmarkTopic.create(cluster, SHAPE.connections(), Map.of());
        HostMachine.touchMemory(cluster.directory(), MAX_REQUESTS_EACH * SHAPE.connections() * SHAPE.batchBytes());
        Duration half = duration.dividedBy(2);
        LoadCost written = measure(
                SHAPE.batchBytes(), (partitionClient, partition) -> write(partitionClient, topic, partition, half));
        LoadCost read = measure(
                SHAPE.valueBytes(), (partitionClient, partition) -> read(partitionClient, topic, partition, half));
        topic.delete();
        return Map.of(
                ReportRow.TLS_WRITE_RATE, written.megabytesPerSecond(),
                ReportRow.TLS_WRITE_CPU, written.cpuSecondsPerGigabyte(),
                ReportRow.TLS_READ_RATE, read.megabytesPerSecond(),
                ReportRow.TLS_READ_CPU, read.cpuSecondsPerGigabyte());
    }

    @Override
    public void cleanUp() {}

    private LoadCost measure(long bytesEach, Work work) throws Exception {
        List<Callable<Long>> tasks = IntStream.range(0, SHAPE.connections())
                .<Callable<Long>>mapToObj(partition -> () -> {
                    try (Socket socket = listener.connect()) {
                        return work.run(new PartitionClient(socket), partition);
                    }
                })
                .toList();
        ExecutorService threads = Executors.newFixedThreadPool(tasks.size());
        try {
            return LoadCost.of(ProcessUsage.of(cluster), bytesEach, () -> {
                long total = 0;
                for (Future<Long> done : threads.invokeAll(tasks)) {
                    total += done.get();
                }
                return total;
            });
        } finally {
            threads.shutdown();
        }
    }

    /** Returns the number of requests. */
    private static long write(PartitionClient partitionClient, BenchmarkTopic topic, int partition, Duration duration)
            throws IOException {
        MemoryRecords batch = RequestFrames.batch(SHAPE.recordsPerBatch(), SHAPE.valueBytes());
        ByteBuffer request = RequestFrames.produce(0, topic.name(), partition, SHAPE.acks(), batch);
        long endNanos = System.nanoTime() + duration.toNanos();
        long sent = 0;
        long completed = 0;
        do {
            for (;
                    sent < Math.min(completed + IN_FLIGHT, MAX_REQUESTS_EACH) && System.nanoTime() - endNanos < 0;
                    sent++) {
                partitionClient.send(request);
            }
            var response = new ProduceResponseData(partitionClient.receive(), RequestFrames.PRODUCE_VERSION)
                    .responses()
                    .iterator()
                    .next()
                    .partitionResponses()
                    .get(0);
            topic.onProduced(partition, response.errorCode(), response.baseOffset(), SHAPE.recordsPerBatch());
        } while (++completed < sent);
        return completed;
    }

    /** Returns the number of records. */
    private static long read(PartitionClient partitionClient, BenchmarkTopic topic, int partition, Duration duration)
            throws IOException {
        long endNanos = System.nanoTime() + duration.toNanos();
        long records = 0;
        for (long offset = 0; System.nanoTime() - endNanos < 0; ) {
            partitionClient.send(RequestFrames.fetch(topic.name(), partition, offset));
            var response = new FetchResponseData(partitionClient.receive(), RequestFrames.FETCH_VERSION)
                    .responses()
                    .get(0)
                    .partitions()
                    .get(0);
            Errors.forCode(response.errorCode()).maybeThrow();
            long next = LoadConnection.checkFetched((MemoryRecords) response.records(), offset);
            records += next - offset;
            offset = next < topic.endOffset(partition) ? next : 0;
        }
        return records;
    }

    private static final class PartitionClient {
        private final Socket socket;
        private final byte[] buffer = new byte[2 * RequestFrames.FETCH_BYTES];

        PartitionClient(Socket socket) {
            this.socket = socket;
        }

        @SuppressWarnings("ByteBufferBackingArray") // A frame fills its array.
        void send(ByteBuffer frame) throws IOException {
            socket.getOutputStream().write(frame.array());
        }

        ByteBufferAccessor receive() throws IOException {
            var in = new DataInputStream(socket.getInputStream());
            int sizeBytes = in.readInt();
            in.readFully(buffer, 0, sizeBytes);
            var body = new ByteBufferAccessor(ByteBuffer.wrap(buffer, 0, sizeBytes));
            new ResponseHeaderData().read(body, (short) 1);
            return body;
        }
    }
}
