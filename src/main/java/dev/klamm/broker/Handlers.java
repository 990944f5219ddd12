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
import dev.klamm.group.consumer.Sight;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.network.ApiBinding;
import java.util.List;

/** Has each family of requests register its handlers. An API is advertised if, and only if, it has a handler. */
final class Handlers {
    private Handlers() {}

    static List<ApiBinding<?, ?>> of(Foundation base, Parts parts) {
        BrokerConfig config = base.config();
        MetadataCache metadata = base.metadata();
        DataPlane data = parts.data();
        TopicAdmin admin = parts.admin();
        Authorization acls = parts.acls();
        var registry = new HandlerRegistry(acls == null ? null : acls.control());
        DataHandlers.register(registry, config, metadata, data.partitions(), data.orders(), data.traffic());
        ControllerHandlers.register(registry, parts.controller());
        GroupHandlers.register(
                registry,
                config,
                metadata,
                base.features(),
                parts.groups(),
                new ZooKeeperOffsets(config, metadata, base.context(), base.zooKeeper(base.context())),
                admin::autoCreate,
                acls == null ? connection -> Sight.EVERYTHING : acls.control()::sightOf);
        TransactionHandlers.register(registry, parts.transactions(), parts.markers(), metadata, admin::autoCreate);
        SaslHandlers.register(registry);
        AclHandlers.register(registry, acls == null ? null : acls.store());
        AdminHandlers.registerTopics(registry, config, base.features(), admin);
        AdminHandlers.registerConfigs(registry, parts.settings().admin(), metadata);
        AdminHandlers.registerQuotas(registry, parts.settings().quotaAdmin());
        AdminHandlers.registerUsers(registry, Users.admin(base, parts.settings().watcher()), Users.guard(base));
        AdminHandlers.registerLogDirs(registry, data.partitions(), data.logDirs());
        ClusterHandlers.register(registry, config, base.identity(), metadata, base.features(), admin::autoCreate);
        return registry.bindings();
    }
}
