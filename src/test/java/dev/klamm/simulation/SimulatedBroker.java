package dev.klamm.simulation;

import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.api.cluster.PingResponses;
import dev.klamm.api.data.FetchHandler;
import dev.klamm.api.data.ListOffsetsHandler;
import dev.klamm.api.data.OffsetForLeaderEpochHandler;
import dev.klamm.api.data.ProduceHandler;
import dev.klamm.api.transaction.LocalMarkerWriter;
import dev.klamm.api.transaction.TransactionHandlers;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.StartupException;
import dev.klamm.controller.ControllerApi;
import dev.klamm.controller.ControllerEnvironment;
import dev.klamm.controller.ControllerListener;
import dev.klamm.controller.ControllerNode;
import dev.klamm.controller.term.ClusterEvent;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.Endpoint;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metrics.Metrics;
import dev.klamm.metrics.TopicTraffic;
import dev.klamm.network.ApiBinding;
import dev.klamm.partition.BrokerContext;
import dev.klamm.partition.LogPosition;
import dev.klamm.partition.OfflineReport;
import dev.klamm.partition.Partitions;
import dev.klamm.partition.ReplicaManager;
import dev.klamm.partition.RoleListener;
import dev.klamm.partition.RoleListeners;
import dev.klamm.partition.control.ControllerRequests;
import dev.klamm.partition.internal.LocalInternalLogs;
import dev.klamm.partition.throttle.ReplicationThrottles;
import dev.klamm.peer.Peer;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.ControlledShutdown;
import dev.klamm.protocol.Ping;
import dev.klamm.protocol.UpdateMetadata;
import dev.klamm.replication.ReplicaFetcherManager;
import dev.klamm.transaction.TransactionCoordinator;
import dev.klamm.transaction.TransactionDependencies;
import dev.klamm.zookeeper.znode.LogDirEventZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.DescribeLogDirsResponseData;
import org.apache.kafka.common.protocol.Errors;

/** One machine: its disk, and the product's controller, replicas, fetchers and handlers wired to the fakes. */
final class SimulatedBroker {
    private static final long SESSION_TIMEOUT_MS = 3000;
    private static final long WRITE_BACK_MS = 1500;
    private static final long CONTROLLER_TIMEOUT_MS = 1000;

    final int id;
    final FakeDisk disk;

    /** What the next incarnation starts with. */
    BrokerConfig config;

    private final SimulatedCluster cluster;
    private final SimulatedWorld world;
    /**
     * True from a crash that may have lost records until the next incarnation has registered, with its untrusted mark.
     */
    private boolean owesMark;

    private boolean grantsLeases = true;
    private long frozenSinceMs;
    private RunningProcess running;

    SimulatedBroker(SimulatedCluster cluster, int id) {
        this.cluster = cluster;
        this.world = cluster.world;
        this.id = id;
        this.config = cluster.config;
        this.disk = new FakeDisk(world, cluster.disabledRule, records -> cluster.invariants.onErased(this, records));
    }

    boolean isUp() {
        return running != null && running.process.isAlive();
    }

    /** Whether a stored ISR or ELR may still rely on records that this broker may have lost. */
    boolean isUntrusted() {
        return owesMark || cluster.zooKeeper.get(ZnodePaths.untrusted(id)).isPresent();
    }

    ClusterImage image() {
        return running.metadata.image();
    }

    long epoch() {
        return running.self.epoch();
    }

    FakeSession session() {
        return running.session;
    }

    void start() {
        world.note("broker " + id + " starts");
        running = new RunningProcess();
    }

    /** The page cache survives, so nothing is lost. */
    void kill() {
        world.note("broker " + id + " is killed");
        running.process.die();
        cluster.network.onKilled(id);
    }

    /** The broker goes silent and becomes untrusted. What its disk loses is up to the caller. */
    void powerOff() {
        world.note("broker " + id + " loses power");
        running.process.die();
        cluster.network.onPoweredOff(id);
        disk.intactThrough = OptionalLong.empty();
        owesMark = true;
    }

