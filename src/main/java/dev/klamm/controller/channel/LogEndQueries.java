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

/** Asks replicas how far their logs reach, for the partitions whose leader is chosen by {@code LogComparison}. */
public final class LogEndQueries {
    private static final Logger LOG = LoggerFactory.getLogger(LogEndQueries.class);
    private static final short VERSION = 4;
    /** Kafka's id for a caller that may ask a replica whatever its role. */
    private static final int ANY_ROLE_REPLICA_ID = -2;

    private static final long RETRY_MS = 100;

    /** An answer holds for one life of the broker, and until the partition's state changes. */
    private record Question(MirroredPartition partition, int leaderEpoch, LiveBroker broker, int wantedEpoch) {}

    private final ControllerContext context;
    private final FaultLog faults;
    /** Empty while the answer is awaited. */
    private final Map<Question, Optional<LogEnd>> answers = new HashMap<>();

    private final Map<LiveBroker, List<Question>> unasked = new LinkedHashMap<>();

    public LogEndQueries(ControllerContext context) {
        this.context = context;
        this.faults = new FaultLog(LOG, context.loop()::nowMs, FaultLog.FAILOVER_MS);
    }

    /** Null until the answer is in, when the partition is considered again. */
    public @Nullable LogEnd endOf(MirroredPartition partition, LiveBroker broker, int wantedEpoch) {
        if (broker.isKafka()) {
            return LogEnd.UNKNOWN; // Kafka answers only as a leader.
        }
        var question = new Question(partition, partition.state().leaderEpoch(), broker, wantedEpoch);
        Optional<LogEnd> answer = answers.putIfAbsent(question, Optional.empty());
        if (answer == null) {
            unasked.computeIfAbsent(broker, first -> new ArrayList<>()).add(question);
            return null;
        }
        return answer.orElse(null);
    }

    /** Sends the questions of this round, in one request a broker, and forgets answers that no longer hold. */
    public void ask() {
        answers.keySet().removeIf(this::isObsolete);
        Map<LiveBroker, List<Question>> due = new LinkedHashMap<>(unasked);
        unasked.clear();
        due.forEach(this::ask);
    }

    private boolean isObsolete(Question question) {
        MirroredPartition partition = question.partition();
        return partition.isDeleting()
                || partition.state().leaderEpoch() != question.leaderEpoch()
                || !context.brokers().contains(question.broker());
    }

    private void ask(LiveBroker broker, List<Question> questions) {
        var request = new OffsetForLeaderEpochRequestData().setReplicaId(ANY_ROLE_REPLICA_ID);
        for (Question question : questions) {
            String name = question.partition().topic().name();
            OffsetForLeaderTopic topic = request.topics().find(name);
            if (topic == null) {
                topic = new OffsetForLeaderTopic().setTopic(name);
                request.topics().add(topic);
            }
            // Naming the epoch makes sure that the replica has opened this topic's log, and has stopped following.
            topic.partitions()
                    .add(new OffsetForLeaderPartition()
                            .setPartition(question.partition().index())
                            .setCurrentLeaderEpoch(question.leaderEpoch())
                            .setLeaderEpoch(question.wantedEpoch()));
        }
        Peer peer = context.dial().apply(broker.registration().endpoint());
        long timeoutMs = context.config().get(Settings.CONTROLLER_SOCKET_TIMEOUT_MS);
        context.guard().onComplete(peer.send(Apis.OFFSET_FOR_LEADER_EPOCH, VERSION, request, timeoutMs), outcome -> {
            peer.close();
            record(questions, outcome.succeeded() ? endsIn(outcome.result()) : Map.of());
        });
    }

    private void record(List<Question> questions, Map<TopicPartition, LogEnd> ends) {
        List<Question> unanswered = new ArrayList<>();
        for (Question question : questions) {
            LogEnd end = ends.get(question.partition().name());
            if (end == null) {
                unanswered.add(question);
                faults.warn(
                        question,
                        "An election for {} waits for broker {} to say where its log ends.",
                        question.partition().name(),
                        question.broker().id());
            } else {
                faults.ended(
                        question,
                        "Broker {} has said where its log of {} ends.",
                        question.broker().id(),
                        question.partition().name());
                answers.put(question, Optional.of(end));
                context.pending().reconsider(question.partition());
            }
        }
        if (!unanswered.isEmpty()) {
            context.loop().schedule(RETRY_MS, () -> {
                unanswered.forEach(answers::remove);
                unanswered.forEach(question -> context.pending().reconsider(question.partition()));
                context.wake().run();
            });
        }
        context.wake().run();
    }

    /** No error counts as an empty log: the log may lie in a directory that cannot be read. */
    private static Map<TopicPartition, LogEnd> endsIn(OffsetForLeaderEpochResponseData response) {
        Map<TopicPartition, LogEnd> ends = new HashMap<>();
        for (var topic : response.topics()) {
            for (EpochEndOffset answer : topic.partitions()) {
                var partition = new TopicPartition(topic.topic(), answer.partition());
                if (answer.errorCode() == Errors.NONE.code()) {
                    ends.put(partition, new LogEnd(answer.leaderEpoch(), answer.endOffset()));
                }
            }
        }
        return ends;
    }
}
