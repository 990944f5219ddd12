package dev.klamm.bench;

import dev.klamm.testing.S3Server;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import software.amazon.awssdk.services.s3.model.S3Object;

/** A broker and its S3 server, both on this machine, and the topics that the tiering loads use. */
record Tiering(Cluster cluster, S3Server s3) {
    static final Shape SHAPE = new Shape(1, 1, 16, 1024, Frames.ACKS_LEADER, Map.of());

    private static final long SEGMENT_BYTES = 64L << 20;
    /** Eight times the broker's cache. */
    private static final long TOPIC_BYTES = 8 * SEGMENT_BYTES;

    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration AMPLE = Duration.ofMinutes(5);

    static Klamm using(S3Server s3, Klamm klamm) {
        Stream<String> launcher = Stream.of(
                        Stream.of("env"), assignments(S3Server.ENVIRONMENT), klamm.launcher().stream())
                .flatMap(words -> words);
        Stream<String> store = Stream.of(
                "remote.log.storage.system.enable=true",
                "remote.log.storage.uri=s3://" + S3Server.BUCKET,
                "remote.log.manager.task.interval.ms=1000",
                "log.retention.check.interval.ms=500");
        return new Klamm(
                klamm.jar(),
                launcher.toList(),
                klamm.jvmFlags(),
                Stream.of(store, assignments(s3.brokerSettings()), klamm.overrides().stream())
                        .flatMap(words -> words)
                        .toList());
    }

    Topic create(boolean tiered) throws Exception {
        return Topic.create(
                cluster,
                1,
                Map.of(
                        "remote.storage.enable", Boolean.toString(tiered),
                        "local.retention.bytes", "1",
                        "segment.bytes", Long.toString(SEGMENT_BYTES)));
    }

    Cost fill(Topic topic) throws Exception {
        Machine.touchMemory(cluster.directory(), TOPIC_BYTES);
        try (Replay replay = new Replay(topic, SHAPE)) {
            return Cost.of(Usage.of(cluster), SHAPE.batchBytes(), () -> replay.run(AMPLE, TOPIC_BYTES));
        }
    }

    /** Waits until only the last segment is local, and returns the offset at which it begins. */
    long awaitUploads(Topic topic) throws Exception {
        long lastSegmentOffset = topic.endOffset(0) - SEGMENT_BYTES / SHAPE.valueBytes();
        cluster.await("the uploads", POLL, () -> localStart(topic) >= lastSegmentOffset);
        return localStart(topic);
    }

    void delete(Topic topic) throws Exception {
        topic.delete();
        cluster.await("the deletion of the objects", POLL, () -> segments().isEmpty());
    }

    List<S3Object> segments() {
        return s3.client().listObjectsV2(list -> list.bucket(S3Server.BUCKET)).contents().stream()
                .filter(object -> object.key().endsWith(".log"))
                .toList();
    }

    static double megabytesPerSecond(long sizeBytes, long startNanos) {
        return sizeBytes * 1e3 / (double) (System.nanoTime() - startNanos);
    }

    private long localStart(Topic topic) throws Exception {
        var partition = new TopicPartition(topic.name(), 0);
        return cluster.admin()
                .listOffsets(Map.of(partition, OffsetSpec.earliestLocal()))
                .partitionResult(partition)
                .get()
                .offset();
    }

    private static Stream<String> assignments(Map<String, String> values) {
        return values.entrySet().stream().map(entry -> entry.getKey() + "=" + entry.getValue());
    }
}
