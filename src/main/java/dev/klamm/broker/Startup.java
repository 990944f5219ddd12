package dev.klamm.broker;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Listener;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.dashboard.ClusterBus;
import dev.klamm.dashboard.DashboardVerticle;
import dev.klamm.log.CounterFiles;
import dev.klamm.log.LogStore;
import dev.klamm.log.ZooKeeperFolder;
import dev.klamm.loop.BatchingLoop;
import dev.klamm.loop.CallbackFailures;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.Features;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metrics.Metrics;
import dev.klamm.network.Network;
import dev.klamm.peer.BrokerSecrets;
import dev.klamm.peer.PeerControllerClient;
import dev.klamm.peer.Peers;
import dev.klamm.security.Authentication;
import dev.klamm.zookeeper.SessionEvent;
import dev.klamm.zookeeper.ZooKeeperClient;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The order in which a broker starts. Each step leaves its undoing in the {@link Teardown}. It blocks. */
final class Startup {
    private static final Logger LOG = LoggerFactory.getLogger(Startup.class);

    /** A controller may be a while in coming, and the broker is of use to it meanwhile. */
    private static final long METADATA_PATIENCE_MS = 15_000;
    /** Joining the bus loads many classes, which would compete with the first clients' requests. */
    private static final long BUS_DELAY_MS = 1500;

    /** A broker that serves. */
    record Running(Foundation base, Parts parts, List<Listener> advertised, URI dashboard, ClusterBus bus) {}

    private final BrokerConfig config;
    private final Teardown teardown;
    private final Readiness readiness;
    private final Failure failure;
    private final StallWatch stalls;
    private final long startMs = Blocking.nowMs();
    private final BrokerSecrets secrets = new BrokerSecrets();
    private final Metrics metrics = new Metrics();
    private final LazyExport export = new LazyExport(metrics);

