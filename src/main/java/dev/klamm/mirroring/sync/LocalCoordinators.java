package dev.klamm.mirroring.sync;

import static dev.klamm.metadata.InternalTopic.CONSUMER_OFFSETS;

import dev.klamm.coordinator.CoordinatorTopic;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.Endpoint;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.peer.InterBrokerCalls;
import dev.klamm.peer.Peer;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.CopyOffsets;
import dev.klamm.protocol.CopyOffsets.Group;
import dev.klamm.protocol.CopyOffsets.Request;
import dev.klamm.protocol.CopyOffsets.Response;
import dev.klamm.protocol.CopyOffsets.Result;
import dev.klamm.protocol.CopyOffsets.Topic;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.kafka.common.protocol.Errors;

/** Sends CopyOffsets to this cluster's group coordinators. No future fails, and nothing is retried. */
final class LocalCoordinators {
    private static final long TIMEOUT_MS = 15_000;

    private final MetadataCache metadata;
    private final InterBrokerCalls brokers;
    private final Function<String, Future<Void>> createTopic;

    LocalCoordinators(
            MetadataCache metadata,
            String listener,
            Function<Endpoint, Peer> connect,
            Function<String, Future<Void>> createTopic) {
        this.metadata = metadata;
        this.brokers = new InterBrokerCalls(metadata::image, listener, connect, TIMEOUT_MS);
        this.createTopic = createTopic;
    }

    /** Gives a result for each group. */
    Future<List<Result>> copy(int controllerEpoch, List<Topic> topics, List<Group> groups) {
        Future<Void> created = groups.isEmpty() || metadata.image().topic(CONSUMER_OFFSETS) != null
                ? Future.succeededFuture()
                : createTopic.apply(CONSUMER_OFFSETS);
        // Another broker may have created the topic first, so only the metadata tells whether it exists.
        return created.transform(attempt -> {
            ClusterImage image = metadata.image();
            Map<Integer, List<Group>> byBroker = new TreeMap<>();
            for (Group group : groups) {
                PartitionInfo shard = CoordinatorTopic.partitionOf(image, CONSUMER_OFFSETS, group.id());
                byBroker.computeIfAbsent(
                                shard == null ? PartitionInfo.NO_LEADER : shard.leader(), broker -> new ArrayList<>())
                        .add(group);
            }
            List<Result> results = new ArrayList<>();
            List<Future<?>> calls = new ArrayList<>();
            byBroker.forEach((broker, own) ->
                    calls.add(send(broker, new Request(controllerEpoch, topics, own, List.of()))
                            .map(response -> results.addAll(resultsOf(own, response)))));
            return Future.all(calls).map(results);
        });
    }

    /** Applies the topics' ends to the offsets of all groups. Gives an error unless every shard has done so. */
    Future<Errors> rewind(int controllerEpoch, List<Topic> topics) {
        TopicInfo offsetsTopic = metadata.image().topic(CONSUMER_OFFSETS);
        Map<Integer, List<Integer>> byBroker = new TreeMap<>();
        if (offsetsTopic != null) {
            offsetsTopic
                    .partitions()
                    .forEach((index, shard) -> byBroker.computeIfAbsent(shard.leader(), broker -> new ArrayList<>())
                            .add(index));
        }
        List<Future<Response>> calls = new ArrayList<>();
        byBroker.forEach(
                (broker, shards) -> calls.add(send(broker, new Request(controllerEpoch, topics, List.of(), shards))));
        return Future.all(calls)
                .map(all -> calls.stream()
                        .map(call -> Errors.forCode(call.result().errorCode()))
                        .reduce(Errors.NONE, (a, b) -> a == Errors.NONE ? b : a));
    }

    void close() {
        brokers.close();
    }

    private static List<Result> resultsOf(List<Group> groups, Response response) {
        return response.errorCode() == Errors.NONE.code()
                ? response.results()
                : groups.stream()
                        .map(group -> new Result(group.id(), response.errorCode(), CopyOffsets.Left.NOTHING.name()))
                        .toList();
    }

    private Future<Response> send(int broker, Request request) {
        return brokers.send(broker, Apis.COPY_OFFSETS, request)
                .otherwise(new Response(Errors.COORDINATOR_NOT_AVAILABLE.code(), List.of()));
    }
}
