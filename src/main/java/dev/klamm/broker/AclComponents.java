package dev.klamm.broker;

import dev.klamm.api.access.AccessControl;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.security.acl.AclStore;
import dev.klamm.security.acl.AuditLog;
import dev.klamm.security.acl.Authorizer;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The ACL store, access control and audit log of a broker that has an authorizer. */
record AclComponents(AclStore store, AccessControl control, AuditLog audit) {
    /** Blocks until every ACL is loaded. It must run before the listeners open. */
    static AclComponents start(BrokerServices base, ShutdownSequence shutdown) {
        BrokerConfig config = base.config();
        var authorizer = new Authorizer(
                superUsers(config), config.get(Settings.ALLOW_EVERYONE_IF_NO_ACL_FOUND), base.features());
        var store = new AclStore(base.context(), base.newZooKeeperClient(), authorizer);
        shutdown.addAsync("the ACLs", store::stop);
        try {
            base.brokerZooKeeper().untilAnswered(base.context(), store::start);
        } catch (RuntimeException e) {
            throw new StartupException(
                    "The ACLs under /kafka-acl in ZooKeeper cannot be read: " + e.getMessage(),
                    "Check that ZooKeeper's own ACLs let this broker read and write there.",
                    e);
        }
        var audit = new AuditLog(base.metrics());
        return new AclComponents(store, new AccessControl(authorizer, audit, base.metadata()), audit);
    }

    private static Set<String> superUsers(BrokerConfig config) {
        Set<String> principals = Stream.of(
                        config.find(Settings.SUPER_USERS).orElse("").split(";", -1))
                .map(String::strip)
                .filter(principal -> !principal.isEmpty())
                .collect(Collectors.toUnmodifiableSet());
        for (String principal : principals) {
            if (principal.indexOf(':') < 0) {
                throw new StartupException(
                        "super.users names " + principal + ", which is not a principal.",
                        "Write User:" + principal + ", and put semicolons between principals.");
            }
        }
        return principals;
    }
}
