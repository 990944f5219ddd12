package dev.klamm.broker;

import dev.klamm.admin.TopicAdmin;
import dev.klamm.api.transaction.LocalMarkers;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.controller.ControllerVerticle;
import dev.klamm.dashboard.live.Timeline;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.log.Cleaner;
import dev.klamm.loop.LoopGroup;
import dev.klamm.metadata.BrokerLeases;
import dev.klamm.partition.RemoteLogs;
import dev.klamm.tier.TieredStorage;
import dev.klamm.transaction.Outside;
import dev.klamm.transaction.TransactionCoordinator;
import dev.klamm.transaction.TransactionVerticle;
import io.vertx.core.VerticleBase;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The parts that answer requests. */
record Parts(
        DataPlane data,
        LiveSettings settings,
        TopicAdmin admin,
        GroupCoordinator groups,
        TransactionCoordinator transactions,
        LocalMarkers markers,
        Timeline timeline,
        ControllerVerticle controller,
        @Nullable Authorization acls) {
    /** Blocks. Each part is started after those that it calls. */
    static Parts start(Foundation base, Teardown teardown) {
        BrokerConfig config = base.config();
        LiveSettings settings = LiveSettings.load(base);
        DataPlane data = DataPlane.start(
                base, config.get(Settings.REMOTE_LOG_STORAGE_SYSTEM_ENABLE) ? startRemoteTier(base, teardown) : null);
        teardown.addAsync("the partitions", data::stop);
        settings.applyTo(data.orders());
        Users.load(base, settings.watcher());
        teardown.addAsync("the live settings", settings.watcher()::stop);
        var cleaner = new Cleaner(base.logs()::compactions, config.live()::current, base.metrics());
        cleaner.start();
        teardown.add("the cleaner", cleaner::close);
        base.link().registerMetrics(base.metrics());
        BrokerLeases leases = base.identity().leases();
        var groups = new GroupCoordinator(
                config, base.identity().id(), base.metadata(), data.internalLogs(), base::zooKeeper, leases::isHeld);
        deploy(base.loops().coordinators(), "the group coordinator", groups, teardown);
        var markers = new LocalMarkers(data.partitions(), groups::writeMarker);
        var timeline = new Timeline(base.identity().id(), System::currentTimeMillis);
        var parts = new Parts(
                data,
                settings,
                new TopicAdmin(
                        base.context(), base.zooKeeper(base.context()), config, base.metadata(), base.features()),
                groups,
                startTransactions(base, data, markers, teardown),
                markers,
                timeline,
                new ControllerVerticle(
                        base.identity(),
                        config,
                        base::zooKeeper,
                        base.peers(),
                        new ControllerNews(data.partitions(), timeline, base.metrics())),
                config.find(Settings.AUTHORIZER_CLASS_NAME).isPresent() ? Authorization.start(base, teardown) : null);
        deploy(base.loops().controller(), "the controller", parts.controller(), teardown);
        return parts;
    }

    private static RemoteLogs startRemoteTier(Foundation base, Teardown teardown) {
        var storage = new TieredStorage(
                base.config(),
                base.identity().id(),
                base.features(),
                base.metrics(),
                () -> base.loop().execute(base.counter()::advance));
        teardown.add("the remote tier", storage::close);
        base.loop()
                .execute(() ->
                        storage.clearDeletedTopics(base.loop(), base.zooKeeper(base.context()), base.metadata()));
        return storage;
    }

    private static TransactionCoordinator startTransactions(
            Foundation base, DataPlane data, LocalMarkers markers, Teardown teardown) {
        var outside = new Outside(
                base.identity().id(),
                base.metadata(),
                base.features(),
                base.metrics(),
                data.internalLogs(),
                markers::write);
        var verticle = new TransactionVerticle(
                base.config(),
                base.identity(),
                outside,
                base.peers(),
                base.controller(),
                () -> base.loop().call(base.counter()::advance));
        deploy(base.loops().coordinators(), "the transaction coordinator", verticle, teardown);
        data.partitions().confirmWith(verticle.coordinator());
        return verticle.coordinator();
    }

    private static void deploy(LoopGroup loops, String name, VerticleBase verticle, Teardown teardown) {
        String id = Blocking.await(loops.deploy(List.of(verticle)));
        teardown.addAsync(name, () -> loops.vertx().undeploy(id));
    }
}
