package dev.klamm.admin;

import static dev.klamm.admin.TopicRequest.UNSET;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.ReplicationDefaults;
import dev.klamm.config.SchemasTopic;
import dev.klamm.config.Settings;
import dev.klamm.config.TopicConfigValidator;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.metadata.ReplicaPlacement;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.platform.FolderNames;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.InvalidReplicaAssignmentException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.internals.Topic;

/** Turns requests into plans for one image of the cluster, or refuses them with Kafka's errors. Stores nothing. */
final class TopicPlanner {
    /** A topic's assignment is one znode, which holds a megabyte. */
    static final int MAX_PARTITIONS_PER_TOPIC = 25_000;

    /** Bounds the memory and the time that all creations under way can take. */
    static final int MAX_PENDING_REPLICAS = 200_000;

    private final BrokerConfig config;
    private final FolderNames folderNames;
    private final boolean finalized;
    private final ClusterImage image;
    private final ReplicaPlacement placement;
    private final Map<String, String> namesByCollisionKey = new HashMap<>();
    private final Map<String, String> namesByLowerCase = new HashMap<>();
    private long pendingReplicas;
    private long partitionCount;

    /**
     * @param folderNames the rules of this broker's disks, which stand for those of the others
     * @param finalized whether the cluster has given up rolling back to Kafka, and so may store what Kafka cannot read
     * @param pending the plans that are being stored, which the image may not show yet
     */
    TopicPlanner(
            BrokerConfig config,
            FolderNames folderNames,
            boolean finalized,
            ClusterImage image,
            Collection<TopicPlan> pending) {
        this.config = config;
        this.folderNames = folderNames;
        this.finalized = finalized;
        this.image = image;
        this.placement = new ReplicaPlacement(image.uncordonedBrokers(), List.of());
        for (TopicInfo topic : image.topics()) {
            reserveName(topic.name());
            partitionCount += topic.partitions().size();
            topic.partitions().values().forEach(partition -> placement.addExisting(partition.replicas()));
        }
        for (TopicPlan plan : pending) {
            if (image.topic(plan.name()) == null) {
                plan.replicas().forEach(placement::addExisting);
                remember(plan);
            }
        }
    }

    /** The request with which a topic is auto-created. */
    TopicRequest automatic(String name) {
        InternalTopic internal = InternalTopic.named(name);
        if (internal == null) {
            return new TopicRequest(name, UNSET, UNSET, List.of(), Map.of());
        }
        // The controller adds replicas as brokers join, so that coordinators work from the first broker on.
        int brokers = (ignoresCordons(name) ? image.brokers() : image.uncordonedBrokers()).size();
        int factor = Math.min(config.get(internal.replicationFactor()), brokers);
        return new TopicRequest(
                name, config.get(internal.partitions()), factor, List.of(), internal.topicConfigs(config));
    }

    /** Schemas are replicated as offsets are. */
    TopicRequest schemasTopic() {
        int brokers = Math.max(1, image.uncordonedBrokers().size());
        int factor = Math.min(config.get(Settings.OFFSETS_TOPIC_REPLICATION_FACTOR), brokers);
        return new TopicRequest(SchemasTopic.NAME, 1, factor, List.of(), SchemasTopic.initialSettings());
    }

    /** Validates the request and places its replicas. This planner's later plans take the result into account. */
    TopicPlan plan(TopicRequest request, Uuid id) {
        checkName(request.name());
        MirroredTopicGuard.checkSettings(Map.of(), request.configs());
        TopicConfigValidator.check(request.configs());
        TopicConfigValidator.checkTiering(config, finalized, Map.of(), request.configs());
        TopicConfigValidator.checkDeadLetters(finalized, request.configs());
        List<List<Integer>> replicas =
                request.assignment().isEmpty() ? placeReplicas(request) : validatedAssignment(request);
        boolean addsReplicasAsBrokersJoin = finalized
                && request.replicationFactor() == UNSET
                && request.assignment().isEmpty()
                && !TopicInfo.isInternal(request.name())
                && defaultFactor() < ReplicationDefaults.fullFactor(config);
        TopicPlan plan = new TopicPlan(
                request.name(), id, replicas, Map.copyOf(request.storedConfigs()), addsReplicasAsBrokersJoin);
        remember(plan);
        return plan;
    }

    static TopicExistsException exists(String name) {
        return new TopicExistsException("Topic '" + name + "' already exists.");
    }

    private void reserveName(String name) {
        namesByCollisionKey.put(Topic.unifyCollisionChars(name), name);
        if (folderNames.ignoreCase()) {
            namesByLowerCase.put(name.toLowerCase(Locale.ROOT), name);
        }
    }

    private void remember(TopicPlan plan) {
        reserveName(plan.name());
        partitionCount += plan.replicas().size();
        pendingReplicas += (long) plan.replicas().size() * plan.replicationFactor();
    }