    /** For a broker that is down. */
    void wipe() {
        world.note("broker " + id + " loses its disk");
        disk.wipe();
        owesMark = true;
    }

    /** For a broker that is down. */
    void restore(FakeDisk.Copy copy) {
        world.note("the disk of broker " + id + " comes back as its copy");
        disk.restore(copy);
        owesMark = true;
    }

    void onRegistered() {
        owesMark = false;
    }

    void onRefused(StartupException refusal) {
        world.note("broker " + id + " gives up: " + refusal.problem());
        if (isUp()) {
            kill();
        }
    }

    /** Whether it has been frozen for long enough to be replaced, and still is. */
    boolean isFrozenPastTheFailureTimeout() {
        return isUp()
                && !running.process.isRunning()
                && world.nowMs() - frozenSinceMs > SimulatedCluster.FAILURE_TIMEOUT_MS;
    }

    void pause(long durationMs) {
        if (running.process.isRunning()) {
            frozenSinceMs = world.nowMs();
        }
        world.note("broker " + id + " freezes for " + durationMs + " ms");
        running.process.pause(durationMs);
    }

    /** See {@link FakeProcess#inject}. A process that ends loses nothing, as after a kill. */
    void inject(InjectedException.Site site, Predicate<InjectedException> triggers) {
        running.process.inject(site, triggers, () -> {
            if (isUp()) {
                kill();
            }
        });
    }

    void removeInjection() {
        running.process.removeInjection();
    }

    /** From now on its ping responses carry no lease, like Kafka's. */
    void respondToPingsLikeKafka() {
        grantsLeases = false;
    }

    SimulatedMirroring mirroring() {
        return running.mirroring;
    }

    SimulatedSharing sharing() {
        return running.sharing;
    }

    /** Changes with each event that may end a share partition's locks: a restart, a new role, or a bug. */
    Object term() {
        return List.of(running, running.roleChanges, running.process.bugCount());
    }

    HangInjector hangs() {
        return running.hangs;
    }

    boolean holdsLease() {
        return running.self.leases().isHeld(world.nowMs());
    }

    void failDisk() {
        disk.fail();
        running.partitions.onDirectoryOffline();
        cluster.zooKeeper.write(
                Write.createSequential(ZnodePaths.LOG_DIR_EVENT_PREFIX, new LogDirEventZnode(id).toBytes()));
    }

    /** Tries a controlled shutdown once, resigns, and exits. The future never completes if the broker crashes first. */
    Future<Void> stop() {
        world.note("broker " + id + " is asked to stop");
        RunningProcess stopping = running;
        Promise<Void> ended = Promise.promise();
        stopping.process.execute(() -> requestControlledShutdown()
                .transform(done -> stopping.controller.resign())
                .onComplete(resigned -> stopping.process.execute(() -> {
                    kill();
                    stopping.registrarHost.onCleanStop();
                    cluster.invariants.onCleanStop(stopping.process);
                    stopping.session.close();
                    ended.complete();
                })));
        return ended.future();
    }

    Future<ControlledShutdown.Response> requestControlledShutdown() {
        return running.ask(
                Apis.CONTROLLED_SHUTDOWN, new ControlledShutdown.Request(id, epoch()), CONTROLLER_TIMEOUT_MS);
    }

    private final class RunningProcess implements ControllerListener, RoleListener {
        final FakeProcess process = new FakeProcess(world, id);
        final BrokerIdentity self = new BrokerIdentity(id, FakeZooKeeper.CLUSTER_ID);
        final HangInjector hangs = new HangInjector(world, process, self);
        final SimulatedRegistrarHost registrarHost =
                new SimulatedRegistrarHost(SimulatedBroker.this, self, ++cluster.lastToken);
        final MetadataCache metadata = new MetadataCache();
        final FakeSession session =
                new FakeSession(world, cluster.zooKeeper, process, SESSION_TIMEOUT_MS, cluster.network::latencyMs);
        final Function<Endpoint, Peer> dial = endpoint -> cluster.network.dial(process, endpoint);
        final Partitions partitions;
        final ControllerNode controller;
        /** Null unless the cluster is one of two. */
        final SimulatedMirroring mirroring;

