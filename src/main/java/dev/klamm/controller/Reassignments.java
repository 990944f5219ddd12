package dev.klamm.controller;

import dev.klamm.zookeeper.TopicZnode.Replicas;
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

/** A round's work on moves: those that operators ask for by znode or by request, and the growth of topics. */
final class Reassignments {
    private final Cluster cluster;
    private final Announcer announcer;
    private final Moves moves;
    private final MovePlan plan;
    private final FactorGrowth growth;
    private final Inbox<AlterPartitionReassignmentsRequestData, AlterPartitionReassignmentsResponseData> alters;
    private final Inbox<ListPartitionReassignmentsRequestData, ListPartitionReassignmentsResponseData> lists;

    Reassignments(
            Term term,
            LogSurvey logEnds,
            Announcer announcer,
            AdminZnode znode,
            Inbox<AlterPartitionReassignmentsRequestData, AlterPartitionReassignmentsResponseData> alters,
            Inbox<ListPartitionReassignmentsRequestData, ListPartitionReassignmentsResponseData> lists) {
        this.cluster = term.cluster();
        this.announcer = announcer;
        this.moves = new Moves(term, logEnds);
        this.plan = new MovePlan(znode, cluster, moves);
        this.growth = new FactorGrowth(cluster, term.brokers(), term.config());
        this.alters = alters;
        this.lists = lists;
    }

    static AlterPartitionReassignmentsResponseData alterRefusal(Errors error) {
        return new AlterPartitionReassignmentsResponseData()
                .setErrorCode(error.code())
                .setErrorMessage(error.message());
    }

    static ListPartitionReassignmentsResponseData listRefusal(Errors error) {
        return new ListPartitionReassignmentsResponseData()
                .setErrorCode(error.code())
                .setErrorMessage(error.message());
    }

    /** After the round's states are stored, since those say which moves may finish. */
    Future<Void> advance() {
        return plan.begin().compose(begun -> serveRequests());
    }

    private Future<Void> serveRequests() {
        Map<Partition, List<Integer>> targets = new LinkedHashMap<>();
        List<Runnable> answers = new ArrayList<>();
        for (var call : alters.admit()) {
            var response = alter(call.request(), targets);
            answers.add(() -> announcer.answerOnceHeard(call, response));
        }
        // The plan is pruned before any answer, or the next controller could revive a move that was cancelled.
        return moves.advance(targets, growth.targets())
                .compose(stored -> plan.prune())
                .map(pruned -> {
                    announcer.announce();
                    alters.release();
                    answers.forEach(Runnable::run);
                    // Tools that find a move gone from the list expect to find its outcome in any broker's metadata.
                    lists.admit().forEach(call -> announcer.answerOnceHeard(call, list(call.request())));
                    lists.release();
                    return null;
                });
    }

    /** Each partition is granted or refused by itself. The targets gain what is granted. */
    private AlterPartitionReassignmentsResponseData alter(
            AlterPartitionReassignmentsRequestData request, Map<Partition, List<Integer>> targets) {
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
                grant(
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
        Set<Partition> listed = new LinkedHashSet<>(cluster.moving());
        if (request.topics() != null) {
            Set<Partition> asked = new HashSet<>();
            request.topics()
                    .forEach(topic -> topic.partitionIndexes()
                            .forEach(index -> asked.add(cluster.partition(topic.name(), index))));
            listed.retainAll(asked);
        }
        var response = new ListPartitionReassignmentsResponseData().setErrorMessage(null);
        Partition.byTopic(listed)
                .forEach((topic, members) -> response.topics()
                        .add(new OngoingTopicReassignment()
                                .setName(topic.name())
                                .setPartitions(members.stream()
                                        .map(Reassignments::describe)
                                        .toList())));
        return response;
    }

    /** No target cancels the move. */
    private Optional<Refusal> grant(
            TopicPartition name,
            @Nullable List<Integer> target,
            boolean factorMayChange,
            Map<Partition, List<Integer>> targets) {
        Partition partition = cluster.livePartition(name);
        if (partition == null) {
            return Optional.of(Refusal.unknown(name));
        }
        Replicas now = partition.replicas();
        Optional<Refusal> refusal;
        if (target == null) {
            refusal = now.isMoving()
                    ? moves.check(name, now.origin())
                    : Optional.of(new Refusal(Errors.NO_REASSIGNMENT_IN_PROGRESS, name + " is not being moved."));
        } else {
            refusal = moves.check(name, target)
                    .or(() -> factorMayChange ? Optional.empty() : checkFactor(name, now, target));
        }
        if (refusal.isEmpty()) {
            targets.put(partition, target == null ? now.origin() : List.copyOf(target));
        }
        return refusal;
    }

    private static Optional<Refusal> checkFactor(TopicPartition name, Replicas now, List<Integer> target) {
        int factor = now.target().size();
        return factor == target.size()
                ? Optional.empty()
                : Optional.of(new Refusal(
                        Errors.INVALID_REPLICATION_FACTOR,
                        "The replication factor of %s would change from %d to %d, which the request forbids."
                                .formatted(name, factor, target.size())));
    }

    private static OngoingPartitionReassignment describe(Partition partition) {
        return new OngoingPartitionReassignment()
                .setPartitionIndex(partition.index())
                .setReplicas(partition.replicas().all())
                .setAddingReplicas(partition.replicas().adding())
                .setRemovingReplicas(partition.replicas().removing());
    }
}