    /** Does not check whether the topic exists. ZooKeeper decides that, as the image may show a deleted topic. */
    private void checkName(String name) {
        Topic.validate(name);
        if (name.equals(Topic.CLUSTER_METADATA_TOPIC_NAME)) {
            throw new InvalidRequestException("The name " + name + " is reserved. Choose another.");
        }
        String other = namesByCollisionKey.get(Topic.unifyCollisionChars(name));
        if (other != null && !other.equals(name)) {
            throw new InvalidTopicException("Topic '" + name + "' collides with existing topic: " + other
                    + ". Names must differ in more than '.' and '_'.");
        }
        other = namesByLowerCase.get(name.toLowerCase(Locale.ROOT));
        if (other != null && !other.equals(name)) {
            throw new InvalidTopicException("Topic '" + name + "' collides with existing topic: " + other
                    + ". The broker's disk ignores case, so names must differ in more than that.");
        }
        if (folderNames.isReserved(name)) {
            throw new InvalidTopicException(
                    "Windows takes the name '" + name + "' for a device. Change what comes before its first dot.");
        }
    }

    private List<List<Integer>> placeReplicas(TopicRequest request) {
        int partitions = request.partitions() == UNSET ? config.get(Settings.NUM_PARTITIONS) : request.partitions();
        int factor = request.replicationFactor() == UNSET ? defaultFactor() : request.replicationFactor();
        if (partitions < 1) {
            throw new InvalidPartitionsException("Number of partitions must be larger than 0.");
        }
        if (factor < 1) {
            throw new InvalidReplicationFactorException("Replication factor must be larger than 0.");
        }
        if (factor > image.brokers().size()) {
            throw new InvalidReplicationFactorException(
                    "Replication factor: " + factor + " larger than available brokers: "
                            + image.brokers().size() + ". Ask for fewer replicas, or start more brokers.");
        }
        checkSize(request.name(), partitions, factor);
        if (ignoresCordons(request.name())) {
            return new ReplicaPlacement(image.brokers(), List.of()).place(partitions, factor);
        }
        CordonChecks.requireEnoughUncordoned(factor, image);
        return placement.place(partitions, factor);
    }

    /** Without its internal topic no group or transaction works, and clients only wait for a coordinator. */
    private boolean ignoresCordons(String topic) {
        return TopicInfo.isInternal(topic) && image.uncordonedBrokers().isEmpty();
    }

    private int defaultFactor() {
        return ReplicationDefaults.setsFactor(config)
                ? config.get(Settings.DEFAULT_REPLICATION_FACTOR)
                : ReplicationDefaults.of(finalized, CordonChecks.brokersForDefaults(image))
                        .replicationFactor();
    }

    private List<List<Integer>> validatedAssignment(TopicRequest request) {
        if (request.partitions() != UNSET || request.replicationFactor() != UNSET) {
            throw new InvalidRequestException(
                    "Give either a number of partitions and a replication factor, or an assignment, but not both.");
        }
        List<TopicRequest.Assigned> sorted = new ArrayList<>(request.assignment());
        int factor = sorted.get(0).replicas().size();
        checkSize(request.name(), sorted.size(), factor);
        sorted.sort(Comparator.comparingInt(TopicRequest.Assigned::partition));
        List<List<Integer>> assignment = new ArrayList<>();
        for (TopicRequest.Assigned assigned : sorted) {
            if (assigned.partition() != assignment.size()) {
                throw new InvalidReplicaAssignmentException(
                        "Partitions must be numbered from 0, with no gap and none twice.");
            }
            checkReplicas(assigned, factor);
            CordonChecks.requireNoneCordoned(assigned.replicas(), image);
            assignment.add(List.copyOf(assigned.replicas()));
        }
        assignment.forEach(placement::addExisting);
        return assignment;
    }

    /** A broker that is down may be named, as in Kafka. A partition with no live replica could never get a leader. */
    private void checkReplicas(TopicRequest.Assigned assigned, int factor) {
        List<Integer> replicas = assigned.replicas();
        String subject = "Partition " + assigned.partition();
        if (replicas.size() != factor) {
            throw new InvalidReplicaAssignmentException(subject + " has " + replicas.size()
                    + " replicas and another has " + factor + ". Give all the same number.");
        }
        if (Set.copyOf(replicas).size() != factor || replicas.stream().anyMatch(id -> id < 0)) {
            throw new InvalidReplicaAssignmentException(
                    subject + " names a broker twice, or a negative id: " + replicas + ".");
        }
        if (replicas.stream().noneMatch(id -> image.broker(id) != null)) {
            throw new InvalidReplicaAssignmentException(
                    subject + " has no replica on a live broker: " + replicas + ".");
        }
    }

    /** Each broker checks its own image, so concurrent creations through several brokers can exceed the limit. */
    void checkRoomFor(int partitions) {
        int max = config.get(Settings.MAX_PARTITIONS);
        if (partitionCount + partitions > max) {
            throw new PolicyViolationException("The cluster has " + partitionCount + " partitions and may have " + max
                    + ", which leaves no room for " + partitions + " more. Delete topics, or raise max.partitions.");
        }
    }

    private void checkSize(String name, int partitions, int factor) {
        if (partitions > MAX_PARTITIONS_PER_TOPIC) {
            throw new InvalidPartitionsException("A topic can have " + MAX_PARTITIONS_PER_TOPIC
                    + " partitions at most, and " + partitions + " were asked for.");
        }
        if (!TopicInfo.isInternal(name)) {
            checkRoomFor(partitions);
        }
        if (pendingReplicas + (long) partitions * factor > MAX_PENDING_REPLICAS) {
            throw new PolicyViolationException(
                    "At most " + MAX_PENDING_REPLICAS + " replicas can be created at a time. Ask for fewer at once.");
        }
    }
}
