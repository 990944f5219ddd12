package dev.klamm.controller.operations;

import dev.klamm.controller.mirror.MirroredPartition;
import dev.klamm.controller.rules.PartitionRules.ElectionKind;
import dev.klamm.controller.term.ControllerContext;
import dev.klamm.controller.term.RequestInbox;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
    private final Set<MirroredPartition> undecided = new LinkedHashSet<>();
    private final Map<String, ReplicaElectionResult> results = new LinkedHashMap<>();

    /** The election type must be valid. Null partitions mean all that need an election, and only those are reported. */
    PendingElection(
            RequestInbox.Call<ElectLeadersRequestData, ElectLeadersResponseData> call,
            ControllerContext context,
            long nowMs) {
        ElectLeadersRequestData request = call.request();
        this.call = call;
        this.context = context;
        this.deadlineMs = nowMs + Math.min(request.timeoutMs(), LONGEST_WAIT_MS);
        this.electionKind = request.electionType() == PREFERRED ? ElectionKind.PREFERRED : ElectionKind.UNCLEAN;
        if (request.topicPartitions() == null) {
            context.mirror().partitions().stream()
                    .filter(partition -> !partition.isDeleting() && !hasRequestedLeader(partition))
                    .forEach(undecided::add);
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
        undecided.forEach(partition ->
                requested.merge(partition, electionKind, (other, own) -> other == ElectionKind.UNCLEAN ? other : own));
    }

    /** Called after the round's states are stored. Empty while a partition's outcome is still undecided. */
    Optional<ElectLeadersResponseData> conclude(long nowMs) {
        for (MirroredPartition partition : List.copyOf(undecided)) {
            TopicPartition name = partition.name();
            if (partition.isDeleting()) {
                refuseAsDeleted(name);
            } else if (hasRequestedLeader(partition)) {
                report(name, Errors.NONE, null);
            } else if (electionKind == ElectionKind.PREFERRED) {
                report(
                        name,
                        Errors.PREFERRED_LEADER_NOT_AVAILABLE,
                        "The preferred replica of " + name + " is not running or not in sync.");
            } else if (!context.brokers().hasRunningReplica(partition)) {
                report(name, Errors.ELIGIBLE_LEADERS_NOT_AVAILABLE, "No replica of " + name + " is running.");
            } else if (nowMs >= deadlineMs) {
                report(
                        name,
                        Errors.REQUEST_TIMED_OUT,
                        "A replica of " + name + " is registered but does not answer. Try again.");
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
            report(
                    name,
                    Errors.ELECTION_NOT_NEEDED,
                    "Broker " + partition.state().leader() + " leads " + name + " already.");
        } else {
            undecided.add(partition);
        }
    }

    private void report(TopicPartition name, Errors error, @Nullable String message) {
        addTo(results, name, error, message);
    }

    private void refuseAsDeleted(TopicPartition name) {
        report(name, Errors.INVALID_TOPIC_EXCEPTION, "Topic " + name.topic() + " is being deleted.");
    }

    private boolean hasRequestedLeader(MirroredPartition partition) {
        int leader = partition.state().leader();
        return electionKind == ElectionKind.PREFERRED
                ? partition.replicas().all().indexOf(leader) == 0
                : context.brokers().get(leader) != null;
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
