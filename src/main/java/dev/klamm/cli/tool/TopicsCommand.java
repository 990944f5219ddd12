package dev.klamm.cli.tool;

import static dev.klamm.ops.plan.KafkaClusterAdmin.await;
import static java.util.stream.Collectors.toMap;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.ops.CompactedTopics;
import dev.klamm.ops.OffsetPosition;
import dev.klamm.ops.Quantities;
import dev.klamm.ops.plan.ClusterLayout;
import dev.klamm.ops.plan.KafkaClusterAdmin;
import dev.klamm.ops.plan.ReassignmentPlanner;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "topics", description = "List, create, change and delete topics.")
record TopicsCommand(CommandSession session) {
    record Summary(String topic, int partitions, int replicas, long underReplicated, long offline) {}

    record Details(String topic, String id, List<Partition> partitions, List<ConfigsCommand.Setting> configs) {}

    record Partition(
            int partition,
            @Nullable Integer leader,
            List<Integer> replicas,
            List<Integer> isr,
            @Nullable Long startOffset,
            @Nullable Long endOffset) {}

    record Shape(String topic, int partitions, int replicas) {}

    record Offset(String topic, int partition, long offset) {}

    record Deletion(String topic, int partition, long startOffset, long newStartOffset) {}

    @Command(description = "List the topics and their health.")
    void list(@Option(names = "--internal", description = "Include the cluster's own topics.") boolean internal) {
        List<Summary> rows = new ArrayList<>();
        Collection<TopicDescription> topics = AdminLookups.topics(session.admin(), internal);
        var underReplication = UnderReplication.among(session.admin(), topics);
        for (TopicDescription topic : topics) {
            List<TopicPartitionInfo> partitions = topic.partitions();
            rows.add(new Summary(
                    topic.name(),
                    partitions.size(),
                    shape(topic).replicas(),
                    underReplication.countIn(topic),
                    (long) partitions.size() - AdminLookups.online(topic).size()));
        }
        session.print(rows, "There are no topics, or none that you may see. Create one: klamm topics create NAME");
    }

    @Command(description = "Show a topic's partitions and its own settings.")
    void describe(@Parameters(paramLabel = "TOPIC") String name) {
        Admin admin = session.admin();
        TopicDescription topic = AdminLookups.topic(admin, name);
        Map<TopicPartition, Long> starts =
                AdminLookups.offsets(admin, AdminLookups.online(topic), OffsetSpec.earliest());
        Map<TopicPartition, Long> ends = AdminLookups.offsets(admin, AdminLookups.online(topic), OffsetSpec.latest());
        List<Partition> partitions = new ArrayList<>();
        for (TopicPartitionInfo info : topic.partitions()) {
            var id = new TopicPartition(name, info.partition());
            partitions.add(new Partition(
                    info.partition(),
                    AdminLookups.leader(info),
                    AdminLookups.ids(info.replicas()),
                    AdminLookups.ids(info.isr()),
                    starts.get(id),
                    ends.get(id)));
        }
        List<ConfigsCommand.Setting> own =
                ConfigsCommand.settings(admin, new ConfigResource(ConfigResource.Type.TOPIC, name)).stream()
                        .filter(setting -> setting.source().equals("topic"))
                        .toList();
        session.print(new Details(name, topic.topicId().toString(), partitions, own));
    }

    @Command(description = "Create a topic.")
    void create(
            @Parameters(paramLabel = "TOPIC") String name,
            @Option(names = "--partitions", paramLabel = "N", description = "Default: the broker's num.partitions.")
                    @Nullable
                    Integer partitions,
            @Option(
                            names = {"--replicas", "--replication-factor"},
                            paramLabel = "N",
                            description = "Default: default.replication.factor, or else up to 3.")
                    @Nullable
                    Short replicas,
            @Option(names = "--config", paramLabel = "KEY=VALUE", description = "A setting; may be repeated.") @Nullable
                    Map<String, String> configs,
            @Option(names = "--if-not-exists", description = "Succeed if the topic exists.") boolean ifNotExists) {
        var topic = new NewTopic(name, Optional.ofNullable(partitions), Optional.ofNullable(replicas)).configs(configs);
        CreateTopicsResult result = session.admin().createTopics(List.of(topic));
        try {
            await(result.all());
        } catch (TopicExistsException e) {
            if (!ifNotExists) {
                throw new CommandFailure(Kind.FAILED, "Topic " + name + " exists.", "--if-not-exists accepts that.");
            }
            session.done("Topic " + name + " exists.", shapeOf(name));
            return;
        }
        var shape = new Shape(name, await(result.numPartitions(name)), await(result.replicationFactor(name)));
        String layout = Quantities.count(shape.partitions(), "partition") + ", "
                + Quantities.count(shape.replicas(), "replica");
        session.done("Created topic " + name + ": " + layout + " each.", shape);
    }

