package dev.klamm.broker;

import dev.klamm.admin.TopicAdmin;
import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.api.acl.AclHandlers;
import dev.klamm.api.admin.AdminHandlers;
import dev.klamm.api.cluster.ClusterHandlers;
import dev.klamm.api.controller.ControllerHandlers;
import dev.klamm.api.data.DataHandlers;
import dev.klamm.api.group.GroupHandlers;
import dev.klamm.api.legacy.ZooKeeperOffsets;
import dev.klamm.api.sasl.SaslHandlers;
import dev.klamm.api.transaction.TransactionHandlers;
import dev.klamm.config.BrokerConfig;
import dev.klamm.group.consumer.TopicVisibility;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.network.ApiBinding;
import java.util.List;

/** Registers the handlers of each family of requests. An API is advertised if, and only if, it has a handler. */
final class BrokerHandlers {
    private BrokerHandlers() {}

    static List<ApiBinding<?, ?>> of(BrokerServices base, BrokerComponents components) {
        BrokerConfig config = base.config();
        MetadataCache metadata = base.metadata();
        DataPlane data = components.data();
        TopicAdmin admin = components.admin();
        AclComponents acls = components.acls();
        var registry = new HandlerRegistry(acls == null ? null : acls.control());
        DataHandlers.register(registry, config, metadata, data.partitions(), data.controllerRequests(), data.traffic());
        ControllerHandlers.register(registry, components.controller());
        GroupHandlers.register(
                registry,
                config,
                metadata,
                base.features(),
                components.groups(),
                new ZooKeeperOffsets(config, metadata, base.context(), base.zooKeeper(base.context())),
                admin::autoCreate,
                acls == null ? connection -> TopicVisibility.EVERYTHING : acls.control()::topicVisibilityOf);
        TransactionHandlers.register(
                registry, components.transactions(), components.markers(), metadata, admin::autoCreate);
        SaslHandlers.register(registry);
        AclHandlers.register(registry, acls == null ? null : acls.store());
        AdminHandlers.registerTopics(registry, config, base.features(), admin);
        AdminHandlers.registerConfigs(registry, components.settings().admin(), metadata);
        AdminHandlers.registerQuotas(registry, components.settings().quotaAdmin());
        AdminHandlers.registerUsers(
                registry, ScramUserSetup.admin(base, components.settings().watcher()), ScramUserSetup.guard(base));
        AdminHandlers.registerLogDirs(registry, data.partitions(), data.logDirs());
        ClusterHandlers.register(registry, config, base.identity(), metadata, base.features(), admin::autoCreate);
        return registry.bindings();
    }
}
