package dev.klamm.group;

import static io.vertx.core.Future.succeededFuture;

import dev.klamm.loop.Loop;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.partition.OffsetLookups;
import dev.klamm.peer.InterBrokerCalls;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.ShareProgress;
import dev.klamm.protocol.ShareProgress.Partition;
import dev.klamm.protocol.ShareProgress.State;
import dev.klamm.share.state.DeliveryTotals;
import dev.klamm.share.state.ShareKey;
import dev.klamm.share.state.ShareState;
import dev.klamm.share.state.ShareStateStore;
import dev.klamm.share.state.ShareSummary;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;

/** Asks the share coordinators how far share partitions are, and their leaders where they end. Any loop may call it. */
public final class ShareProgressReader {
    private static final long UNKNOWN = -1;

    /** A leader gives any negative id but the debugger's its high watermark, and checks no topic's ACL unless it is -1. */
    private static final int BROKER_AS_CONSUMER = -3;

    /** {@code endOffset} is -1 if the partition's leader did not say. */
    public record Progress(ShareSummary state, long endOffset) {
        /** How many offsets are not finished, or -1 if that is unknown. */
        public long lag() {
            return state.startOffset() == ShareState.NO_OFFSET || endOffset == UNKNOWN
                    ? UNKNOWN
                    : Math.max(0, endOffset - state.startOffset() - state.finishedCount());
        }
    }

    private final Loop loop;
    private final Supplier<ClusterImage> image;
    private final Supplier<ShareStateStore> states;
    private final InterBrokerCalls brokers;

    /** {@code states} and {@code brokers} belong to the loop. */
    public ShareProgressReader(
            Loop loop, Supplier<ClusterImage> image, Supplier<ShareStateStore> states, InterBrokerCalls brokers) {
        this.loop = loop;
        this.image = image;
        this.states = states;
        this.brokers = brokers;
    }

    /** Leaves out the keys that have no state. Fails as {@link ShareStateStore#summarize} does. */
    public Future<Map<ShareKey, Progress>> read(Collection<ShareKey> keys, boolean withEnds) {
        // The ends are read last, so that none is behind its start offset.
        return loop.call(() -> summarize(keys)
                .compose(summaries -> ends(withEnds ? summaries.keySet() : Set.of())
                        .map(ends -> {
                            Map<ShareKey, Progress> progress = new HashMap<>();
                            summaries.forEach((key, state) ->
                                    progress.put(key, new Progress(state, ends.getOrDefault(key, UNKNOWN))));
                            return progress;
                        })));
    }

    /** All that is known of the partitions, in their order. What a broker does not answer is unknown, and fails nothing. */
    public Future<List<Partition>> describe(String groupId, Map<String, List<ShareKey>> keysByTopic) {
        return loop.call(() -> {
            List<Future<Partition>> stored = new ArrayList<>();
            keysByTopic.forEach((topic, keys) -> keys.forEach(key -> stored.add(stateOf(key)
                    .map(state -> Partition.withoutLeader(
                            new TopicIdPartition(key.topicId(), key.partition(), topic), state)))));
            return Future.all(stored).compose(all -> completeByLeaders(groupId, all.list()));
        });
    }

    private Future<State> stateOf(ShareKey key) {
        return states.get()
                .summarize(key)
                .map(found -> found.map(ShareProgressReader::stateOf).orElse(State.MISSING))
                .otherwise(cause -> {
                    UnexpectedErrors.stopBrokerIfError(cause);
                    return State.UNREAD.withFailure(String.valueOf(cause.getMessage()));
                });
    }

    private static State stateOf(ShareSummary summary) {
        DeliveryTotals totals = summary.totals();
        return new State(
                summary.stateEpoch(),
                summary.startOffset(),
                summary.finishedCount(),
                totals.redelivered(),
                totals.deadLettered(),
                false,
                null);
    }

    private Future<List<Partition>> completeByLeaders(String groupId, List<Partition> stored) {
        ClusterImage cluster = image.get();
        Map<TopicPartition, Partition> known = new LinkedHashMap<>();
        Map<Integer, List<Partition>> byLeader = new TreeMap<>();
        for (Partition each : stored) {
            known.put(each.id(), each);
            PartitionInfo info = cluster.partition(each.topic(), each.index());
            if (info != null) {
                byLeader.computeIfAbsent(info.leader(), leader -> new ArrayList<>())
                        .add(each);
            }
        }
        List<Future<?>> answers = new ArrayList<>();
        byLeader.forEach((leader, led) ->
                answers.add(brokers.send(leader, Apis.COMPLETE_SHARE_PROGRESS, new ShareProgress.Complete(groupId, led))
                        .map(response -> {
                            response.partitions().forEach(each -> known.replace(each.id(), each));
                            return response;
                        })));
        return Future.join(answers).transform(answered -> succeededFuture(List.copyOf(known.values())));
    }

    private Future<Map<ShareKey, ShareSummary>> summarize(Collection<ShareKey> keys) {
        Map<ShareKey, ShareSummary> summaries = new LinkedHashMap<>();
        return Future.all(keys.stream()
                        .map(key ->
                                states.get().summarize(key).map(found -> found.map(state -> summaries.put(key, state))))
                        .toList())
                .map(summaries);
    }

    /** One request for each leader. The keys are those of one group. */
    private Future<Map<ShareKey, Long>> ends(Set<ShareKey> keys) {
        ClusterImage cluster = image.get();
        Map<Integer, Map<TopicPartition, ShareKey>> byLeader = new TreeMap<>();
        for (ShareKey key : keys) {
            TopicInfo topic = cluster.topic(key.topicId());
            PartitionInfo partition = topic == null ? null : topic.partitions().get(key.partition());
            if (topic != null && partition != null) {
                byLeader.computeIfAbsent(partition.leader(), leader -> new LinkedHashMap<>())
                        .put(new TopicPartition(topic.name(), key.partition()), key);
            }
        }
        Map<ShareKey, Long> ends = new HashMap<>();
        List<Future<?>> answers = new ArrayList<>();
        byLeader.forEach(
                (leader, asked) -> answers.add(brokers.send(leader, Apis.LIST_OFFSETS, requestFor(asked.keySet()))
                        .map(response -> collect(response, asked, ends))));
        return Future.join(answers).transform(answered -> succeededFuture(ends));
    }

    private static ListOffsetsRequestData requestFor(Set<TopicPartition> partitions) {
        Map<String, ListOffsetsTopic> topics = new LinkedHashMap<>();
        for (TopicPartition each : partitions) {
            topics.computeIfAbsent(each.topic(), name -> new ListOffsetsTopic().setName(name))
                    .partitions()
                    .add(new ListOffsetsPartition()
                            .setPartitionIndex(each.partition())
                            .setTimestamp(OffsetLookups.LATEST));
        }
        return new ListOffsetsRequestData().setReplicaId(BROKER_AS_CONSUMER).setTopics(List.copyOf(topics.values()));
    }

    private static Map<ShareKey, Long> collect(
            ListOffsetsResponseData response, Map<TopicPartition, ShareKey> asked, Map<ShareKey, Long> ends) {
        for (var topic : response.topics()) {
            for (var result : topic.partitions()) {
                ShareKey key = asked.get(new TopicPartition(topic.name(), result.partitionIndex()));
                if (key != null && result.errorCode() == 0) {
                    ends.put(key, result.offset());
                }
            }
        }
        return ends;
    }
}