        /** Null unless the cluster serves share groups. */
        final SimulatedSharing sharing;

        int roleChanges;

        RunningProcess() {
            disk.mount(process, hangs);
            var throttles = new ReplicationThrottles(config.live(), id);
            var context = new BrokerContext(
                    config, self, metadata, cluster.features, this::ask, new RoleListeners(), throttles, null);
            var manager = new ReplicaManager(context, hangs.storageLoop, disk, disk, session);
            partitions = new Partitions(List.of(manager), () -> process);
            hangs.onStallsChanged(() -> {
                partitions.onStallsChanged();
                if (hangs.isDiskStalled()) {
                    OfflineReport.send(process, session, id);
                }
            });
            var fetchers = new ReplicaFetcherManager(process, context, partitions, dial, partition -> true);
            context.roles().add(fetchers);
            context.roles().add(this);
            var controllerRequests =
                    new ControllerRequests(process, context, partitions, session, dial, fetchers::onLeaderAddresses);
            var environment = new ControllerEnvironment(
                    RuleDisabler.forController(cluster.disabledRule, session),
                    dial,
                    process,
                    world::randomId,
                    metadata::image);
            controller = new ControllerNode(self, config, environment, this);
            var handlers = new ArrayList<>(handlers(controllerRequests));
            handlers.addAll(coordinateTransactions(context));
            mirroring = cluster.other == null ? null : new SimulatedMirroring(cluster, process, session, metadata);
            if (mirroring != null) {
                handlers.addAll(mirroring.start(partitions, manager, controllerRequests));
            }
            sharing = cluster.shares == null
                    ? null
                    : new SimulatedSharing(cluster, process, session, context, partitions);
            if (sharing != null) {
                handlers.addAll(sharing.handlers());
            }
            cluster.network.listen(process, handlers);
            registrarHost.start(process, session, metadata, !cluster.ofLastRelease.contains(id));
            controller.start();
            writeBack(manager);
        }

        private List<ApiBinding<?, ?>> coordinateTransactions(BrokerContext context) {
            var markers =
                    new LocalMarkerWriter(partitions, (index, marker) -> Future.failedFuture("There are no groups"));
            var logs = new LocalInternalLogs(partitions, context.roles());
            var dependencies =
                    new TransactionDependencies(id, metadata, cluster.features, new Metrics(), logs, markers::write);
            var coordinator = new TransactionCoordinator(
                    cluster.config,
                    dependencies,
                    process,
                    disk,
                    dial,
                    () -> Future.succeededFuture(++cluster.lastProducerId));
            partitions.verifyWith(coordinator);
            var registry = new HandlerRegistry(null);
            TransactionHandlers.register(registry, coordinator, markers, metadata, topic -> Future.succeededFuture());
            return registry.bindings();
        }

