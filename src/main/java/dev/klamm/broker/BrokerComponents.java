package dev.klamm.broker;

import dev.klamm.admin.TopicAdmin;
import dev.klamm.api.transaction.LocalMarkerWriter;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.controller.ControllerVerticle;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.log.cleaner.LogCleaner;
import dev.klamm.loop.LoopGroup;
import dev.klamm.metadata.BrokerLeases;
import dev.klamm.monitor.Timeline;
import dev.klamm.partition.RemoteLogs;
import dev.klamm.tier.TieredStorage;
import dev.klamm.transaction.TransactionCoordinator;
import dev.klamm.transaction.TransactionDependencies;
import dev.klamm.transaction.TransactionVerticle;
import io.vertx.core.VerticleBase;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The components that handle requests. */
record BrokerComponents(
        DataPlane data,
        DynamicConfigManager settings,
        TopicAdmin admin,
        GroupCoordinator groups,
        TransactionCoordinator transactions,
        LocalMarkerWriter markers,
        Timeline timeline,
        ControllerVerticle controller,
        @Nullable AclComponents acls) {
    /** Blocks. Each component is started after those that it calls. */
    static BrokerComponents start(BrokerServices base, ShutdownSequence shutdown) {
        BrokerConfig config = base.config();
        DynamicConfigManager settings = DynamicConfigManager.load(base);
        DataPlane data = DataPlane.start(
                base, config.get(Settings.REMOTE_LOG_STORAGE_SYSTEM_ENABLE) ? startRemoteTier(base, shutdown) : null);
        shutdown.addAsync("the partitions", data::stop);
        settings.applyTo(data.controllerRequests());
        ScramUserSetup.load(base, settings.watcher());
        shutdown.addAsync("the live settings", settings.watcher()::stop);
        var cleaner = new LogCleaner(base.logs()::compactions, config.live()::current, base.metrics());
        cleaner.start();
        shutdown.add("the cleaner", cleaner::close);
        base.link().registerMetrics(base.metrics());
        BrokerLeases leases = base.identity().leases();
        var groups = new GroupCoordinator(
                config, base.identity().id(), base.metadata(), data.internalLogs(), base::zooKeeper, leases::isHeld);
        deploy(base.loops().coordinators(), "the group coordinator", groups, shutdown);
        var markers = new LocalMarkerWriter(data.partitions(), groups::writeMarker);
        var timeline = new Timeline(base.identity().id(), System::currentTimeMillis);
        var components = new BrokerComponents(
                data,
                settings,
                new TopicAdmin(
                        base.context(), base.zooKeeper(base.context()), config, base.metadata(), base.features()),
                groups,
                startTransactions(base, data, markers, shutdown),
                markers,
                timeline,
                new ControllerVerticle(
                        base.identity(),
                        config,
                        base::zooKeeper,
                        base.peers(),
                        new ControllerEventForwarder(data.partitions(), timeline, base.metrics())),
                config.find(Settings.AUTHORIZER_CLASS_NAME).isPresent() ? AclComponents.start(base, shutdown) : null);
        deploy(base.loops().controller(), "the controller", components.controller(), shutdown);
        return components;
    }

    private static RemoteLogs startRemoteTier(BrokerServices base, ShutdownSequence shutdown) {
        var storage = new TieredStorage(
                base.config(),
                base.identity().id(),
                base.features(),
                base.metrics(),
                () -> base.loop().execute(base.counter()::advance));
        shutdown.add("the remote tier", storage::close);
        base.loop()
                .execute(
                        () -> storage.clearDeletedTopics(base.loop(), base.zooKeeper(base.context()), base.metadata()));
        return storage;
    }

    private static TransactionCoordinator startTransactions(
            BrokerServices base, DataPlane data, LocalMarkerWriter markers, ShutdownSequence shutdown) {
        var dependencies = new TransactionDependencies(
                base.identity().id(),
                base.metadata(),
                base.features(),
                base.metrics(),
                data.internalLogs(),
                markers::write);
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
