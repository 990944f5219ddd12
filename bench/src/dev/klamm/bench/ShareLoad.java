package dev.klamm.bench;

import dev.klamm.testing.ProcessCluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListShareGroupOffsetsSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;

/** In each round, a new share group drains the same cached partition. Joining and leaving are not measured. */
final class ShareLoad implements MeasuredLoad {
    private static final Duration POLL = Duration.ofMillis(20);

    /** Kafka would otherwise keep most members waiting for their second heartbeat, 5 s of each round. */
    private static final List<AlterConfigOp> PROMPT_ASSIGNMENT = Stream.of(
                    new ConfigEntry("share.assignment.interval.ms", "0"),
                    new ConfigEntry("share.assignor.offload.enable", "false"))
            .map(entry -> new AlterConfigOp(entry, AlterConfigOp.OpType.SET))
            .toList();

    private final ProcessCluster cluster;
    private final ShareShape shape;
    private @Nullable BenchmarkTopic topic;
    private int groups;

    private ShareLoad(ProcessCluster cluster, ShareShape shape) {
        this.cluster = cluster;
        this.shape = shape;
    }

    static List<MeasuredLoad> allOn(ProcessCluster cluster, BenchmarkPlan plan) {
        return Stream.of(ShareShape.BATCHES, ShareShape.SMALL_FETCHES, ShareShape.SINGLES, ShareShape.SMALL_POLLS)
                .filter(shape -> plan.hasAny(shape.workload()))
                .<MeasuredLoad>map(shape -> new ShareLoad(cluster, shape))
                .toList();
    }

    @Override
    public Map<ReportRow, Double> round(Duration ignored) throws Exception {
        if (topic == null) {
            topic = filledTopic();
        }
        var partition = new TopicPartition(topic.name(), 0);
        String group = topic.name() + "-" + ++groups;
        create(group, partition);
        LoadCost cost;
        try (var consumers = new ShareConsumers(cluster, group, topic, shape)) {
            cluster.await("the assignments of " + group, POLL, () -> assignedMembers(group) == ShareConsumers.COUNT);
            cost = LoadCost.of(ProcessUsage.of(cluster), shape.writtenAs().valueBytes(), consumers::drain);
            consumers.check();
        }
        cluster.await("the acknowledgements of " + group, POLL, () -> lag(group, partition) == 0);
        return Map.of(shape.rate(), cost.requestsPerSecond(), shape.cpu(), cost.cpuMicrosPerRequest());
    }

    /** The topic stays until the broker ends, so that the kernel writes it back once, during the warm-up. */
    @Override
    public void cleanUp() {}

    private BenchmarkTopic filledTopic() throws Exception {
        BenchmarkTopic filled = BenchmarkTopic.create(cluster, 1, Map.of());
        try (var producer = new PipelinedProducer(filled, shape.writtenAs())) {
            producer.run(
                    Duration.ofMinutes(1),
                    (long) shape.records() * shape.writtenAs().valueBytes());
        }
        return filled;
    }

    private void create(String group, TopicPartition partition) throws Exception {
        cluster.admin()
                .incrementalAlterConfigs(
                        Map.of(new ConfigResource(ConfigResource.Type.GROUP, group), PROMPT_ASSIGNMENT))
                .all()
                .get();
        cluster.admin()
                .alterShareGroupOffsets(group, Map.of(partition, ShareConsumers.FIRST_OFFSET))
                .all()
                .get();
    }

    private long assignedMembers(String group) throws Exception {
        return cluster.admin().describeShareGroups(List.of(group)).all().get().get(group).members().stream()
                .filter(member -> !member.assignment().topicPartitions().isEmpty())
                .count();
    }

    private long lag(String group, TopicPartition partition) throws Exception {
        return cluster.admin()
                .listShareGroupOffsets(Map.of(group, new ListShareGroupOffsetsSpec()))
                .partitionsToOffsetInfo(group)
                .get()
                .get(partition)
                .lag()
                .orElseThrow();
    }
}