    @Command(description = "Delete topics with all their records.")
    void delete(
            @Parameters(paramLabel = "TOPIC", arity = "1..*") List<String> names,
            @Mixin ConfirmationOptions confirmation) {
        List<String> distinct = names.stream().distinct().toList();
        List<Shape> topics = distinct.stream().map(this::shapeOf).toList();
        String listed = String.join(", ", names);
        if (confirmation.isGiven(session, "Delete " + listed + ", with all records?")) {
            await(session.admin().deleteTopics(distinct).all());
            session.done("Deleted " + listed + ".", topics);
        } else {
            session.print(topics, "");
        }
    }

    @Command(name = "add-partitions", description = "Give a topic more partitions. Keys then map to other partitions.")
    void addPartitions(
            @Parameters(paramLabel = "TOPIC") String name,
            @Option(names = "--total", required = true, paramLabel = "N", description = "How many it shall have.")
                    int total) {
        Shape before = shapeOf(name);
        await(session.admin()
                .createPartitions(Map.of(name, NewPartitions.increaseTo(total)))
                .all());
        session.done("Topic " + name + " has " + total + " partitions.", new Shape(name, total, before.replicas()));
    }

    @Command(name = "set-replicas", description = "Change a topic's replication factor, with the fewest copies.")
    void setReplicas(
            @Parameters(paramLabel = "TOPIC") String name,
            @Parameters(paramLabel = "N") int count,
            @Mixin PlanOptions.RackOption racks,
            @Mixin PlanOptions planOptions) {
        AdminLookups.topic(session.admin(), name);
        planOptions.carryOut(layout -> ReassignmentPlanner.setReplicas(layout, name, count, racks.value()));
        if (!planOptions.confirmation.dryRun) {
            endGrowth(name, count);
        }
    }

    /**
     * A topic with the default factor gains replicas as brokers join, until it is reassigned. So partitions that were
     * not moved get a reassignment that changes nothing.
     */
    private void endGrowth(String name, int factor) {
        var cluster = new KafkaClusterAdmin(session.admin());
        cluster.reassign(cluster.layout().partitions().stream()
                .filter(partition -> partition.id().topic().equals(name))
                .filter(partition ->
                        !partition.isMoving() && partition.replicas().size() == factor)
                .collect(toMap(ClusterLayout.Partition::id, ClusterLayout.Partition::replicas)));
    }

    @Command(description = "Find the offset at a position, in each partition.")
    void offsets(
            @Parameters(paramLabel = "TOPIC") String name,
            @Option(
                            names = "--at",
                            paramLabel = "POSITION",
                            defaultValue = "end",
                            description = Units.POSITIONS + ". Default: end.")
                    OffsetPosition position,
            @Mixin PartitionOption choice) {
        List<Offset> rows = new ArrayList<>();
        AdminLookups.offsets(session.admin(), choice.ledIn(session, name), position)
                .forEach((id, offset) -> rows.add(new Offset(name, id.partition(), offset)));
        session.print(rows, "");
    }

    @Command(name = "delete-records", description = "Delete the records before a position.")
    void deleteRecords(
            @Parameters(paramLabel = "TOPIC") String name,
            @Option(names = "--before", required = true, paramLabel = "POSITION", description = Units.POSITIONS + ".")
                    OffsetPosition position,
            @Mixin PartitionOption choice,
            @Mixin ConfirmationOptions confirmation) {
        Admin admin = session.admin();
        List<TopicPartition> partitions = choice.ledIn(session, name);
        Map<TopicPartition, Long> starts = AdminLookups.offsets(admin, partitions, OffsetPosition.START);
        Map<TopicPartition, RecordsToDelete> request = new HashMap<>();
        List<Deletion> deletions = new ArrayList<>();
        AdminLookups.offsets(admin, partitions, position).forEach((id, offset) -> {
            // An offset past the end resolves to the end, so a typo would delete every record.
            if (position.anchor() == OffsetPosition.Anchor.OFFSET && position.value() > offset) {
                throw new CommandFailure(
                        Kind.FAILED,
                        "Offset " + position.value() + " lies beyond " + id + ", which starts at " + starts.get(id)
                                + " and ends at " + offset + ".",
                        "Choose partitions with --partition, or write --before end.");
            }
            request.put(id, RecordsToDelete.beforeOffset(offset));
            deletions.add(new Deletion(name, id.partition(), starts.getOrDefault(id, offset), offset));
        });
        session.print(deletions, "");
        if (deletions.stream().allMatch(each -> each.newStartOffset() <= each.startOffset())) {
            session.note("No record lies before that position, so there is nothing to delete.");
        } else if (confirmation.isGiven(session, "Delete the records before the new start offsets?")) {
            try {
                await(admin.deleteRecords(request).all());
            } catch (PolicyViolationException e) {
                throw new CommandFailure(Kind.FAILED, CompactedTopics.refusal(name), CompactedTopics.FIX);
            }
            session.note("Deleted the records.");
        }
    }

    private Shape shapeOf(String name) {
        return shape(AdminLookups.topic(session.admin(), name));
    }

    private static Shape shape(TopicDescription topic) {
        int replicas = topic.partitions().stream()
                .mapToInt(partition -> partition.replicas().size())
                .min()
                .orElse(0);
        return new Shape(topic.name(), topic.partitions().size(), replicas);
    }
}