        private List<ApiBinding<?, ?>> handlers(ControllerRequests controllerRequests) {
            var handlers = new ArrayList<ApiBinding<?, ?>>(List.of(
                    new ApiBinding<>(Apis.PRODUCE, new ProduceHandler(partitions, metadata, new TopicTraffic())),
                    new ApiBinding<>(
                            Apis.FETCH, new FetchHandler(cluster.config, partitions, metadata, new TopicTraffic())),
                    new ApiBinding<>(Apis.LIST_OFFSETS, new ListOffsetsHandler(partitions)),
                    new ApiBinding<>(
                            Apis.OFFSET_FOR_LEADER_EPOCH,
                            RuleDisabler.forLogEndQueries(
                                    cluster.disabledRule, new OffsetForLeaderEpochHandler(partitions))),
                    new ApiBinding<>(
                            Apis.LEADER_AND_ISR, (request, context) -> controllerRequests.leaderAndIsr(request)),
                    new ApiBinding<>(
                            Apis.DESCRIBE_LOG_DIRS,
                            (request, context) -> Future.succeededFuture(new DescribeLogDirsResponseData())),
                    new ApiBinding<>(Apis.STOP_REPLICA, (request, context) -> controllerRequests.stopReplica(request)),
                    new ApiBinding<>(Apis.UPDATE_METADATA, (request, context) -> updateMetadata(request)),
                    new ApiBinding<>(
                            Apis.API_VERSIONS,
                            (ping, context) -> respondToPing(ping, PingResponses.Source.of(context.connection())))));
            List.of(
                            ControllerApi.ALTER_PARTITION,
                            ControllerApi.CONTROLLED_SHUTDOWN,
                            ControllerApi.ALLOCATE_PRODUCER_IDS,
                            ControllerApi.ELECT_LEADERS,
                            ControllerApi.ALTER_REASSIGNMENTS,
                            ControllerApi.LIST_REASSIGNMENTS,
                            ControllerApi.DESCRIBE_PLAN,
                            ControllerApi.START_PLAN,
                            ControllerApi.ALTER_PLAN,
                            ControllerApi.ALTER_CORDON)
                    .forEach(type -> handlers.add(toController(type)));
            return handlers;
        }

        private <Q, R> ApiBinding<Q, R> toController(ControllerApi<Q, R> type) {
            return new ApiBinding<>(type.api(), (request, context) -> controller.handle(type, request));
        }

        private Future<UpdateMetadata.Response> updateMetadata(UpdateMetadata.Request request) {
            return Future.fromCompletionStage(self.registered()).map(registered -> {
                if (self.isStale(request.brokerEpoch())) {
                    return new UpdateMetadata.Response(Errors.STALE_BROKER_EPOCH.code());
                }
                return metadata.respondTo(request);
            });
        }

        private Future<ApiVersionsResponseData> respondToPing(
                ApiVersionsRequestData ping, PingResponses.Source source) {
            if (Ping.brokerEpochIn(ping).isEmpty()) {
                return Future.succeededFuture(SimulatedMirroring.versions());
            }
            return Future.fromCompletionStage(self.registered())
                    .map(registered -> PingResponses.to(ping, source, true, self, process.nowMs()))
                    .map(response ->
                            grantsLeases ? response : new ApiVersionsResponseData().setErrorCode(response.errorCode()));
        }

        private void writeBack(ReplicaManager manager) {
            hangs.storageLoop.schedule(world.between(1, 2 * (int) WRITE_BACK_MS), () -> {
                manager.maintain();
                writeBack(manager);
            });
        }

        <Q, R> Future<R> ask(Api<Q, R> api, Q request, long timeoutMs) {
            Peer peer = dial.apply(FakeNetwork.endpointOf(metadata.image().controllerId()));
            Future<R> response = peer.send(
                            api, api.latestVersion(), request, Math.min(timeoutMs, CONTROLLER_TIMEOUT_MS))
                    .andThen(done -> peer.close());
            return RuleDisabler.forLeader(cluster.disabledRule, request, response);
        }

        @Override
        public void onControllerLost() {
            partitions.verifyLeadership();
        }

        @Override
        public Future<Void> verifyRoles() {
            return partitions.awaitVerifiedLeadership();
        }

        @Override
        public void onEvent(ClusterEvent event) {
            cluster.onEvent(event);
            if (mirroring != null) {
                mirroring.onEvent(event);
            }
        }

        @Override
        public void onLeader(TopicPartition partition, int leaderEpoch) {
            roleChanges++;
            cluster.invariants.onLeader(SimulatedBroker.this, process, partition, leaderEpoch);
        }

        @Override
        public void onFollower(TopicPartition partition, Uuid topicId, int leader, int epoch, LogPosition position) {}

        @Override
        public void onStopped(TopicPartition partition) {}
    }
}
