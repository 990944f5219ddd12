package dev.klamm.bench;

import static java.util.stream.Collectors.toMap;

import dev.klamm.testing.S3Server;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import software.amazon.awssdk.services.s3.model.S3Object;

/** What uploads cost a producer, and how near a reader of old records comes to a plain download. S3 runs on this machine. */
record Tiering(Cluster cluster, S3Server s3, Plan plan) {
    private static final Shape ONE_PARTITION = new Shape(1, 1, 16, 1024, Frames.ACKS_LEADER, Map.of());
    private static final long SEGMENT_BYTES = 64L << 20;
    private static final long ROUND_BYTES = 12 * SEGMENT_BYTES;
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration AMPLE = Duration.ofMinutes(5);

    static Klamm using(S3Server s3, Klamm klamm) {
        Stream<String> launcher = Stream.of(
                        Stream.of("env"), assignments(S3Server.ENVIRONMENT), klamm.launcher().stream())
                .flatMap(words -> words);
        Stream<String> store = Stream.of(
                "remote.log.storage.system.enable=true",
                "remote.log.storage.uri=s3://" + S3Server.BUCKET,
                "log.retention.check.interval.ms=500");
        return new Klamm(
                klamm.jar(),
                launcher.toList(),
                klamm.jvmFlags(),
                Stream.of(store, assignments(s3.brokerSettings()), klamm.overrides().stream())
                        .flatMap(words -> words)
                        .toList());
    }

    Map<Figure, Double> run() throws Exception {
        for (long endNanos = System.nanoTime() + plan.maxWarmUp().toNanos(); System.nanoTime() - endNanos < 0; ) {
            round();
        }
        List<Map<Figure, Double>> rounds = new ArrayList<>();
        while (rounds.size() < plan.rounds()) {
            rounds.add(round());
        }
        return rounds.get(0).keySet().stream()
                .collect(toMap(
                        figure -> figure,
                        figure -> Report.median(
                                rounds.stream().map(round -> round.get(figure)).toList())));
    }

    /** The topic is many times the broker's cache, and each round has a new one. */
    private Map<Figure, Double> round() throws Exception {
        Topic plain = create(false);
        double plainRate = write(plain, ROUND_BYTES);
        plain.delete();

        Topic tiered = create(true);
        double tieredRate = write(tiered, ROUND_BYTES);
        var partition = new TopicPartition(tiered.name(), 0);
        long lastSegmentOffset = tiered.endOffset(0) - SEGMENT_BYTES / ONE_PARTITION.valueBytes();
        cluster.await("the uploads", POLL, () -> localStart(partition) >= lastSegmentOffset);

        downloadRate(); // Whichever reader came first would find the server's files colder.
        double readRate = readRate(tiered, localStart(partition));
        double downloadRate = downloadRate();
        tiered.delete();
        cluster.await("the deletion of the objects", POLL, () -> segments().isEmpty());
        return Map.of(
                Figure.UNTIERED_WRITE_RATE, plainRate,
                Figure.TIERED_WRITE_RATE, tieredRate,
                Figure.TIERED_WRITE_SHARE, 100 * tieredRate / plainRate,
                Figure.DOWNLOAD_RATE, downloadRate,
                Figure.TIERED_READ_RATE, readRate,
                Figure.TIERED_READ_SHARE, 100 * readRate / downloadRate);
    }

    private List<S3Object> segments() {
        return s3.client().listObjectsV2(list -> list.bucket(S3Server.BUCKET)).contents().stream()
                .filter(object -> object.key().endsWith(".log"))
                .toList();
    }

    private Topic create(boolean tiered) throws Exception {
        return Topic.create(
                cluster,
                1,
                Map.of(
                        "remote.storage.enable", Boolean.toString(tiered),
                        "local.retention.bytes", "1",
                        "segment.bytes", Long.toString(SEGMENT_BYTES)));
    }

    private double write(Topic topic, long sizeBytes) throws Exception {
        Machine.touchMemory(cluster.directory(), sizeBytes);
        try (Replay replay = new Replay(topic, ONE_PARTITION)) {
            return Cost.of(cluster.usage(), ONE_PARTITION.batchBytes(), () -> replay.run(AMPLE, sizeBytes))
                    .megabytesPerSecond();
        }
    }

    private long localStart(TopicPartition partition) throws Exception {
        return cluster.admin()
                .listOffsets(Map.of(partition, OffsetSpec.earliestLocal()))
                .partitionResult(partition)
                .get()
                .offset();
    }

    private static double readRate(Topic topic, long endOffset) throws IOException {
        long startNanos = System.nanoTime();
        try (Connection connection = new Connection(topic.leaderPort(0))) {
            for (long offset = 0; offset < endOffset; ) {
                connection.send(Frames.fetch(topic.name(), 0, offset));
                offset = Connection.checkFetched(connection.receiveFetched(), offset);
            }
        }
        return megabytesPerSecond(endOffset * ONE_PARTITION.valueBytes(), startNanos);
    }

    private double downloadRate() throws IOException {
        List<S3Object> objects = segments();
        long startNanos = System.nanoTime();
        long sizeBytes = 0;
        for (S3Object object : objects) {
            try (InputStream body =
                    s3.client().getObject(get -> get.bucket(S3Server.BUCKET).key(object.key()))) {
                sizeBytes += body.transferTo(OutputStream.nullOutputStream());
            }
        }
        return megabytesPerSecond(sizeBytes, startNanos);
    }

    private static double megabytesPerSecond(long sizeBytes, long startNanos) {
        return sizeBytes * 1e3 / (double) (System.nanoTime() - startNanos);
    }

    private static Stream<String> assignments(Map<String, String> values) {
        return values.entrySet().stream().map(entry -> entry.getKey() + "=" + entry.getValue());
    }
}
