package dev.klamm.bench;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;

/** One partition that grows from 1 to 10 GB: what that does to writes, to crash recovery, and to others when it is read. */
final class LongLog {
    private static final Shape ONE_PARTITION = new Shape(1, 1, 16, 1024, Frames.ACKS_LEADER, Map.of());
    private static final long GIGABYTE = 1_000_000_000;
    private static final long ROUND_BYTES = 100_000_000;
    private static final Duration AMPLE = Duration.ofMinutes(5);
    private static final long WRITE_INTERVAL_NANOS = 1_000_000;

    private final Cluster cluster;
    private final Plan plan;
    private final ServerProcess broker;
    private final Topic topic;

    LongLog(Cluster cluster, Plan plan) throws Exception {
        this.cluster = cluster;
        this.plan = plan;
        this.broker = cluster.brokers().get(0).process();
        this.topic = Topic.create(cluster, 1, Map.of());
    }

    Map<Figure, Double> run() throws Exception {
        Map<Figure, Double> figures = new EnumMap<>(Figure.class);
        growTo(GIGABYTE);
        figures.put(Figure.RECOVERY_SHORT_LOG, recoverySeconds(ROUND_BYTES));
        double whenShort = cpuPerGigabyte();
        growTo(10 * GIGABYTE);
        figures.put(Figure.RECOVERY_LONG_LOG, recoverySeconds(ROUND_BYTES));
        figures.put(Figure.GROWTH_LOG, cpuPerGigabyte() / whenShort);
        figures.put(Figure.RECOVERY_LONG_TAIL, recoverySeconds(GIGABYTE));
        figures.putAll(besideColdReader());
        return figures;
    }

    private void growTo(long sizeBytes) throws Exception {
        write(topic, sizeBytes - topic.endOffset(0) * ONE_PARTITION.valueBytes());
    }

    /** Warms up on another topic, so that this one keeps its size. */
    private double cpuPerGigabyte() throws Exception {
        Writing warming = new Writing(cluster, ONE_PARTITION, cost -> Map.of());
        for (int i = 0; i < 3; i++) {
            warming.write(plan.round());
        }
        warming.cleanUp();
        List<Double> costs = new ArrayList<>();
        while (costs.size() < plan.rounds()) {
            Machine.touchMemory(cluster.directory(), ROUND_BYTES);
            costs.add(write(topic, ROUND_BYTES).cpuSecondsPerGigabyte());
        }
        return Report.median(costs);
    }

    /** From a launch after {@code kill -9} until the partition takes a write. A clean stop flushes all that came before. */
    private double recoverySeconds(long unflushedBytes) throws Exception {
        broker.stop();
        start();
        write(topic, unflushedBytes);
        broker.kill();
        long startNanos = System.nanoTime();
        start();
        return (System.nanoTime() - startNanos) / 1e9;
    }

    private void start() {
        broker.start();
        topic.awaitWrite(0);
    }

    private Cost write(Topic target, long sizeBytes) throws Exception {
        try (Replay replay = new Replay(target, ONE_PARTITION)) {
            return Cost.of(cluster.usage(), ONE_PARTITION.batchBytes(), () -> replay.run(AMPLE, sizeBytes));
        }
    }

    private Map<Figure, Double> besideColdReader() throws Exception {
        broker.stop();
        start();
        Topic other = Topic.create(cluster, 1, Map.of());
        Duration span = plan.round().multipliedBy(plan.rounds());
        p99Micros(other, span.multipliedBy(2));
        double alone = p99Micros(other, span);
        evictFromPageCache();
        AtomicBoolean reading = new AtomicBoolean(true);
        FutureTask<Long> reader = new FutureTask<>(() -> readWhile(reading));
        new Thread(reader, "cold-reader").start();
        double beside = p99Micros(other, span);
        reading.set(false);
        return Map.of(
                Figure.COLD_READER_RATE, reader.get() / 1e3 / span.toMillis(), Figure.COLD_READER_P99, beside / alone);
    }

    /** Returns the bytes read. */
    private long readWhile(AtomicBoolean reading) throws IOException {
        long offset = 0;
        try (Connection connection = new Connection(topic.leaderPort(0))) {
            while (reading.get() && offset < topic.endOffset(0)) {
                connection.send(Frames.fetch(topic.name(), 0, offset));
                offset = Connection.checkFetched(connection.receiveFetched(), offset);
            }
        }
        return offset * ONE_PARTITION.valueBytes();
    }

    private static double p99Micros(Topic target, Duration span) throws IOException {
        ByteBuffer request = Frames.produce(0, target.name(), 0, Frames.ACKS_LEADER, Frames.batch(1, 100));
        LongStream.Builder samples = LongStream.builder();
        try (Connection producer = new Connection(target.leaderPort(0))) {
            for (long endNanos = System.nanoTime() + span.toNanos(); System.nanoTime() - endNanos < 0; ) {
                long startNanos = System.nanoTime();
                producer.send(request.rewind());
                PartitionProduceResponse answer = producer.receiveProduced();
                samples.add(System.nanoTime() - startNanos);
                target.onProduced(0, answer.errorCode(), answer.baseOffset(), 1);
                LockSupport.parkNanos(WRITE_INTERVAL_NANOS);
            }
        }
        long[] nanos = samples.build().sorted().toArray();
        return nanos[nanos.length * 99 / 100] / 1e3;
    }

    /** {@code dd} can tell the kernel to forget one file, which needs no privilege. */
    private void evictFromPageCache() throws IOException {
        try (Stream<Path> files = Files.list(cluster.brokers().get(0).data().resolve(topic.name() + "-0"))) {
            files.forEach(file -> new ServerProcess(
                            List.of("dd", "if=" + file, "iflag=nocache", "count=0"),
                            cluster.directory().resolve("dd.log"))
                    .runToEnd());
        }
    }
}
