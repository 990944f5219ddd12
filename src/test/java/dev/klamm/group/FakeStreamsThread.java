package dev.klamm.group;

import static dev.klamm.group.GroupScenario.GROUP;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.group.common.RequestingMember;
import dev.klamm.group.streams.StreamsHeartbeat;
import dev.klamm.group.streams.StreamsHeartbeat.Outcome;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Endpoint;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Subtopology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TaskIds;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TopicInfo;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Topology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData.EndpointToPartitions;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData.Status;
import org.apache.kafka.common.protocol.Errors;

/** Acts as one thread of a Streams application with one subtopology, which reads "orders" into a store. */
final class FakeStreamsThread implements FakeReader {
    final String id;
    final String process;
    String instanceId;
    String store = "store";
    int topologyEpoch;
    int epoch;
    boolean asksForShutdown;
    boolean losesResponses;
    Set<Integer> active = Set.of();
    Set<Integer> standby = Set.of();
    List<EndpointToPartitions> endpoints = List.of();

    /** The last one, or null while it is held. */
    Outcome outcome;

    private final GroupScenario scenario;
    private boolean waits;
    private boolean hasReported;
    private int endpointEpoch;

    FakeStreamsThread(GroupScenario scenario, String id, String process) {
        this.scenario = scenario;
        this.id = id;
        this.process = process;
    }

    /** Sends a heartbeat, unless one is in flight. As the real client, it reports its tasks after a change or a failure. */
    @Override
    public void step() {
        if (waits) {
            return;
        }
        StreamsGroupHeartbeatRequestData request = request(epoch);
        if (!hasReported) {
            request.setActiveTasks(listed(active))
                    .setStandbyTasks(listed(standby))
                    .setWarmupTasks(List.of());
        }
        if (epoch == 0) {
            var subtopology = new Subtopology()
                    .setSubtopologyId("0")
                    .setSourceTopics(List.of("orders"))
                    .setStateChangelogTopics(List.of(new TopicInfo().setName(store)));
            request.setRebalanceTimeoutMs(GroupScenario.REBALANCE_MS)
                    .setProcessId(process)
                    .setUserEndpoint(new Endpoint().setHost(id).setPort(50_000))
                    .setTopology(new Topology().setEpoch(topologyEpoch).setSubtopologies(List.of(subtopology)));
        }
        send(request);
    }

    /** Heartbeats as a thread that is too busy to give up any task. */
    void stepWithoutReport() {
        send(request(epoch));
    }

    @Override
    public Set<TopicPartition> reading() {
        return active.stream()
                .map(partition -> new TopicPartition("orders", partition))
                .collect(toSet());
    }

    @Override
    public void leave() {
        if (!waits) {
            StreamsGroupHeartbeatRequestData request = request(instanceId == null ? -1 : -2);
            giveUp();
            send(request);
        }
    }

    RequestingMember caller(int claimedEpoch) {
        return new RequestingMember(id, instanceId, claimedEpoch);
    }

    Errors error() {
        return Errors.forCode(outcome.response().errorCode());
    }

    List<Integer> statuses() {
        return outcome.response().status().stream()
                .map(status -> (int) status.statusCode())
                .toList();
    }

    String details() {
        return outcome.response().status().stream().map(Status::statusDetail).collect(joining(" "));
    }

    int intervalMs() {
        return outcome.response().heartbeatIntervalMs();
    }

    private StreamsGroupHeartbeatRequestData request(int claimedEpoch) {
        return new StreamsGroupHeartbeatRequestData()
                .setGroupId(GROUP)
                .setMemberId(id)
                .setInstanceId(instanceId)
                .setMemberEpoch(claimedEpoch)
                .setEndpointInformationEpoch(endpointEpoch)
                .setShutdownApplication(asksForShutdown);
    }

    private void send(StreamsGroupHeartbeatRequestData request) {
        var heartbeat = new StreamsHeartbeat(request, (short) 1, "client", "/127.0.0.1");
        assertThat(heartbeat.check()).isNull();
        outcome = null;
        waits = true;
        StreamsGroups.heartbeat(scenario.shard(), heartbeat, scenario.now(), this::onOutcome);
    }

    private void onOutcome(Outcome received) {
        outcome = received;
        waits = false;
        hasReported = false;
        StreamsGroupHeartbeatResponseData response = received.response();
        if (error() == Errors.FENCED_MEMBER_EPOCH
                || error() == Errors.UNKNOWN_MEMBER_ID
                || error() == Errors.GROUP_ID_NOT_FOUND) {
            giveUp();
        } else if (error() == Errors.NONE && response.memberEpoch() > 0 && !losesResponses) {
            epoch = response.memberEpoch();
            endpointEpoch = response.endpointInformationEpoch();
            endpoints = requireNonNullElse(response.partitionsByUserEndpoint(), endpoints);
            hasReported = response.activeTasks() == null;
            if (!hasReported) {
                active = response.activeTasks().stream()
                        .flatMap(tasks -> tasks.partitions().stream())
                        .collect(toSet());
                standby = response.standbyTasks().stream()
                        .flatMap(tasks -> tasks.partitions().stream())
                        .collect(toSet());
            }
        }
    }

    private void giveUp() {
        epoch = 0;
        hasReported = false;
        active = Set.of();
        standby = Set.of();
    }

    private static List<TaskIds> listed(Set<Integer> partitions) {
        return partitions.isEmpty()
                ? List.of()
                : List.of(new TaskIds().setSubtopologyId("0").setPartitions(List.copyOf(partitions)));
    }
}
