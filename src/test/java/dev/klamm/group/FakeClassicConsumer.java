package dev.klamm.group;

import static dev.klamm.group.GroupScenario.GROUP;
import static dev.klamm.group.GroupScenario.REBALANCE_MS;
import static dev.klamm.group.GroupScenario.SESSION_MS;
import static org.apache.kafka.clients.consumer.internals.ConsumerProtocol.deserializeAssignment;
import static org.apache.kafka.clients.consumer.internals.ConsumerProtocol.deserializeSubscription;
import static org.apache.kafka.clients.consumer.internals.ConsumerProtocol.serializeAssignment;
import static org.apache.kafka.clients.consumer.internals.ConsumerProtocol.serializeSubscription;

import dev.klamm.group.common.JoinRequest;
import dev.klamm.group.common.RequestingMember;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Assignment;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData.JoinGroupResponseMember;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData.SyncGroupRequestAssignment;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Utils;

/** Acts as a classic consumer of "orders" does, eager or cooperative, with the encoding of Kafka's own client. */
final class FakeClassicConsumer implements FakeReader {
    private enum Next {
        JOIN,
        SYNC,
        HEARTBEAT,
        WAIT
    }

    private final GroupScenario group;
    private final boolean cooperative;
    private Next next = Next.JOIN;
    private Set<TopicPartition> owned = Set.of();
    private List<SyncGroupRequestAssignment> plan = List.of();

    String id = "";
    String instanceId;
    int generation = -1;
    String protocol = "range";
    ByteBuffer userData;
    Errors error = Errors.NONE;

    FakeClassicConsumer(GroupScenario group, boolean cooperative) {
        this.group = group;
        this.cooperative = cooperative;
    }

    @Override
    public void step() {
        switch (next) {
            case JOIN -> join();
            case SYNC -> sync();
            case HEARTBEAT ->
                onOutcome(group.shard().heartbeat(GROUP, caller(), group.now()).code(), Next.HEARTBEAT);
            case WAIT -> {}
        }
    }

    @Override
    public void leave() {
        owned = Set.of();
        group.shard().leave(GROUP, List.of(new MemberIdentity().setMemberId(id)), group.now(), result -> {});
    }

    @Override
    public Set<TopicPartition> reading() {
        return owned;
    }

    RequestingMember caller() {
        return new RequestingMember(id, instanceId, generation);
    }

    private void join() {
        owned = cooperative ? owned : Set.of();
        byte[] subscription =
                Utils.toArray(serializeSubscription(new Subscription(List.of("orders"), null, List.copyOf(owned))));
        var offered = List.of(new JoinGroupRequestProtocol().setName(protocol).setMetadata(subscription));
        next = Next.WAIT;
        group.shard()
                .join(
                        new JoinRequest(
                                GROUP,
                                id,
                                instanceId,
                                "classic",
                                "/127.0.0.1",
                                SESSION_MS,
                                REBALANCE_MS,
                                "consumer",
                                offered,
                                true,
                                true),
                        group.now(),
                        this::onJoined);
    }

    private void onJoined(JoinGroupResponseData response) {
        id = response.memberId();
        if (onOutcome(response.errorCode(), Next.SYNC)) {
            generation = response.generationId();
            plan = assign(response.members());
        }
    }

    /** Assigns round-robin, but holds back the partitions that another member still owns. */
    private List<SyncGroupRequestAssignment> assign(List<JoinGroupResponseMember> members) {
        List<TopicPartition> partitions = IntStream.range(0, group.partitionCount("orders"))
                .mapToObj(index -> new TopicPartition("orders", index))
                .toList();
        List<List<TopicPartition>> held = members.stream()
                .map(member -> deserializeSubscription(ByteBuffer.wrap(member.metadata()))
                        .ownedPartitions())
                .toList();
        List<SyncGroupRequestAssignment> assignments = new ArrayList<>();
        for (JoinGroupResponseMember member : members) {
            int position = assignments.size();
            List<TopicPartition> share = partitions.stream()
                    .filter(each -> each.partition() % members.size() == position)
                    .filter(each ->
                            held.get(position).contains(each) || held.stream().noneMatch(other -> other.contains(each)))
                    .toList();
            assignments.add(new SyncGroupRequestAssignment()
                    .setMemberId(member.memberId())
                    .setAssignment(Utils.toArray(serializeAssignment(new Assignment(share, userData)))));
        }
        return assignments;
    }

    private void sync() {
        next = Next.WAIT;
        var request = new SyncGroupRequestData()
                .setGroupId(GROUP)
                .setMemberId(id)
                .setGroupInstanceId(instanceId)
                .setGenerationId(generation)
                .setAssignments(plan);
        group.shard().sync(request, group.now(), this::onSynced);
    }

    private void onSynced(SyncGroupResponseData response) {
        if (onOutcome(response.errorCode(), Next.HEARTBEAT)) {
            Set<TopicPartition> assigned = Set.copyOf(deserializeAssignment(ByteBuffer.wrap(response.assignment()))
                    .partitions());
            next = assigned.containsAll(owned) ? Next.HEARTBEAT : Next.JOIN;
            owned = assigned;
        }
    }

    private boolean onOutcome(short errorCode, Next onSuccess) {
        error = Errors.forCode(errorCode);
        next = error == Errors.NONE ? onSuccess : Next.JOIN;
        if (error == Errors.UNKNOWN_MEMBER_ID || error == Errors.ILLEGAL_GENERATION) {
            owned = Set.of();
            id = error == Errors.UNKNOWN_MEMBER_ID ? "" : id;
        }
        return error == Errors.NONE;
    }
}
