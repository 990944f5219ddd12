package dev.klamm.api.acl;

import static io.vertx.core.Future.succeededFuture;

import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.protocol.Apis;
import dev.klamm.security.acl.AclStore;
import io.vertx.core.Future;
import org.apache.kafka.common.errors.SecurityDisabledException;
import org.jspecify.annotations.Nullable;

/** Registers this package's handlers. With ACLs off there is no store, and each returns SECURITY_DISABLED. */
public final class AclHandlers {
    private AclHandlers() {}

    public static void register(HandlerRegistry registry, @Nullable AclStore store) {
        registry.add(Apis.DESCRIBE_ACLS, new DescribeAclsHandler(store));
        registry.add(Apis.CREATE_ACLS, new CreateAclsHandler(store));
        registry.add(Apis.DELETE_ACLS, new DeleteAclsHandler(store));
    }

    static Future<AclStore> required(@Nullable AclStore store) {
        return store == null
                ? Future.failedFuture(new SecurityDisabledException(
                        "ACLs are off. Set authorizer.class.name on every broker to turn them on."))
                : succeededFuture(store);
    }
}