    Startup(BrokerConfig config, Teardown teardown, Readiness readiness, Failure failure) {
        this.config = config;
        this.teardown = teardown;
        this.readiness = readiness;
        this.failure = failure;
        this.stalls = new StallWatch(config.get(Settings.STALL_DETECTION_TIMEOUT_MS));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // What fails to preload fails again where it is used.
    Running run() {
        teardown.add("the watchdog", stalls::stop);
        teardown.hurryWhile(stalls::isWholeBrokerStalled);
        Optional<Path> zooKeeperDir = ZooKeeperFolder.settle(config);
        CompletableFuture<ZooKeeperLink> opening =
                Blocking.inBackground("klamm-start-zookeeper", () -> ZooKeeperLink.open(config, zooKeeperDir));
        // The embedded server waits for its disk, which may hang.
        teardown.addAsync(
                "ZooKeeper",
                () -> Future.fromCompletionStage(opening.exceptionally(reported -> null)
                        .thenAcceptAsync(Startup::closeIfOpen, Blocking.onNewThread("klamm-stop-zookeeper"))));
        opening.thenRunAsync(Preloading::run, Blocking.onNewThread("klamm-preload"));
        Vertx vertx = createVertx();
        var authentication = new Authentication(vertx, config, metrics);
        if (!config.embedsZooKeeper()) {
            ZooKeeperLink link = Blocking.await(opening);
            link.awaitConnection();
            new Identification(config, link, vertx.getOrCreateContext()).requireNoObstacle();
        }
        LogStore logs = LogStore.open(config);
        teardown.add("the logs", () -> logs.closeAfterRun(failure.isAborted()));
        teardown.add("the metrics", export::close);
        BrokerLoops loops = BrokerLoops.of(vertx);
        var probes = new DashboardVerticle.Probes(stalls::whyNotLive, readiness::whyNot);
        var dashboard = new Dashboard(config, authentication, loops.http(), export::scrape, probes);
        teardown.add("the dashboard", dashboard::release);
        // Again, since from here on its loops must end before the logs close.
        teardown.addAsync("Vert.x", vertx::close);

        Foundation base = lay(vertx, loops, authentication, logs, dashboard, opening);
        ClusterBus bus = createBus(base);
        watchLogDirs(base);
        Parts parts = Parts.start(base, teardown);
        step("the parts");
        var network = new Network(
                vertx, config, base.authentication(), parts.settings().followQuotas(), secrets, metrics);
        List<Listener> advertised = listen(base, parts, network);
        stalls.start(base, parts.data(), network);
        var selfCheck = new SelfCheck(base, parts.acls(), named(advertised, config.interBrokerListenerName()));
        selfCheck.start(teardown);
        register(base, parts, advertised, selfCheck);
        dashboard.show(base, parts, network, bus, BUS_DELAY_MS);
        step("the dashboard");
        joinLater(base, bus);
        return new Running(base, parts, advertised, dashboard.uri(), bus);
    }

    private Vertx createVertx() {
        // Netty's flight recorder events cost the start some fifty classes, and each buffer a check.
        System.getProperties().putIfAbsent("io.netty.jfr.enabled", "false");
        Vertx vertx = Vertx.vertx(new VertxOptions()
                .setEventLoopPoolSize(BrokerLoops.POOL_SIZE)
                .setPreferNativeTransport(true)
                .setFileSystemOptions(
                        new FileSystemOptions().setFileCachingEnabled(false).setClassPathResolvingEnabled(false)));
        vertx.exceptionHandler(failure::onUncaught);
        CallbackFailures.reportOn(vertx);
        teardown.addAsync("Vert.x", vertx::close);
        step("Vert.x");
        return vertx;
    }

    private Foundation lay(
            Vertx vertx,
            BrokerLoops loops,
            Authentication authentication,
            LogStore logs,
            Dashboard dashboard,
            CompletableFuture<ZooKeeperLink> opening) {
        Context context = vertx.getOrCreateContext();
        Peers peers = new Peers(vertx, config, authentication, secrets);
        var features = new Features();
        CompletableFuture<BrokerIdentity> recovering = Blocking.inBackground("klamm-start-logs", () -> {
            ZooKeeperLink link = Blocking.await(opening);
            link.awaitConnection();
            step("ZooKeeper");
            BrokerIdentity settled = new Identification(config, link, context).settle(logs, features);
            step("the identity");
            logs.recover();
            step("recovery");
            return settled;
        });
        // Health checks are answered however long that takes, and Netty's classes are ready for the listeners after it.
        dashboard.start();
        BrokerIdentity identity = Blocking.await(recovering);
        var metadata = new MetadataCache();
        var controller = new PeerControllerClient(vertx, peers, metadata, config, identity.id());
        Loop loop = BatchingLoop.of(context);
        var counter = new MetadataCounter(
                loop,
                opening.join().session().client(context),
                identity,
                CounterFiles.read(config.logDirs()),
                bounds -> {
                    opening.join().onCounterConfirmed(bounds.confirmed());
                    return Future.fromCompletionStage(logs.storeCounter(bounds), context);
                },
                failure::giveUp);
        loop.execute(() -> counter.start(metadata));
        teardown.add("the metadata counter", () -> loop.execute(counter::stop));
        return new Foundation(
                config,
                identity,
                vertx,
                loops,
                context,
                loop,
                opening.join(),
                logs,
                counter,
                metrics,
                metadata,
                features,
                authentication,
                peers,
                controller,
                failure);
    }

    /** Tells the controller of each failed log directory, and gives the broker up when none is left. */
    private void watchLogDirs(Foundation base) {
        ZooKeeperClient zooKeeper = base.zooKeeper(base.context());
        base.logs().onOffline(directory -> {
            if (base.logs().hasOnlineDirectory()) {
                base.reportOfflineReplicas(zooKeeper);
            } else {
                failure.giveUp(new StartupException(
                        "The last log directory, " + directory + ", has failed.",
                        "Mend or replace the disk, then start the broker again."));
            }
        });
    }

    /** The listeners open before the registration, so that a refused connection proves a registered broker dead. */
    private List<Listener> listen(Foundation base, Parts parts, Network network) {
        teardown.addAsync("the listeners", network::stop);
        base.loop().execute(() -> new RegisteredTokens(base.zooKeeper(base.context()), secrets).follow());
        Authorization acls = parts.acls();
        if (acls != null) {
            network.trustAsBrokers(acls.control()::isBroker);
        }
        List<Listener> bound = Blocking.await(network.start(Handlers.of(base, parts), base.loops().data()));
        step("the listeners");
        return config.advertisedListeners().stream()
                .map(listener -> listener.port() != 0
                        ? listener
                        : listener.withPort(named(bound, listener.name()).port()))
                .toList();
    }

    private void register(Foundation base, Parts parts, List<Listener> advertised, SelfCheck selfCheck) {
        DataPlane data = parts.data();

        Registration registration = Enrolment.newRegistration(base, secrets.ownToken(), advertised);
        teardown.add("the registration", () -> base.loop().execute(registration::stop));
        base.loop().execute(registration::start);
        awaitUnlessFailed(base.identity().registered());
        step("the registration");
        ZooKeeperClient sessions = base.zooKeeper(base.context());
        base.loop()
                .execute(() -> sessions.onSession(event -> {
                    if (event == SessionEvent.STARTED || event == SessionEvent.RECONNECTED) {
                        data.partitions().verifyLeadership();
                    }
                }));

        int id = base.identity().id();
        awaitUnlessFailed(base.metadata()
                .await(base.context(), image -> image.broker(id) != null, METADATA_PATIENCE_MS)
                .toCompletionStage());
        readiness.onServing(
                () -> stalls.whyNotServing().or(base.link()::whyNotReady).or(selfCheck::fault),
                registration::isRegistered,
                () -> base.metadata().image().broker(id) != null,
                data::isCaughtUp);
        step("the first metadata");
    }

    private ClusterBus createBus(Foundation base) {
        Listener bound = named(config.listeners(), config.interBrokerListenerName());
        String host = config.find(Settings.CLUSTER_BUS_HOST).orElse(bound.host().isEmpty() ? "0.0.0.0" : bound.host());
        boolean everywhere = new Listener(bound.name(), host, 0, bound.protocol()).isWildcard();
        var address = new ClusterBus.Address(
                host,
                config.get(Settings.CLUSTER_BUS_PORT),
                everywhere ? named(config.advertisedListeners(), bound.name()).host() : host,
                base.authentication().busTls());
        var bus = new ClusterBus(base.link().session(), base.identity().id(), address, export::meteredVertx);
        teardown.add("the cluster bus", bus::close);
        return bus;
    }

    private static void joinLater(Foundation base, ClusterBus bus) {
        Authentication authentication = base.authentication();
        if (authentication.brokerLogin().isPresent() && authentication.busTls().isEmpty()) {
            LOG.warn("The cluster bus stays closed, since brokers log in to each other and have no certificate for it."
                    + " Dashboards will lack the figures of other brokers. Set ssl.keystore.location to open it.");
            return;
        }
        base.loop()
                .execute(() ->
                        base.vertx().setTimer(BUS_DELAY_MS, timer -> bus.join(base.zooKeeper(base.context()))));
    }

    private void awaitUnlessFailed(CompletionStage<?> work) {
        Blocking.await(CompletableFuture.anyOf(work.toCompletableFuture(), failure.cause()));
        if (failure.cause().isDone()) {
            throw failure.cause().join();
        }
    }

    private void step(String name) {
        LOG.debug("Done with {} after {} ms.", name, Blocking.nowMs() - startMs);
    }

    private static Listener named(List<Listener> listeners, String name) {
        return listeners.stream()
                .filter(listener -> listener.name().equals(name))
                .findAny()
                .orElseThrow();
    }

    private static void closeIfOpen(@Nullable ZooKeeperLink link) {
        if (link != null) {
            link.close();
        }
    }
}
