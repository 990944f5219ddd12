package dev.klamm.controller;

import dev.klamm.config.Settings;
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

/** Asks replicas how far their logs reach, for the partitions whose leader is chosen by {@link LogComparison}. */
final class LogSurvey {
    private static final Logger LOG = LoggerFactory.getLogger(LogSurvey.class);
    private static final short VERSION = 4;
    /** Kafka's id for a caller that may ask a replica whatever its role. */
    private static final int ANY_ROLE_REPLICA_ID = -2;

    private static final long RETRY_MS = 100;

    /** An answer holds for one life of the broker, and until the partition's state changes. */
    private record Question(Partition partition, int leaderEpoch, Broker broker, int wantedEpoch) {}

    private final Term term;
    private final FaultLog faults;
    /** Empty while the answer is awaited. */
    private final Map<Question, Optional<LogEnd>> answers = new HashMap<>();

    private final Map<Broker, List<Question>> unasked = new LinkedHashMap<>();

    LogSurvey(Term term) {
        this.term = term;
        this.faults = new FaultLog(LOG, term.loop()::nowMs, FaultLog.FAILOVER_MS);
    }

    /** Null until the answer is in, when the partition is considered again. */
    @Nullable
    LogEnd endOf(Partition partition, Broker broker, int wantedEpoch) {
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
    void ask() {
        answers.keySet().removeIf(this::isObsolete);
        Map<Broker, List<Question>> due = new LinkedHashMap<>(unasked);
        unasked.clear();
        due.forEach(this::ask);
    }

    private boolean isObsolete(Question question) {
        Partition partition = question.partition();
        return partition.isDeleting()
                || partition.state().leaderEpoch() != question.leaderEpoch()
                || !term.brokers().contains(question.broker());
    }

    private void ask(Broker broker, List<Question> questions) {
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
        Peer peer = term.dial().apply(broker.registration().endpoint());
        long timeoutMs = term.config().get(Settings.CONTROLLER_SOCKET_TIMEOUT_MS);
        term.guard().onComplete(peer.send(Apis.OFFSET_FOR_LEADER_EPOCH, VERSION, request, timeoutMs), outcome -> {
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
                term.pending().reconsider(question.partition());
            }
        }
        if (!unanswered.isEmpty()) {
            term.loop().schedule(RETRY_MS, () -> {
                unanswered.forEach(answers::remove);
                unanswered.forEach(question -> term.pending().reconsider(question.partition()));
                term.wake().run();
            });
        }
        term.wake().run();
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
