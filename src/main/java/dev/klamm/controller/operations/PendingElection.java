package dev.klamm.controller.operations;

import dev.klamm.controller.mirror.MirroredPartition;
import dev.klamm.controller.rules.PartitionRules.ElectionKind;
import dev.klamm.controller.rules.ReplicaState;
import dev.klamm.controller.term.ControllerContext;
import dev.klamm.controller.term.RequestInbox;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.ElectLeadersRequestData;
import org.apache.kafka.common.message.ElectLeadersResponseData;
import org.apache.kafka.common.message.ElectLeadersResponseData.PartitionResult;
import org.apache.kafka.common.message.ElectLeadersResponseData.ReplicaElectionResult;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** One ElectLeaders request, until each of its partitions has an outcome. An unclean one may take several rounds. */
public final class PendingElection {
    private static final byte PREFERRED = 0;
    private static final byte UNCLEAN = 1;
    private static final long LONGEST_WAIT_MS = 60_000;

    private final RequestInbox.Call<ElectLeadersRequestData, ElectLeadersResponseData> call;
    private final long deadlineMs;
    private final ControllerContext context;
    private final ElectionKind electionKind;
    /** Each with the leader that it had when the request came. */
    private final Map<MirroredPartition, Integer> undecided = new LinkedHashMap<>();

    private final Map<String, ReplicaElectionResult> results = new LinkedHashMap<>();

    /** The election type must be valid. Null partitions mean all that need an election, and only those are reported. */
    PendingElection(
            RequestInbox.Call<ElectLeadersRequestData, ElectLeadersResponseData> call,
            ControllerContext context,
            long nowMs) {
        ElectLeadersRequestData request = call.request();
        this.call = call;
        this.context = context;
        // A client gives up at its timeout, and the reason for the wait must reach it before.
        this.deadlineMs = nowMs + Math.min(request.timeoutMs() * 4L / 5, LONGEST_WAIT_MS);
        this.electionKind = request.electionType() == PREFERRED ? ElectionKind.PREFERRED : ElectionKind.UNCLEAN;
        if (request.topicPartitions() == null) {
            context.mirror().partitions().stream()
                    .filter(partition -> !partition.isDeleting() && !hasRequestedLeader(partition))
                    .forEach(this::await);
        } else {
            named(request).forEach(this::admit);
        }
    }

    RequestInbox.Call<ElectLeadersRequestData, ElectLeadersResponseData> call() {
        return call;
    }

    long deadlineMs() {
        return deadlineMs;
    }

    static boolean hasKnownType(ElectLeadersRequestData request) {
        return request.electionType() == PREFERRED || request.electionType() == UNCLEAN;
    }

    /** Each partition has the error too, since version 0 has no other place for it. */
    public static ElectLeadersResponseData refusal(ElectLeadersRequestData request, Errors error) {
        Map<String, ReplicaElectionResult> results = new LinkedHashMap<>();
        named(request).forEach(name -> addTo(results, name, error, error.message()));
        return responseOf(results).setErrorCode(error.code());
    }

    /** Adds this request's election kind for each undecided partition. An unclean election takes precedence. */
    void addRequestedElections(Map<MirroredPartition, ElectionKind> requested) {
        undecided
                .keySet()
                .forEach(partition -> requested.merge(
                        partition, electionKind, (other, own) -> other == ElectionKind.UNCLEAN ? other : own));
    }

