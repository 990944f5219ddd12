package dev.klamm.broker;

import dev.klamm.admin.TopicAdmin;
import dev.klamm.api.acl.AclHandlers;
import dev.klamm.api.admin.AdminHandlers;
import dev.klamm.api.admin.CreateTopicsHandler;
import dev.klamm.api.admin.DeleteTopicsHandler;
import dev.klamm.api.cluster.ClusterHandlers;
import dev.klamm.api.controller.ControllerHandlers;
import dev.klamm.api.group.GroupHandlers;
import dev.klamm.api.legacy.OldClients;
import dev.klamm.api.sasl.SaslAuthenticateHandler;
import dev.klamm.api.sasl.SaslHandshakeHandler;
import dev.klamm.api.transaction.TransactionHandlers;
import dev.klamm.config.BrokerConfig;
import dev.klamm.group.consumer.Sight;
import dev.klamm.network.RequestHandler;
import java.util.ArrayList;
import java.util.List;

/** The list of request handlers. An API is advertised if, and only if, its handler is here. */
final class Handlers {
    private Handlers() {}

    /** The guards come last, so that nothing stands in front of them. */
    static List<RequestHandler<?, ?>> of(Foundation base, Parts parts) {
        Authorization acls = parts.acls();
        return acls == null ? unguarded(base, parts) : acls.control().guard(unguarded(base, parts));
    }

    private static List<RequestHandler<?, ?>> unguarded(Foundation base, Parts parts) {
        BrokerConfig config = base.config();
        TopicAdmin admin = parts.admin();
        Authorization acls = parts.acls();
        List<RequestHandler<?, ?>> handlers = new ArrayList<>(parts.data().handlers());
        handlers.addAll(ControllerHandlers.all(parts.controller()));
        handlers.addAll(GroupHandlers.all(
                config,
                base.metadata(),
                base.features(),
                parts.groups(),
                admin::autoCreate,
                acls == null ? connection -> Sight.EVERYTHING : acls.control()::sightOf));
        handlers.addAll(AclHandlers.all(acls == null ? null : acls.store()));
        handlers.addAll(TransactionHandlers.all(
                parts.transactions().coordinator(),
                parts.transactions().markers(),
                base.metadata(),
                admin::autoCreate));
        handlers.add(new CreateTopicsHandler(config, base.features(), admin));
        handlers.add(new DeleteTopicsHandler(admin));
        handlers.add(new SaslHandshakeHandler());
        handlers.add(new SaslAuthenticateHandler());
        handlers.addAll(AdminHandlers.ofUsers(Users.admin(base, parts.settings().watcher()), Users.guard(base)));
        handlers.addAll(AdminHandlers.ofQuotas(parts.settings().quotaAdmin()));
        handlers.addAll(AdminHandlers.ofCluster(admin, parts.settings().admin(), base.metadata()));
        OldClients.admit(handlers, config, base.metadata(), base.context(), base::zooKeeper);
        return ClusterHandlers.addTo(
                handlers, config, base.identity(), base.metadata(), base.features(), admin::autoCreate);
    }
}
