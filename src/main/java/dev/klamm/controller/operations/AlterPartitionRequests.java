package dev.klamm.controller.operations;

import dev.klamm.controller.mirror.MirroredPartition;
import dev.klamm.controller.mirror.MirroredTopic;
import dev.klamm.controller.rules.IsrProposal;
import dev.klamm.controller.rules.ReplicaFacts;
import dev.klamm.controller.term.ControllerContext;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.zookeeper.znode.PartitionStateZnode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.message.AlterPartitionRequestData;
import org.apache.kafka.common.message.AlterPartitionResponseData;
import org.apache.kafka.common.message.AlterPartitionResponseData.PartitionData;
import org.apache.kafka.common.message.AlterPartitionResponseData.TopicData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Turns AlterPartition requests into state changes, and into the responses to send once those are stored. */
public record AlterPartitionRequests(
        ControllerContext context, PartitionStateChanges changes, Function<MirroredPartition, ReplicaFacts> facts) {
    public static AlterPartitionResponseData refusal(Errors error) {
        return new AlterPartitionResponseData().setErrorCode(error.code());
    }

    public AlterPartitionResponseData decide(AlterPartitionRequestData request) {
        if (context.brokers().get(request.brokerId(), request.brokerEpoch()) == null) {
            return refusal(Errors.STALE_BROKER_EPOCH);
        }
        var response = new AlterPartitionResponseData();
        for (AlterPartitionRequestData.TopicData asked : request.topics()) {
            MirroredTopic topic = context.mirror().topic(asked.topicId());
            var results = new TopicData().setTopicId(asked.topicId());
            for (AlterPartitionRequestData.PartitionData proposed : asked.partitions()) {
                PartitionData result = topic == null
                        ? failed(Errors.UNKNOWN_TOPIC_ID)
                        : decide(topic.partition(proposed.partitionIndex()), proposal(request.brokerId(), proposed));
                results.partitions().add(result.setPartitionIndex(proposed.partitionIndex()));
            }
            response.topics().add(results);
        }
        return response;
    }

    private PartitionData decide(@Nullable MirroredPartition partition, IsrProposal proposal) {
        if (partition == null || partition.isDeleting() || !partition.isStored()) {
            return failed(Errors.UNKNOWN_TOPIC_OR_PARTITION);
        }
        if (partition.isStale()) {
            return failed(Errors.OPERATION_NOT_ATTEMPTED);
        }
        IsrProposal.Decision decision =
                proposal.decide(changes.stateOf(partition), changes.epochOf(partition), facts.apply(partition));
        decision.toStore().ifPresent(state -> changes.put(partition, state));
        if (decision.error() == Errors.INVALID_UPDATE_VERSION) {
            context.pending().announceRoles(partition);
        }
        if (decision.error() != Errors.NONE) {
            return failed(decision.error());
        }
        PartitionStateZnode state = changes.stateOf(partition);
        return new PartitionData()
                .setLeaderId(state.leader())
                .setLeaderEpoch(state.leaderEpoch())
                .setIsr(state.isr())
                .setLeaderRecoveryState((byte) (state.leaderRecovering() ? 1 : 0))
                .setPartitionEpoch(changes.epochOf(partition));
    }

    /** Version 2 lists plain ids, and version 3 ids with epochs. */
    private static IsrProposal proposal(int leader, AlterPartitionRequestData.PartitionData proposed) {
        List<IsrProposal.Member> members = new ArrayList<>();
        proposed.newIsrWithEpochs().forEach(m -> members.add(new IsrProposal.Member(m.brokerId(), m.brokerEpoch())));
        if (members.isEmpty()) {
            proposed.newIsr().forEach(id -> members.add(new IsrProposal.Member(id, BrokerIdentity.NO_EPOCH)));
        }
        return new IsrProposal(
                leader,
                proposed.leaderEpoch(),
                proposed.partitionEpoch(),
                members,
                proposed.leaderRecoveryState() != 0);
    }

    private static PartitionData failed(Errors error) {
        return new PartitionData().setErrorCode(error.code());
    }
}