    /** Called after the round's states are stored. Empty while a partition's outcome is still undecided. */
    Optional<ElectLeadersResponseData> conclude(long nowMs) {
        for (MirroredPartition partition : List.copyOf(undecided.keySet())) {
            TopicPartition name = partition.name();
            if (partition.isDeleting()) {
                refuseAsDeleted(name);
            } else if (hasRequestedLeader(partition)) {
                if (electionKind == ElectionKind.UNCLEAN
                        && undecided.remove(partition, partition.state().leader())) {
                    refuseAsNotNeeded(partition); // Its leader answers again.
                } else {
                    report(name, Errors.NONE, null);
                }
            } else if (electionKind == ElectionKind.PREFERRED) {
                report(
                        name,
                        Errors.PREFERRED_LEADER_NOT_AVAILABLE,
                        "The preferred replica of " + name + " is not running or not in sync.");
            } else if (!context.brokers().hasRunningReplica(partition)) {
                report(name, Errors.ELIGIBLE_LEADERS_NOT_AVAILABLE, "No replica of " + name + " is running.");
            } else if (nowMs >= deadlineMs) {
                report(name, Errors.REQUEST_TIMED_OUT, reasonToWait(partition));
            } else {
                continue;
            }
            undecided.remove(partition);
        }
        return undecided.isEmpty() ? Optional.of(responseOf(results)) : Optional.empty();
    }

    private void admit(TopicPartition name) {
        MirroredPartition partition = context.mirror().partition(name.topic(), name.partition());
        if (partition == null) {
            PartitionRefusal unknown = PartitionRefusal.unknown(name);
            report(name, unknown.error(), unknown.message());
        } else if (partition.isDeleting()) {
            refuseAsDeleted(name);
        } else if (hasRequestedLeader(partition)) {
            refuseAsNotNeeded(partition);
        } else {
            await(partition);
        }
    }

    private void await(MirroredPartition partition) {
        undecided.put(partition, partition.state().leader());
    }

    private String reasonToWait(MirroredPartition partition) {
        return Stream.concat(Stream.of(partition.state().leader()), partition.replicas().all().stream())
                .filter(id -> context.brokers().stateOf(partition, id) == ReplicaState.SUSPECT)
                .findFirst()
                .map(id -> "Not yet: broker " + id + " does not answer, but its ZooKeeper session has not ended, so it"
                        + " may still be running. Stop it if it is, and try again once it has left the cluster, which"
                        + " takes up to zookeeper.session.timeout.ms.")
                .orElse("A replica of " + partition.name() + " is registered but does not answer. Try again.");
    }

    private void refuseAsNotNeeded(MirroredPartition partition) {
        report(
                partition.name(),
                Errors.ELECTION_NOT_NEEDED,
                "Broker " + partition.state().leader() + " leads " + partition.name() + " already.");
    }

    private void report(TopicPartition name, Errors error, @Nullable String message) {
        addTo(results, name, error, message);
    }

    private void refuseAsDeleted(TopicPartition name) {
        report(name, Errors.INVALID_TOPIC_EXCEPTION, "Topic " + name.topic() + " is being deleted.");
    }

    private boolean hasRequestedLeader(MirroredPartition partition) {
        int leader = partition.state().leader();
        if (electionKind == ElectionKind.PREFERRED) {
            return partition.replicas().all().indexOf(leader) == 0;
        }
        // A suspect with no successor stays the leader in name until its session ends, but serves nobody.
        ReplicaState state = context.brokers().stateOf(partition, leader);
        return state != ReplicaState.OFFLINE && state != ReplicaState.SUSPECT;
    }

    private static Set<TopicPartition> named(ElectLeadersRequestData request) {
        Set<TopicPartition> names = new LinkedHashSet<>();
        if (request.topicPartitions() != null) {
            request.topicPartitions()
                    .forEach(topic ->
                            topic.partitions().forEach(index -> names.add(new TopicPartition(topic.topic(), index))));
        }
        return names;
    }

    private static void addTo(
            Map<String, ReplicaElectionResult> results, TopicPartition name, Errors error, @Nullable String message) {
        results.computeIfAbsent(name.topic(), topic -> new ReplicaElectionResult().setTopic(topic))
                .partitionResult()
                .add(new PartitionResult()
                        .setPartitionId(name.partition())
                        .setErrorCode(error.code())
                        .setErrorMessage(message));
    }

    private static ElectLeadersResponseData responseOf(Map<String, ReplicaElectionResult> results) {
        return new ElectLeadersResponseData().setReplicaElectionResults(List.copyOf(results.values()));
    }
}
