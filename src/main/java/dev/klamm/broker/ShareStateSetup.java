package dev.klamm.broker;

import dev.klamm.admin.TopicAdmin;
import dev.klamm.admin.TopicRequest;
import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.api.access.InterBrokerHandler;
import dev.klamm.api.share.ShareStateHandler;
import dev.klamm.config.Settings;
import dev.klamm.coordinator.VertxWorkers;
import dev.klamm.loop.BatchingLoop;
import dev.klamm.loop.Loop;
import dev.klamm.peer.InterBrokerCalls;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.WriteDeadLetters;
import dev.klamm.share.deadletter.DeadLetterAppender;
import dev.klamm.share.deadletter.DeadLetterCopier;
import dev.klamm.share.deadletter.DeadLetterTopics;
import dev.klamm.share.deadletter.DeadLetterWriter;
import dev.klamm.share.state.ShareCoordinator;
import dev.klamm.share.state.ShareStateClient;
import dev.klamm.share.state.ShareStateStore;
import dev.klamm.share.state.StoredTopicIds;
import dev.klamm.zookeeper.ZooKeeperClient;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.common.errors.TopicExistsException;
import org.jspecify.annotations.Nullable;

/** Wires the share coordinator and the dead-letter topics. Both run on the coordinators' loop. */
final class ShareStateSetup extends VerticleBase {
    /** How much longer than for its replicas a request may wait for another broker. */
    private static final long REQUEST_MARGIN_MS = 3_000;

    private static final long CREATION_TIMEOUT_MS = 10_000;

    private final BrokerServices base;
    private final DataPlane data;
    private final TopicAdmin admin;
    private final DynamicConfigManager settings;
    /** Each closes a client on its own loop. */
    private final List<Runnable> closers = new CopyOnWriteArrayList<>();

    @SuppressWarnings("NullAway.Init") // Made in start, where the event loop is known.
    private ShareCoordinator coordinator;

    @SuppressWarnings("NullAway.Init")
    private Loop loop;

    /** One for the broker, so that the records in memory do not grow with the cores. Null until its first use. */
    private @Nullable DeadLetterCopier copier;

    private ShareStateSetup(BrokerServices base, DataPlane data, TopicAdmin admin, DynamicConfigManager settings) {
        this.base = base;
        this.data = data;
        this.admin = admin;
        this.settings = settings;
    }

    /** Blocks. */
    static ShareStateSetup start(
            BrokerServices base,
            DataPlane data,
            TopicAdmin admin,
            DynamicConfigManager settings,
            ShutdownSequence shutdown) {
        var setup = new ShareStateSetup(base, data, admin, settings);
        String id = Blocking.await(base.loops().coordinators().deploy(List.of(setup)));
        shutdown.addAsync("the share coordinator", () -> base.vertx().undeploy(id));
        return setup;
    }

    @Override
    public Future<?> start() {
        var dependencies = new ShareCoordinator.Dependencies(
                base.id(), base.metadata(), base.metrics(), data.internalLogs(), () -> {
                    ZooKeeperClient zooKeeper = base.zooKeeper(context);
                    return StoredTopicIds.read(zooKeeper).andThen(done -> zooKeeper.close());
                });
        loop = BatchingLoop.current();
        coordinator = new ShareCoordinator(base.config(), dependencies, loop, new VertxWorkers(context));
        return Future.succeededFuture();
    }

    @Override
    public Future<?> stop() {
        closers.forEach(Runnable::run);
        coordinator.close();
        return Future.succeededFuture();
    }

    /** To be called on the loop that will use it, at its first use. */
    ShareStateStore newStore() {
        Loop own = BatchingLoop.current();
        var dependencies = new ShareStateClient.Dependencies(
                base.id(), base.metadata(), base.features(), coordinator::run, admin::autoCreate);
        long timeoutMs = base.config().get(Settings.SHARE_COORDINATOR_WRITE_TIMEOUT_MS) + REQUEST_MARGIN_MS;
        var client = new ShareStateClient(
                own, dependencies, brokersFrom(vertx.getOrCreateContext(), "share-state", timeoutMs));
        closers.add(() -> own.execute(client::close));
        return client;
    }

    /** To be called on the loop that will use it, at its first use. */
    DeadLetterWriter newDeadLetterWriter() {
        return letters -> loop.call(() -> copier().write(letters));
    }

    void register(HandlerRegistry registry) {
        ShareStateHandler.register(registry, coordinator, base.features());
        registry.add(
                Apis.WRITE_DEAD_LETTERS,
                new InterBrokerHandler<>(
                        request -> appender().append(request),
                        (request, error) -> new WriteDeadLetters.Response(error.code(), null)));
    }

    private DeadLetterAppender appender() {
        return new DeadLetterAppender(data.partitions(), data.traffic());
    }

    private DeadLetterCopier copier() {
        if (copier == null) {
            // A broker answers a connection's requests one after the other.
            long timeoutMs = DeadLetterCopier.MAX_ACTIVE * DeadLetterAppender.COMMIT_TIMEOUT_MS + REQUEST_MARGIN_MS;
            InterBrokerCalls brokers = brokersFrom(context, "dead-letters", timeoutMs);
            closers.add(brokers::close);
            var topics = new DeadLetterTopics(
                    base.config().live(), base.id(), base.metadata(), appender(), brokers, this::createTopic);
            copier = new DeadLetterCopier(
                    loop, new VertxWorkers(context), settings.groupOverrides(), data.partitions(), topics);
        }
        return copier;
    }

    /** Several partitions may find the topic missing at once. */
    private Future<?> createTopic(String name, Map<String, String> configs) {
        var request = new TopicRequest(name, TopicRequest.UNSET, TopicRequest.UNSET, List.of(), configs);
        return admin.create(List.of(request), false, CREATION_TIMEOUT_MS)
                .get(0)
                .recover(cause ->
                        cause instanceof TopicExistsException ? Future.succeededFuture() : Future.failedFuture(cause));
    }

    private InterBrokerCalls brokersFrom(Context owner, String purpose, long timeoutMs) {
        return new InterBrokerCalls(
                base.metadata()::image,
                base.config().interBrokerListenerName(),
                endpoint -> base.peers().open(owner, endpoint, "broker-" + base.id() + "-" + purpose),
                timeoutMs);
    }
}
