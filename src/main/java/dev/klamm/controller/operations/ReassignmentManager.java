package dev.klamm.controller.operations;

import dev.klamm.controller.channel.ControllerChannelManager;
import dev.klamm.controller.channel.LogEndQueries;
import dev.klamm.controller.mirror.AdminZnode;
import dev.klamm.controller.mirror.MirroredPartition;
import dev.klamm.controller.mirror.ZooKeeperMirror;
import dev.klamm.controller.term.ControllerContext;
import dev.klamm.controller.term.RequestInbox;
import dev.klamm.zookeeper.znode.TopicZnode.Replicas;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData.ReassignablePartition;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData.ReassignablePartitionResponse;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData.ReassignableTopicResponse;
import org.apache.kafka.common.message.ListPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.ListPartitionReassignmentsResponseData;
import org.apache.kafka.common.message.ListPartitionReassignmentsResponseData.OngoingPartitionReassignment;
import org.apache.kafka.common.message.ListPartitionReassignmentsResponseData.OngoingTopicReassignment;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** A round's work on reassignments: those requested by znode or by API, and the growth of replication factors. */
public final class ReassignmentManager {
    private final ZooKeeperMirror mirror;
    private final ControllerChannelManager channels;
    private final ReassignmentWriter writer;
    private final ZnodeReassignments znodePlan;
    private final ReplicationFactorGrowth growth;
    private final RequestInbox<AlterPartitionReassignmentsRequestData, AlterPartitionReassignmentsResponseData> alters;
    private final RequestInbox<ListPartitionReassignmentsRequestData, ListPartitionReassignmentsResponseData> lists;

    public ReassignmentManager(
            ControllerContext context,
            LogEndQueries logEnds,
            ControllerChannelManager channels,
            AdminZnode znode,
            RequestInbox<AlterPartitionReassignmentsRequestData, AlterPartitionReassignmentsResponseData> alters,
            RequestInbox<ListPartitionReassignmentsRequestData, ListPartitionReassignmentsResponseData> lists) {
        this.mirror = context.mirror();
        this.channels = channels;
        this.writer = new ReassignmentWriter(context, logEnds);
        this.znodePlan = new ZnodeReassignments(znode, mirror, writer);
        this.growth = new ReplicationFactorGrowth(mirror, context.brokers(), context.config());
        this.alters = alters;
        this.lists = lists;
    }

    /** Called after the round's states are stored, since those decide which reassignments may finish. */
    public Future<Void> advance() {
        return znodePlan.begin().compose(begun -> serveRequests());
    }

    private Future<Void> serveRequests() {
        Map<MirroredPartition, List<Integer>> targets = new LinkedHashMap<>();
        List<Runnable> responses = new ArrayList<>();
        for (var call : alters.admit()) {
            var response = alter(call.request(), targets);
            responses.add(() -> channels.respondOnceDelivered(call, response));
        }
        // The znode is pruned before any response, or the next controller could restart a cancelled reassignment.
        return writer.advance(targets, growth.targets())
                .compose(stored -> znodePlan.prune())
                .map(pruned -> {
                    channels.announce();
                    alters.release();
                    responses.forEach(Runnable::run);
                    // Tools that find a move gone from the list expect to find its outcome in any broker's metadata.
                    lists.admit().forEach(call -> channels.respondOnceDelivered(call, list(call.request())));
                    lists.release();
                    return null;
                });
    }

    /** Accepts or rejects each partition by itself, and adds the accepted ones to {@code targets}. */
    private AlterPartitionReassignmentsResponseData alter(
            AlterPartitionReassignmentsRequestData request, Map<MirroredPartition, List<Integer>> targets) {
        boolean factorMayChange = request.allowReplicationFactorChange();
        var response = new AlterPartitionReassignmentsResponseData()
                .setAllowReplicationFactorChange(factorMayChange)
                .setErrorMessage(null);
        for (var topic : request.topics()) {
            var results = new ReassignableTopicResponse().setName(topic.name());
            for (ReassignablePartition asked : topic.partitions()) {
                var result = new ReassignablePartitionResponse()
                        .setPartitionIndex(asked.partitionIndex())
                        .setErrorMessage(null);
                acceptOrRefuse(
                                new TopicPartition(topic.name(), asked.partitionIndex()),
                                asked.replicas(),
                                factorMayChange,
                                targets)
                        .ifPresent(refusal ->
                                result.setErrorCode(refusal.error().code()).setErrorMessage(refusal.message()));
                results.partitions().add(result);
            }
            response.responses().add(results);
        }
        return response;
    }

    /** Partitions that are not moving, or do not exist, are left out. */
    private ListPartitionReassignmentsResponseData list(ListPartitionReassignmentsRequestData request) {
        Set<MirroredPartition> listed = new LinkedHashSet<>(mirror.moving());
        if (request.topics() != null) {
            Set<MirroredPartition> asked = new HashSet<>();
            request.topics()
                    .forEach(topic -> topic.partitionIndexes()
                            .forEach(index -> asked.add(mirror.partition(topic.name(), index))));
            listed.retainAll(asked);
        }
        var response = new ListPartitionReassignmentsResponseData().setErrorMessage(null);
        MirroredPartition.byTopic(listed)
                .forEach((topic, members) -> response.topics()
                        .add(new OngoingTopicReassignment()
                                .setName(topic.name())
                                .setPartitions(members.stream()
                                        .map(ReassignmentManager::describe)
                                        .toList())));
        return response;
    }

    /** A null target cancels the reassignment. */
    private Optional<PartitionRefusal> acceptOrRefuse(
            TopicPartition name,
            @Nullable List<Integer> target,
            boolean factorMayChange,
            Map<MirroredPartition, List<Integer>> targets) {
        MirroredPartition partition = mirror.livePartition(name);
        if (partition == null) {
            return Optional.of(PartitionRefusal.unknown(name));
        }
        Replicas now = partition.replicas();
        Optional<PartitionRefusal> refusal;
        if (target == null) {
            refusal = now.isMoving()
                    ? writer.check(name, now.origin())
                    : Optional.of(
                            new PartitionRefusal(Errors.NO_REASSIGNMENT_IN_PROGRESS, name + " is not being moved."));
        } else {
            refusal = writer.check(name, target)
                    .or(() -> factorMayChange ? Optional.empty() : checkFactor(name, now, target));
        }
        if (refusal.isEmpty()) {
            targets.put(partition, target == null ? now.origin() : List.copyOf(target));
        }
        return refusal;
    }

    private static Optional<PartitionRefusal> checkFactor(TopicPartition name, Replicas now, List<Integer> target) {
        int factor = now.target().size();
        return factor == target.size()
                ? Optional.empty()
                : Optional.of(new PartitionRefusal(
                        Errors.INVALID_REPLICATION_FACTOR,
                        "The replication factor of %s would change from %d to %d, which the request forbids."
                                .formatted(name, factor, target.size())));
    }

    private static OngoingPartitionReassignment describe(MirroredPartition partition) {
        return new OngoingPartitionReassignment()
                .setPartitionIndex(partition.index())
                .setReplicas(partition.replicas().all())
                .setAddingReplicas(partition.replicas().adding())
                .setRemovingReplicas(partition.replicas().removing());
    }
}
