package dev.klamm.group;

import static dev.klamm.group.GroupScenario.GROUP;
import static dev.klamm.group.GroupScenario.REBALANCE_MS;

import dev.klamm.group.assignor.PartitionId;
import dev.klamm.group.common.RequestingMember;
import dev.klamm.group.consumer.ConsumerHeartbeat;
import dev.klamm.group.consumer.TopicVisibility;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData.TopicPartitions;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;

/**
 * Acts as a consumer with {@code group.protocol=consumer} does: it sends only what has changed, and all after an error.
 */
final class FakeConsumer implements FakeReader {
    private final GroupScenario group;
    private Set<PartitionId> owned = Set.of();
    private Set<PartitionId> reported;
    private boolean waiting;

    final String id;
    int epoch;
    String instanceId;
    String regex;
    String assignor;
    List<String> topics = List.of("orders");
    /** Whether it keeps reading what it is told to give up. */
    boolean ignoresRevocation;

    boolean losesNextResponse;
    ConsumerGroupHeartbeatResponseData lastResponse;

    FakeConsumer(GroupScenario group, String id) {
        this.group = group;
        this.id = id;
    }

    /** Sends one heartbeat, and commits its writes. */
    Errors heartbeat() {
        step();
        group.commitWrites();
        return Errors.forCode(lastResponse.errorCode());
    }

    @Override
    public void step() {
        if (!waiting) {
            send(request());
        }
    }

    @Override
    public void leave() {
        owned = Set.of();
        send(request().setMemberEpoch(instanceId == null ? -1 : -2));
    }

    @Override
    public Set<TopicPartition> reading() {
        Set<TopicPartition> partitions = new HashSet<>();
        group.topics()
                .byTopic(owned)
                .forEach((topic, indexes) ->
                        indexes.forEach(index -> partitions.add(new TopicPartition(topic.name(), index))));
        return partitions;
    }

    void subscribe(String... names) {
        topics = List.of(names);
        reported = null;
    }

    RequestingMember caller() {
        return new RequestingMember(id, instanceId, epoch);
    }

    ConsumerGroupHeartbeatRequestData request() {
        var request = new ConsumerGroupHeartbeatRequestData()
                .setGroupId(GROUP)
                .setMemberId(id)
                .setMemberEpoch(epoch)
                .setInstanceId(instanceId);
        if (reported == null) {
            request.setRebalanceTimeoutMs(REBALANCE_MS)
                    .setSubscribedTopicNames(topics)
                    .setSubscribedTopicRegex(regex)
                    .setServerAssignor(assignor);
        }
        if (!owned.equals(reported)) {
            request.setTopicPartitions(owned.stream()
                    .map(each ->
                            new TopicPartitions().setTopicId(each.topicId()).setPartitions(List.of(each.index())))
                    .toList());
        }
        return request;
    }

    void send(ConsumerGroupHeartbeatRequestData request) {
        reported = owned;
        lastResponse = null;
        waiting = true;
        group.shard()
                .heartbeat(
                        new ConsumerHeartbeat(request, "client", "/127.0.0.1", TopicVisibility.EVERYTHING),
                        group.now(),
                        this::onResponse);
    }

    private void onResponse(ConsumerGroupHeartbeatResponseData response) {
        lastResponse = response;
        waiting = false;
        Errors error = Errors.forCode(response.errorCode());
        if (losesNextResponse || error != Errors.NONE) {
            reported = null;
            if (!losesNextResponse && (error == Errors.UNKNOWN_MEMBER_ID || error == Errors.FENCED_MEMBER_EPOCH)) {
                epoch = 0;
                owned = Set.of();
            }
            losesNextResponse = false;
            return;
        }
        epoch = response.memberEpoch();
        if (response.assignment() != null && !ignoresRevocation) {
            Set<PartitionId> assigned = new HashSet<>();
            response.assignment()
                    .topicPartitions()
                    .forEach(topic ->
                            topic.partitions().forEach(index -> assigned.add(new PartitionId(topic.topicId(), index))));
            owned = assigned;
        }
    }
}
