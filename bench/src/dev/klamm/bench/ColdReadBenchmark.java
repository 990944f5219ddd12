package dev.klamm.bench;

import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.ProcessCluster;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;

/**
 * Measures a producer's p99 alone, and then beside a consumer that reads an uncached partition from disk, first at a
 * limited rate and then at full speed.
 */
final class ColdReadBenchmark implements MeasuredLoad {
    private static final long WRITE_INTERVAL_NANOS = 1_000_000;
    /** 100 MB/s, about what a gigabit link carries. */
    private static final long PACED_NANOS_PER_BYTE = 10;

    private record Result(double p99Micros, double megabytesPerSecond) {}

    private final ProcessCluster cluster;
    private final BenchmarkTopic old;
    private final int valueBytes;
    private final BenchmarkTopic written;
    private long offset;
    private volatile boolean reading;

    ColdReadBenchmark(ProcessCluster cluster, BenchmarkTopic old, int valueBytes) throws Exception {
        this.cluster = cluster;
        this.old = old;
        this.valueBytes = valueBytes;
        this.written = BenchmarkTopic.create(cluster, 1, Map.of());
    }

    @Override
    public Map<ReportRow, Double> round(Duration duration) throws Exception {
        evictFromPageCache();
        double alone = p99Micros(duration);
        Result paced = besideReader(PACED_NANOS_PER_BYTE, duration);
        Result unpaced = besideReader(0, duration);
        return Map.of(
                ReportRow.UNDISTURBED_P99,
                alone,
                ReportRow.PACED_READER_P99,
                paced.p99Micros() / alone,
                ReportRow.COLD_READER_P99,
                unpaced.p99Micros() / alone,
                ReportRow.COLD_READER_RATE,
                unpaced.megabytesPerSecond());
    }

    @Override
    public void cleanUp() {}

    private Result besideReader(long nanosPerByte, Duration duration) throws Exception {
        reading = true;
        FutureTask<Long> reader = new FutureTask<>(() -> read(nanosPerByte));
        new Thread(reader, "cold-reader").start();
        double p99Micros;
        try {
            p99Micros = p99Micros(duration);
        } finally {
            reading = false;
        }
        return new Result(p99Micros, reader.get() / 1e3 / duration.toMillis());
    }

    /** Returns the bytes read. */
    private long read(long nanosPerByte) throws IOException {
        long startNanos = System.nanoTime();
        long records = 0;
        try (LoadConnection connection = new LoadConnection(old.leaderPort(0))) {
            while (reading) {
                connection.send(RequestFrames.fetch(old.name(), 0, offset));
                long next = LoadConnection.checkFetched(connection.receiveFetched(), offset);
                records += next - offset;
                offset = next % old.endOffset(0);
                LockSupport.parkNanos(startNanos + records * valueBytes * nanosPerByte - System.nanoTime());
            }
        }
        return records * valueBytes;
    }

    private double p99Micros(Duration span) throws IOException {
        ByteBuffer request =
                RequestFrames.produce(0, written.name(), 0, RequestFrames.ACKS_LEADER, RequestFrames.batch(1, 100));
        LongStream.Builder samples = LongStream.builder();
        try (LoadConnection producer = new LoadConnection(written.leaderPort(0))) {
            for (long endNanos = System.nanoTime() + span.toNanos(); System.nanoTime() - endNanos < 0; ) {
                long startNanos = System.nanoTime();
                producer.send(request.rewind());
                PartitionProduceResponse response = producer.receiveProduced();
                samples.add(System.nanoTime() - startNanos);
                written.onProduced(0, response.errorCode(), response.baseOffset(), 1);
                LockSupport.parkNanos(WRITE_INTERVAL_NANOS);
            }
        }
        long[] nanos = samples.build().sorted().toArray();
        return nanos[nanos.length * 99 / 100] / 1e3;
    }

    /** {@code dd} can evict a single file from the page cache, which needs no privilege. */
    private void evictFromPageCache() throws IOException {
        try (Stream<Path> files = Files.list(cluster.brokers().get(0).data().resolve(old.name() + "-0"))) {
            files.filter(file -> file.toString().matches(".*\\.(log|index)"))
                    .forEach(file -> new ChildProcess(
                                    List.of("dd", "if=" + file, "iflag=nocache", "count=0"),
                                    cluster.directory().resolve("dd.log"))
                            .runToEnd());
        }
    }
}
