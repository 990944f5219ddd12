package dev.klamm.broker;

import dev.klamm.admin.TopicAdmin;
import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.api.acl.AclHandlers;
import dev.klamm.api.admin.AdminHandlers;
import dev.klamm.api.admin.BackUpMetadataHandler;
import dev.klamm.api.cluster.ClusterHandlers;
import dev.klamm.api.cluster.DescribeHealthHandler;
import dev.klamm.api.cluster.EnsembleHandlers;
import dev.klamm.api.controller.ControllerHandlers;
import dev.klamm.api.data.DataHandlers;
import dev.klamm.api.group.GroupHandlers;
import dev.klamm.api.legacy.ZooKeeperOffsets;
import dev.klamm.api.mirror.MirrorCopyHandlers;
import dev.klamm.api.mirror.MirrorHandler;
import dev.klamm.api.registry.SchemaRegistryHandler;
import dev.klamm.api.sasl.DelegationTokenHandlers;
import dev.klamm.api.sasl.SaslHandlers;
import dev.klamm.api.streams.StreamsHandlers;
import dev.klamm.api.transaction.LocalMarkerWriter;
import dev.klamm.api.transaction.TransactionHandlers;
import dev.klamm.backup.MetadataCopier;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.controller.ControllerVerticle;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.group.consumer.TopicVisibility;
import dev.klamm.log.cleaner.LogCleaner;
import dev.klamm.loop.LoopGroup;
import dev.klamm.metadata.BrokerLeases;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.mirroring.MirrorManagerVerticle;
import dev.klamm.monitor.Timeline;
import dev.klamm.network.ApiBinding;
import dev.klamm.partition.RemoteLogs;
import dev.klamm.protocol.Apis;
import dev.klamm.registry.SchemaRegistry;
import dev.klamm.repair.LogScrubber;
import dev.klamm.repair.RepairContext;
import dev.klamm.security.token.DelegationTokenStore;
import dev.klamm.tier.TieredStorage;
import dev.klamm.transaction.TransactionCoordinator;
import dev.klamm.transaction.TransactionDependencies;
import dev.klamm.transaction.TransactionVerticle;
import io.vertx.core.VerticleBase;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The components that handle requests, and their wiring to the request handlers. */
record BrokerComponents(
        DataPlane data,
        DynamicConfigManager settings,
        TopicAdmin admin,
        GroupCoordinator groups,
        ShareGroupSetup shareGroups,
        ShareStateSetup shareState,
        ShareDeliverySetup shareDelivery,
        TelemetrySetup telemetry,
        TransactionCoordinator transactions,
        LocalMarkerWriter markers,
        Timeline timeline,
        LogScrubber scrubber,
        ControllerVerticle controller,
        MirrorManagerVerticle mirrors,
        MetadataCopier copier,
        SchemaRegistry schemas,
        @Nullable AclComponents acls,
        @Nullable DelegationTokenStore tokens) {
    /** Blocks. Each component is started after those that it calls. */
    static BrokerComponents start(BrokerServices base, ShutdownSequence shutdown) {
        BrokerConfig config = base.config();
        DynamicConfigManager settings = DynamicConfigManager.load(base);
        DataPlane data = DataPlane.start(
                base, config.get(Settings.REMOTE_LOG_STORAGE_SYSTEM_ENABLE) ? startRemoteTier(base, shutdown) : null);
        shutdown.addAsync("the partitions", data::stop);
        settings.applyTo(data.controllerRequests());
        new ScramUserSetup(base, settings.watcher()).load();
        shutdown.addAsync("the live settings", settings.watcher()::stop);
        var cleaner = new LogCleaner(base.logs()::compactions, config.live()::current, base.metrics());
        cleaner.start();
        shutdown.add("the cleaner", cleaner::close);
        base.brokerZooKeeper().registerMetrics(base.metrics());
        base.brokerZooKeeper().followEnsemble(base.id(), base.loop(), base.newZooKeeperClient());
        BrokerLeases leases = base.identity().leases();
        var admin = new TopicAdmin(base.context(), base.newZooKeeperClient(), config, base.metadata(), base.features());
        var shareState = ShareStateSetup.start(base, data, admin, settings, shutdown);
        var groups = new GroupCoordinator(
                settings.groupOverrides(),
                base.id(),
                base.metadata(),
                data.internalLogs(),
                base::zooKeeper,
                leases::isHeld,
                ShareGroupSetup.storeOfOneLoop(shareState));
        deploy(base.loops().coordinators(), "the group coordinator", groups, shutdown);
        var markers = new LocalMarkerWriter(data.partitions(), groups::writeMarker);
        var timeline = new Timeline(base.id(), System::currentTimeMillis);
        TransactionCoordinator transactions = startTransactions(base, data, markers, shutdown);
        LogScrubber scrubber = startScrubber(base, data, timeline, shutdown);
        MetadataCopier copier = newCopier(base, shutdown);
        AclComponents acls =
                config.find(Settings.AUTHORIZER_CLASS_NAME).isPresent() ? AclComponents.start(base, shutdown) : null;
        var mirrors = new MirrorManagerVerticle(new MirrorSetup(base, admin, settings, acls)::environmentOn);
        deploy(base.loops().coordinators(), "the manager of mirrors", mirrors, shutdown);
        var components = new BrokerComponents(
                data,
                settings,
                admin,
                groups,
                ShareGroupSetup.start(base, groups, shareState, shutdown),
                shareState,
                new ShareDeliverySetup(base, data, shareState, settings),
                new TelemetrySetup(base, settings),
                transactions,
                markers,
                timeline,
                scrubber,
                new ControllerVerticle(
                        base.identity(),
                        config,
                        base::zooKeeper,
                        base.peers(),
                        base.metadata(),
                        new ControllerEventForwarder(
                                data.partitions(), timeline, base.metadata(), base.metrics(), mirrors)),
                mirrors,
                copier,
                new SchemaRegistry(
                        base.context(),
                        config,
                        () -> new RegistrySetup(base, data, admin, settings, acls).environment()),
                acls,
                config.find(Settings.DELEGATION_TOKEN_SECRET_KEY)
                        .or(() -> config.find(Settings.DELEGATION_TOKEN_MASTER_KEY))
                        .map(secretKey -> DelegationTokenSetup.start(base, secretKey, shutdown))
                        .orElse(null));
        data.partitions().verifySchemaIdsWith(components.schemas()::idVerifier);
        deploy(base.loops().controller(), "the controller", components.controller(), shutdown);
        return components;
    }

    /** Registers the handlers of each family of requests. An API is advertised if, and only if, it has a handler. */
    List<ApiBinding<?, ?>> handlers(BrokerServices base, DescribeHealthHandler health) {
        BrokerConfig config = base.config();
        MetadataCache metadata = base.metadata();
        var users = new ScramUserSetup(base, settings.watcher());
        var registry = new HandlerRegistry(acls == null ? null : acls.control());
        DataHandlers.register(registry, config, metadata, data.partitions(), data.controllerRequests(), data.traffic());
        MirrorCopyHandlers.register(registry, data.mirrorCopiers());
        ControllerHandlers.register(registry, controller);
        MirrorHandler.register(registry, mirrors::handle);
        GroupHandlers.register(
                registry,
                config,
                metadata,
                base.features(),
                groups,
                new ZooKeeperOffsets(config, metadata, base.context(), base.newZooKeeperClient()),
                admin::autoCreate,
                acls == null ? connection -> TopicVisibility.EVERYTHING : acls.control()::topicVisibilityOf);
        shareGroups.register(registry, base);
        shareState.register(registry);
        shareDelivery.register(registry);
        StreamsHandlers.register(registry, groups, base.features(), admin);
        telemetry.register(registry);
        TransactionHandlers.register(registry, transactions, markers, metadata, admin::autoCreate);
        SaslHandlers.register(registry);
        DelegationTokenHandlers.register(registry, tokens);
        AclHandlers.register(registry, acls == null ? null : acls.store());
        AdminHandlers.registerTopics(registry, config, base.features(), admin);
        AdminHandlers.registerConfigs(registry, settings.admin(), metadata);
        AdminHandlers.registerQuotas(registry, settings.quotaAdmin());
        AdminHandlers.registerUsers(registry, users.admin(), users.guard());
        AdminHandlers.registerLogDirs(registry, data.partitions(), data.logDirs(), scrubber);
        EnsembleHandlers.register(registry, base.brokerZooKeeper().ensemble());
        ClusterHandlers.register(registry, config, base.identity(), metadata, base.features(), admin::autoCreate);
        registry.add(
                Apis.BACK_UP_METADATA, new BackUpMetadataHandler(copier, config, acls == null ? null : acls.audit()));
        registry.add(Apis.DESCRIBE_HEALTH, health);
        registry.add(Apis.SCHEMA_REGISTRY, new SchemaRegistryHandler(schemas));
        return registry.bindings();
    }

    private static LogScrubber startScrubber(
            BrokerServices base, DataPlane data, Timeline timeline, ShutdownSequence shutdown) {
        var scrubber = new LogScrubber(new RepairContext(
                base.id(),
                base.config(),
                base.loop(),
                base.logs(),
                data.partitions(),
                base.metadata(),
                endpoint -> base.peers().open(base.context(), endpoint, "broker-" + base.id()),
                base.metrics(),
                timeline));
        shutdown.add("the scrubber", scrubber::stop);
        scrubber.start();
        return scrubber;
    }

    private static MetadataCopier newCopier(BrokerServices base, ShutdownSequence shutdown) {
        var copier = new MetadataCopier(
                base.loop(),
                base.brokerZooKeeper().session().client(base.context()),
                base.identity(),
                new MetadataCopier.OwnCounter(
                        base.counter()::advance, () -> base.counter().bounds().confirmed()),
                base.metadata(),
                base.logs());
        shutdown.add("the copy of the metadata", copier::stop);
        return copier;
    }

    private static RemoteLogs startRemoteTier(BrokerServices base, ShutdownSequence shutdown) {
        var storage = new TieredStorage(
                base.config(),
                base.id(),
                base.features(),
                base.metrics(),
                () -> base.loop().execute(base.counter()::advance));
        shutdown.add("the remote tier", storage::close);
        base.loop().execute(() -> storage.clearDeletedTopics(base.loop(), base.newZooKeeperClient(), base.metadata()));
        return storage;
    }

    private static TransactionCoordinator startTransactions(
            BrokerServices base, DataPlane data, LocalMarkerWriter markers, ShutdownSequence shutdown) {
        var dependencies = new TransactionDependencies(
                base.id(), base.metadata(), base.features(), base.metrics(), data.internalLogs(), markers::write);
        var verticle = new TransactionVerticle(
                base.config(),
                base.identity(),
                dependencies,
                base.peers(),
                base.controller(),
                () -> base.loop().call(base.counter()::advance));
        deploy(base.loops().coordinators(), "the transaction coordinator", verticle, shutdown);
        data.partitions().verifyWith(verticle.coordinator());
        return verticle.coordinator();
    }

    private static void deploy(LoopGroup loops, String name, VerticleBase verticle, ShutdownSequence shutdown) {
        String id = Blocking.await(loops.deploy(List.of(verticle)));
        shutdown.addAsync(name, () -> loops.vertx().undeploy(id));
    }
}
