package dev.klamm.bench;

import dev.klamm.testing.Program;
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

/** A producer's p99, alone and then beside a reader who takes a flushed partition from the disk, paced and then not. */
final class ColdReader implements Load {
    private static final long WRITE_INTERVAL_NANOS = 1_000_000;
    /** 100 MB/s, about what a gigabit link carries. */
    private static final long PACED_NANOS_PER_BYTE = 10;

    private record Beside(double p99Micros, double megabytesPerSecond) {}

    private final Cluster cluster;
    private final Topic old;
    private final int valueBytes;
    private final Topic written;
    private long offset;
    private volatile boolean reading;

    ColdReader(Cluster cluster, Topic old, int valueBytes) throws Exception {
        this.cluster = cluster;
        this.old = old;
        this.valueBytes = valueBytes;
        this.written = Topic.create(cluster, 1, Map.of());
    }

    @Override
    public Map<Figure, Double> round(Duration duration) throws Exception {
        evictFromPageCache();
        double alone = p99Micros(duration);
        Beside paced = besideReader(PACED_NANOS_PER_BYTE, duration);
        Beside unpaced = besideReader(0, duration);
        return Map.of(
                Figure.UNDISTURBED_P99,
                alone,
                Figure.PACED_READER_P99,
                paced.p99Micros() / alone,
                Figure.COLD_READER_P99,
                unpaced.p99Micros() / alone,
                Figure.COLD_READER_RATE,
                unpaced.megabytesPerSecond());
    }

    @Override
    public void cleanUp() {}

    private Beside besideReader(long nanosPerByte, Duration duration) throws Exception {
        reading = true;
        FutureTask<Long> reader = new FutureTask<>(() -> read(nanosPerByte));
        new Thread(reader, "cold-reader").start();
        double p99Micros;
        try {
            p99Micros = p99Micros(duration);
        } finally {
            reading = false;
        }
        return new Beside(p99Micros, reader.get() / 1e3 / duration.toMillis());
    }

    /** Returns the bytes read. */
    private long read(long nanosPerByte) throws IOException {
        long startNanos = System.nanoTime();
        long records = 0;
        try (Connection connection = new Connection(old.leaderPort(0))) {
            while (reading) {
                connection.send(Frames.fetch(old.name(), 0, offset));
                long next = Connection.checkFetched(connection.receiveFetched(), offset);
                records += next - offset;
                offset = next % old.endOffset(0);
                LockSupport.parkNanos(startNanos + records * valueBytes * nanosPerByte - System.nanoTime());
            }
        }
        return records * valueBytes;
    }

    private double p99Micros(Duration span) throws IOException {
        ByteBuffer request = Frames.produce(0, written.name(), 0, Frames.ACKS_LEADER, Frames.batch(1, 100));
        LongStream.Builder samples = LongStream.builder();
        try (Connection producer = new Connection(written.leaderPort(0))) {
            for (long endNanos = System.nanoTime() + span.toNanos(); System.nanoTime() - endNanos < 0; ) {
                long startNanos = System.nanoTime();
                producer.send(request.rewind());
                PartitionProduceResponse answer = producer.receiveProduced();
                samples.add(System.nanoTime() - startNanos);
                written.onProduced(0, answer.errorCode(), answer.baseOffset(), 1);
                LockSupport.parkNanos(WRITE_INTERVAL_NANOS);
            }
        }
        long[] nanos = samples.build().sorted().toArray();
        return nanos[nanos.length * 99 / 100] / 1e3;
    }

    /** {@code dd} can tell the kernel to forget one file, which needs no privilege. */
    private void evictFromPageCache() throws IOException {
        try (Stream<Path> files = Files.list(cluster.brokers().get(0).data().resolve(old.name() + "-0"))) {
            files.filter(file -> file.toString().matches(".*\\.(log|index)"))
                    .forEach(file -> new Program(
                                    List.of("dd", "if=" + file, "iflag=nocache", "count=0"),
                                    cluster.directory().resolve("dd.log"))
                            .runToEnd());
        }
    }
}
