package dev.klamm.dashboard.plans;

import static java.util.stream.Collectors.toMap;

import dev.klamm.dashboard.client.ClusterClient;
import dev.klamm.dashboard.client.ConfigClient;
import dev.klamm.dashboard.client.KafkaErrors;
import dev.klamm.dashboard.client.PlacementClient;
import dev.klamm.http.HttpError;
import dev.klamm.metadata.BrokerInfo;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.ops.plan.ClusterAdmin;
import dev.klamm.ops.plan.ClusterLayout;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResourceResult;
import org.apache.kafka.common.protocol.Errors;

/** Sends a plan's requests through the {@link ClusterClient}. Each call blocks, and fails with an {@link HttpError}. */
record PeerClusterAdmin(Context context, ClusterClient client, PlacementClient placement, ConfigClient configs)
        implements ClusterAdmin {
    /** Requests have shorter timeouts of their own. This one ends the wait if the event loop has stopped. */
    private static final long TIMEOUT_SECONDS = 30;

    @Override
    public ClusterLayout layout() {
        var moves = await(placement::moves);
        ClusterImage image = client.image();
        Map<TopicPartition, Map<Integer, Long>> sizes = new HashMap<>();
        for (BrokerInfo broker : image.brokers()) {
            for (PlacementClient.StoredReplica replica : await(() -> placement.replicasOn(broker.id()))) {
                if (!replica.future()) {
                    sizes.computeIfAbsent(
                                    new TopicPartition(replica.topic(), replica.partition()), id -> new HashMap<>())
                            .put(broker.id(), replica.sizeBytes());
                }
            }
        }
        List<ClusterLayout.Partition> partitions = new ArrayList<>();
        for (TopicInfo topic : image.topics().stream()
                .sorted(Comparator.comparing(TopicInfo::name))
                .toList()) {
            for (PartitionInfo info : topic.partitions().values()) {
                var id = new TopicPartition(topic.name(), info.index());
                Map<Integer, Long> bytes = sizes.getOrDefault(id, Map.of());
                partitions.add(ClusterLayout.Partition.of(
                        id, info.replicas(), info.leader(), info.isr(), moves.get(id), bytes));
            }
        }
        return new ClusterLayout(
                image.brokers().stream()
                        .map(broker -> new ClusterLayout.Broker(broker.id(), broker.rack()))
                        .toList(),
                partitions);
    }

    @Override
    public void reassign(Map<TopicPartition, List<Integer>> targets) {
        await(() -> placement.reassign(targets.keySet(), targets::get).map(true));
    }

    @Override
    public void cancel(Collection<TopicPartition> partitions) {
        await(() -> placement.reassign(partitions, partition -> null).map(true));
    }

    @Override
    public Map<ConfigResource, Map<String, String>> ownSettings(Collection<ConfigResource> resources) {
        Map<ConfigResource, Map<String, String>> own = new HashMap<>();
        await(() -> configs.describe(resources, false))
                .forEach((resource, settings) -> own.put(
                        resource,
                        settings.stream()
                                .filter(setting -> setting.configSource() == ConfigClient.OF_TOPIC
                                        || setting.configSource() == ConfigClient.OF_BROKER_LIVE)
                                .filter(setting -> setting.value() != null)
                                .collect(toMap(
                                        DescribeConfigsResourceResult::name, DescribeConfigsResourceResult::value))));
        return own;
    }

    @Override
    public void configure(Map<ConfigResource, Map<String, Optional<String>>> changes) {
        await(() -> configs.alter(changes).map(true));
    }

    @Override
    public void electPreferred(Collection<TopicPartition> partitions) {
        for (PlacementClient.Refused refused :
                await(() -> placement.elect(ElectionType.PREFERRED, partitions)).refused()) {
            if (refused.error() != Errors.PREFERRED_LEADER_NOT_AVAILABLE) {
                KafkaErrors.checkUnlessGone(refused.error().code(), refused.cause());
            }
        }
    }

    /** Whether any replica is being moved. */
    boolean isMoving() {
        return !await(placement::moves).isEmpty();
    }

    private <T> T await(Supplier<Future<T>> request) {
        Promise<Void> onLoop = Promise.promise();
        Future<T> response = onLoop.future().compose(there -> request.get());
        context.runOnContext(onLoop::complete);
        try {
            return response.toCompletionStage().toCompletableFuture().get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw HttpError.unavailable("The broker is stopping.");
        } catch (TimeoutException e) {
            throw HttpError.unavailable("The cluster did not answer in time.");
        }
    }
}
