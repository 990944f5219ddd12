package dev.klamm.broker;

import dev.klamm.admin.ConfigAdmin;
import dev.klamm.admin.NamedConfigStore;
import dev.klamm.admin.QuotaAdmin;
import dev.klamm.admin.StoredBrokerSettings;
import dev.klamm.config.ClientMetricsSubscriptions;
import dev.klamm.config.GroupOverrides;
import dev.klamm.config.StartupException;
import dev.klamm.partition.control.ControllerRequests;
import dev.klamm.quota.ClientQuotaManager;
import dev.klamm.quota.QuotaConfigHandler;
import dev.klamm.zookeeper.ConfigWatcher;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.ConfigResource;

/** Applies the dynamic settings under {@code /config} in ZooKeeper to this broker. */
record DynamicConfigManager(
        BrokerServices base,
        ZooKeeperClient zooKeeper,
        ConfigWatcher watcher,
        GroupOverrides groupOverrides,
        ClientMetricsSubscriptions clientMetrics,
        Map<ConfigResource.Type, NamedConfigStore> namedStores) {
    /**
     * Blocks. Must run before any replica gets its role, or retention would use the config file's defaults and could
     * delete records that a dynamic default keeps. Likewise a share group would begin where the default says, and
     * skip records.
     */
    static DynamicConfigManager load(BrokerServices base) {
        ZooKeeperClient zooKeeper = base.newZooKeeperClient();
        var watcher = new ConfigWatcher(base.context(), base.newZooKeeperClient());
        var groupOverrides = new GroupOverrides(base.config());
        var clientMetrics = new ClientMetricsSubscriptions();
        NamedConfigStore groups = NamedConfigStore.of(groupOverrides, zooKeeper, watcher);
        var settings = new DynamicConfigManager(
                base,
                zooKeeper,
                watcher,
                groupOverrides,
                clientMetrics,
                Map.of(
                        ConfigResource.Type.GROUP,
                        groups,
                        ConfigResource.Type.CLIENT_METRICS,
                        NamedConfigStore.of(clientMetrics, zooKeeper, watcher)));
        try {
            base.brokerZooKeeper()
                    .untilAnswered(
                            base.context(), () -> Future.join(groups.rereadAll(), settings.loadBrokerSettings()));
        } catch (RuntimeException e) {
            throw new StartupException(
                    "The settings under /config in ZooKeeper cannot be read: " + e.getMessage(),
                    "Check that ZooKeeper's ACLs let this broker read them, and fix or delete a znode there that is not valid JSON.",
                    e);
        }
        return settings;
    }

    ConfigAdmin admin() {
        return new ConfigAdmin(
                base.features(),
                base.metadata(),
                base.context(),
                zooKeeper,
                base.config().live(),
                base.id(),
                watcher,
                base.authentication()::validate,
                namedStores);
    }

    /** Does not wait, so clients may go unthrottled for the first moments. */
    ClientQuotaManager followQuotas() {
        var quotas = new ClientQuotaManager(base.config(), System.nanoTime());
        QuotaConfigHandler.start(watcher, zooKeeper, quotas);
        return quotas;
    }

    QuotaAdmin quotaAdmin() {
        return new QuotaAdmin(base.context(), zooKeeper, watcher);
    }

    /** Does not wait, since no LeaderAndIsr arrives before the broker is registered. The watcher logs failures. */
    void applyTo(ControllerRequests requests) {
        // Finalizing changes a default, with no change notification under /config.
        base.config().live().subscribe(changed -> requests.onBrokerConfigChanged());
        namedStores.values().forEach(NamedConfigStore::follow);
        watcher.subscribe(ZnodePaths.TOPIC_ENTITIES, new ConfigWatcher.ChangeHandler() {
            @Override
            public Future<?> reread(Set<String> topics) {
                return requests.refreshConfigs(topics);
            }

            @Override
            public Future<?> rereadAll() {
                return requests.refreshAllConfigs();
            }
        });
        watcher.subscribe(ZnodePaths.BROKER_ENTITIES, new ConfigWatcher.ChangeHandler() {
            @Override
            public Future<?> reread(Set<String> brokers) {
                return rereadAll();
            }

            @Override
            public Future<?> rereadAll() {
                return loadBrokerSettings().compose(loaded -> requests.onBrokerConfigChanged());
            }
        });
    }

    private Future<Void> loadBrokerSettings() {
        return StoredBrokerSettings.load(zooKeeper, base.config().live(), base.id())
                .compose(loaded -> base.authentication().reload());
    }
}
