package dev.klamm.mirroring;

import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.partition.ReadRequest;
import dev.klamm.peer.InterBrokerCalls;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.MirrorCopies;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;
import org.apache.kafka.common.protocol.Errors;

/** The manager's connections to this cluster's brokers. */
final class OwnBrokers {
    private static final long TIMEOUT_MS = 5000;

    private final MirrorEnvironment environment;
    private final InterBrokerCalls calls;

    OwnBrokers(MirrorEnvironment environment) {
        this.environment = environment;
        this.calls = new InterBrokerCalls(
                environment::image, environment.cluster().listener(), environment.dial(), TIMEOUT_MS);
    }

    /** For each live broker, its response unless it gave none. */
    Future<SortedMap<Integer, Optional<MirrorCopies.Response>>> describeCopies(String mirror) {
        SortedMap<Integer, Optional<MirrorCopies.Response>> responses = new TreeMap<>();
        return Future.all(environment.image().brokers().stream()
                        .map(broker -> calls.send(
                                        broker.id(), Apis.DESCRIBE_MIRROR_COPIES, new MirrorCopies.Request(mirror))
                                .otherwiseEmpty()
                                .map(response -> responses.put(
                                        broker.id(),
                                        Optional.ofNullable(response).filter(given -> given.errorCode() == 0))))
                        .toList())
                .map(responses);
    }

    /** Where each partition's log ends that leader epoch, or with a negative one where it ends. 0 if it lacks the epoch. */
    Future<Map<TopicPartition, Long>> epochEnds(Map<TopicPartition, Integer> epochs) {
        ClusterImage image = environment.image();
        Map<Integer, OffsetForLeaderEpochRequestData> requests = new TreeMap<>();
        epochs.forEach((partition, epoch) -> {
            PartitionInfo state = image.partition(partition.topic(), partition.partition());
            if (state == null || state.leader() == PartitionInfo.NO_LEADER) {
                throw unanswered(partition);
            }
            var topics = requests.computeIfAbsent(
                            state.leader(),
                            leader -> new OffsetForLeaderEpochRequestData().setReplicaId(ReadRequest.Reader.DEBUGGER))
                    .topics();
            if (topics.find(partition.topic()) == null) {
                topics.add(new OffsetForLeaderTopic().setTopic(partition.topic()));
            }
            topics.find(partition.topic())
                    .partitions()
                    .add(new OffsetForLeaderPartition()
                            .setPartition(partition.partition())
                            .setCurrentLeaderEpoch(state.leaderEpoch())
                            .setLeaderEpoch(epoch < 0 ? state.leaderEpoch() : epoch));
        });
        Map<TopicPartition, Long> ends = new HashMap<>();
        return Future.join(requests.entrySet().stream()
                        .map(each -> calls.send(each.getKey(), Apis.OFFSET_FOR_LEADER_EPOCH, each.getValue())
                                .map(response -> {
                                    response.topics()
                                            .forEach(topic -> topic.partitions().stream()
                                                    .filter(result -> result.errorCode() == 0)
                                                    .forEach(result -> {
                                                        var partition =
                                                                new TopicPartition(topic.topic(), result.partition());
                                                        boolean lacksEpoch = result.leaderEpoch()
                                                                < epochs.getOrDefault(partition, -1);
                                                        ends.put(partition, lacksEpoch ? 0L : result.endOffset());
                                                    }));
                                    return response;
                                }))
                        .toList())
                .otherwiseEmpty()
                .map(asked -> {
                    epochs.keySet().stream()
                            .filter(partition -> !ends.containsKey(partition))
                            .findFirst()
                            .ifPresent(partition -> {
                                throw unanswered(partition);
                            });
                    return ends;
                });
    }

    void close() {
        calls.close();
    }

    private static MirrorRefusal unanswered(TopicPartition partition) {
        return new MirrorRefusal(
                Errors.REQUEST_TIMED_OUT, "No leader here says where " + partition + " ends.", "See: klamm doctor");
    }
}
