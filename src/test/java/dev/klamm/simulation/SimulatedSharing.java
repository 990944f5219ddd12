package dev.klamm.simulation;

import static dev.klamm.simulation.ShareLedger.GROUP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.api.access.InterBrokerHandler;
import dev.klamm.api.share.ShareExchange;
import dev.klamm.api.share.ShareStateHandler;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.GroupOverrides;
import dev.klamm.config.Settings;
import dev.klamm.group.SimulatedGroupCoordinator;
import dev.klamm.group.offsets.ZooKeeperTopicRegistry;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metrics.Metrics;
import dev.klamm.metrics.TopicTraffic;
import dev.klamm.network.ApiBinding;
import dev.klamm.partition.BrokerContext;
import dev.klamm.partition.Partitions;
import dev.klamm.partition.internal.LocalInternalLogs;
import dev.klamm.peer.InterBrokerCalls;
import dev.klamm.protocol.Apis;
import dev.klamm.share.ShareLimits;
import dev.klamm.share.SharePartitions;
import dev.klamm.share.deadletter.DeadLetterAppender;
import dev.klamm.share.deadletter.DeadLetterCopier;
import dev.klamm.share.deadletter.DeadLetterTopics;
import dev.klamm.share.deadletter.DeadLetterWriter;
import dev.klamm.share.state.ShareCoordinator;
import dev.klamm.share.state.ShareStateClient;
import dev.klamm.share.state.StateCall;
import dev.klamm.share.state.StateOperation;
import dev.klamm.share.state.StateOutcome;
import dev.klamm.share.state.StoredTopicIds;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.message.ShareFetchResponseData;
import org.apache.kafka.common.protocol.Errors;

/** One broker incarnation's share groups, share coordinator, share partitions and dead letters: all the product's. */
final class SimulatedSharing {
    private static final long TIMEOUT_MS = 1000;

    final SimulatedGroupCoordinator groups;
    final ShareStateClient states;
    final ShareLimits limits;

    private final SimulatedCluster cluster;
    private final HandlerRegistry registry = new HandlerRegistry(null);

    SimulatedSharing(
            SimulatedCluster cluster,
            FakeProcess process,
            FakeSession session,
            BrokerContext broker,
            Partitions partitions) {
        this.cluster = cluster;
        int id = process.host;
        FakeDisk disk = cluster.broker(id).disk;
        BrokerConfig config = cluster.config;
        MetadataCache metadata = broker.metadata();
        var settings = new GroupOverrides(config);
        Map<String, String> own = new HashMap<>(cluster.shares.groupSettings());
        if (cluster.disabledRule == DisabledRule.BROKERS_IGNORE_THE_LOCK_DURATION) {
            own.remove("share.record.lock.duration.ms");
        } else if (cluster.disabledRule == DisabledRule.BROKERS_IGNORE_THE_WINDOW) {
            own.remove("share.partition.max.record.locks");
        }
        assertThat(settings.set(GROUP, own)).isEmpty();
        Supplier<InterBrokerCalls> newCalls = () -> new InterBrokerCalls(
                metadata::image, "PLAINTEXT", endpoint -> cluster.network.dial(process, endpoint), TIMEOUT_MS);

        var logs = new LocalInternalLogs(partitions, broker.roles());
        var coordinator = new ShareCoordinator(
                config,
                new ShareCoordinator.Dependencies(
                        id, metadata, new Metrics(), logs, () -> StoredTopicIds.read(session)),
                process,
                disk);
        ShareStateHandler.register(registry, coordinator, cluster.features);
        states = new ShareStateClient(
                process,
                new ShareStateClient.Dependencies(
                        id,
                        metadata,
                        cluster.features,
                        call -> run(coordinator, call),
                        topic -> Future.succeededFuture()),
                newCalls.get());

        var topicIds = new ZooKeeperTopicRegistry(
                process, session, metadata, broker.self().leases()::isHeld);
        groups = new SimulatedGroupCoordinator(process, disk, logs, metadata, topicIds, settings, states);
        registry.add(Apis.SHARE_GROUP_HEARTBEAT, new InterBrokerHandler<>(groups::heartbeat, null));

        var appender = new DeadLetterAppender(partitions, new TopicTraffic());
        registry.add(Apis.WRITE_DEAD_LETTERS, new InterBrokerHandler<>(appender::append, null));
        var topics = new DeadLetterTopics(config.live(), id, metadata, appender, newCalls.get(), null);
        DeadLetterWriter deadLetters = cluster.disabledRule == DisabledRule.DEAD_LETTERS_ARE_DROPPED
                ? letters -> Future.succeededFuture(0)
                : new DeadLetterCopier(process, disk, settings, partitions, topics);

        limits = new ShareLimits(config.get(Settings.GROUP_SHARE_MAX_SHARE_SESSIONS), cluster.shares.heapBytes);
        var shares = new SharePartitions(partitions, settings, limits, () -> states, () -> deadLetters);
        new ShareExchange(() -> shares, metadata, cluster.features, config).register(registry, new TopicTraffic());
    }

    List<ApiBinding<?, ?>> handlers() {
        return registry.bindings().stream()
                .<ApiBinding<?, ?>>map(this::observed)
                .toList();
    }

    private Future<StateOutcome> run(ShareCoordinator coordinator, StateCall call) {
        return cluster.disabledRule == DisabledRule.LOCAL_SHARE_STATE_IS_NOT_WRITTEN
                        && call.operation() instanceof StateOperation.Write
                ? Future.succeededFuture(new StateOutcome(Errors.NONE, null, null))
                : coordinator.run(call);
    }

    /** An acquisition counts as an attempt even if its response is lost. */
    private <Q, R> ApiBinding<Q, R> observed(ApiBinding<Q, R> binding) {
        return new ApiBinding<>(
                binding.api(),
                (request, context) -> binding.handler().handle(request, context).map(response -> {
                    if (response instanceof ShareFetchResponseData fetched) {
                        ShareLedger.forEachAcquired(fetched, cluster.shares::onAcquired);
                    }
                    return response;
                }));
    }
}
