package dev.klamm.controller.channel;

import dev.klamm.config.Settings;
import dev.klamm.controller.mirror.MirroredPartition;
import dev.klamm.controller.rules.LogEnd;
import dev.klamm.controller.term.ControllerContext;
import dev.klamm.controller.term.LiveBroker;
import dev.klamm.loop.FaultLog;
import dev.klamm.peer.Peer;
import dev.klamm.protocol.Apis;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.EpochEndOffset;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks replicas for their log end offsets, for the partitions whose leader is chosen by {@code LogComparison}. */
public final class LogEndQueries {
    private static final Logger LOG = LoggerFactory.getLogger(LogEndQueries.class);
    private static final short VERSION = 4;
    /** Kafka's debugging replica id, which lets a follower respond too. */
    private static final int ANY_ROLE_REPLICA_ID = -2;

    private static final long RETRY_MS = 100;

    /** A response is valid for one broker incarnation and one leader epoch. */
    private record Query(MirroredPartition partition, int leaderEpoch, LiveBroker broker, int wantedEpoch) {}

    private final ControllerContext context;
    private final FaultLog faults;
    /** A value is empty while its response is awaited. */
    private final Map<Query, Optional<LogEnd>> results = new HashMap<>();

    private final Map<LiveBroker, List<Query>> unsent = new LinkedHashMap<>();

    public LogEndQueries(ControllerContext context) {
        this.context = context;
        this.faults = new FaultLog(LOG, context.loop()::nowMs, FaultLog.FAILOVER_MS);
    }

    /** Null until the response has arrived. The partition is then reconsidered. */
    public @Nullable LogEnd endOf(MirroredPartition partition, LiveBroker broker, int wantedEpoch) {
        if (broker.isKafka()) {
            return LogEnd.UNKNOWN; // A Kafka broker responds only as a leader.
        }
        var query = new Query(partition, partition.state().leaderEpoch(), broker, wantedEpoch);
        Optional<LogEnd> result = results.putIfAbsent(query, Optional.empty());
        if (result == null) {
            unsent.computeIfAbsent(broker, first -> new ArrayList<>()).add(query);
            return null;
        }
        return result.orElse(null);
    }

    /** Sends this round's queries, in one request per broker, and drops results that are no longer valid. */
    public void ask() {
        results.keySet().removeIf(this::isObsolete);
        Map<LiveBroker, List<Query>> due = new LinkedHashMap<>(unsent);
        unsent.clear();
        due.forEach(this::ask);
    }

    private boolean isObsolete(Query query) {
        MirroredPartition partition = query.partition();
        return partition.isDeleting()
                || partition.state().leaderEpoch() != query.leaderEpoch()
                || !context.brokers().contains(query.broker());
    }

    private void ask(LiveBroker broker, List<Query> queries) {
        var request = new OffsetForLeaderEpochRequestData().setReplicaId(ANY_ROLE_REPLICA_ID);
        for (Query query : queries) {
            String name = query.partition().topic().name();
            OffsetForLeaderTopic topic = request.topics().find(name);
            if (topic == null) {
                topic = new OffsetForLeaderTopic().setTopic(name);
                request.topics().add(topic);
            }
            // With the current epoch set, a response proves that the replica has opened this topic's log and has
            // stopped following.
            topic.partitions()
                    .add(new OffsetForLeaderPartition()
                            .setPartition(query.partition().index())
                            .setCurrentLeaderEpoch(query.leaderEpoch())
                            .setLeaderEpoch(query.wantedEpoch()));
        }
        Peer peer = context.dial().apply(broker.registration().endpoint());
        long timeoutMs = context.config().get(Settings.CONTROLLER_SOCKET_TIMEOUT_MS);
        context.guard().onComplete(peer.send(Apis.OFFSET_FOR_LEADER_EPOCH, VERSION, request, timeoutMs), outcome -> {
            peer.close();
            storeResults(queries, outcome.succeeded() ? endsIn(outcome.result()) : Map.of());
        });
    }

    private void storeResults(List<Query> queries, Map<TopicPartition, LogEnd> ends) {
        List<Query> unanswered = new ArrayList<>();
        for (Query query : queries) {
            LogEnd end = ends.get(query.partition().name());
            if (end == null) {
                unanswered.add(query);
                faults.warn(
                        query,
                        "An election for {} waits for broker {} to say where its log ends.",
                        query.partition().name(),
                        query.broker().id());
            } else {
                faults.ended(
                        query,
                        "Broker {} has said where its log of {} ends.",
                        query.broker().id(),
                        query.partition().name());
                results.put(query, Optional.of(end));
                context.pending().reconsider(query.partition());
            }
        }
        if (!unanswered.isEmpty()) {
            context.loop().schedule(RETRY_MS, () -> {
                unanswered.forEach(results::remove);
                unanswered.forEach(query -> context.pending().reconsider(query.partition()));
                context.wake().run();
            });
        }
        context.wake().run();
    }

    /** An error is never taken for an empty log: the log may be in a directory that cannot be read. */
    private static Map<TopicPartition, LogEnd> endsIn(OffsetForLeaderEpochResponseData response) {
        Map<TopicPartition, LogEnd> ends = new HashMap<>();
        for (var topic : response.topics()) {
            for (EpochEndOffset result : topic.partitions()) {
                var partition = new TopicPartition(topic.topic(), result.partition());
                if (result.errorCode() == Errors.NONE.code()) {
                    ends.put(partition, new LogEnd(result.leaderEpoch(), result.endOffset()));
                }
            }
        }
        return ends;
    }
}
