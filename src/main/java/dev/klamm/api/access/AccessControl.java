package dev.klamm.api.access;

import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.group.consumer.TopicVisibility;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.network.ClientConnection;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Api;
import dev.klamm.security.acl.AccessRights;
import dev.klamm.security.acl.AuditLog;
import dev.klamm.security.acl.Authorizer;
import io.vertx.core.Future;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.jspecify.annotations.Nullable;

/** Wraps handlers so that every request is checked against the ACLs. */
public record AccessControl(Authorizer authorizer, AuditLog audit, MetadataCache metadata) {
    /** Must be called on the connection's event loop, as must {@link #topicVisibilityOf}. */
    public boolean isBroker(ClientConnection connection) {
        return rightsOf(connection).allowOnCluster(CLUSTER_ACTION);
    }

    public TopicVisibility topicVisibilityOf(ClientConnection connection) {
        AccessRights rights = rightsOf(connection);
        return new TopicVisibility(rights.version(), topic -> rights.allow(DESCRIBE, TOPIC, topic));
    }

    private AccessRights rightsOf(ClientConnection connection) {
        return connection.attachment(Caller.class, Caller::new).rights(connection, authorizer);
    }

    /** Caches a connection's rights, so that its principal and address are not formatted for each request. */
    private static final class Caller implements ClientConnection.Attachment {
        private @Nullable KafkaPrincipal principal;
        private @Nullable AccessRights rights;

        AccessRights rights(ClientConnection connection, Authorizer authorizer) {
            if (rights == null || !connection.principal().equals(principal)) {
                principal = connection.principal();
                rights = authorizer.rightsOf(
                        principal, connection.remoteAddress().getAddress().getHostAddress());
            }
            return rights;
        }

        @Override
        public void onConnectionClosed() {}
    }

    /** What the network layer calls in place of a handler: authorizes the request, and audits the response. */
    record Guarded<Q, R>(AccessControl control, Api<Q, R> api, ApiHandler<Q, R> handler)
            implements RequestHandler<Q, R> {
        @Override
        public Future<R> handle(Q request, RequestContext context) {
            var access = new AccessContext<>(this, context, control.rightsOf(context.connection()));
            Future<R> pending = handler.authorize(request, access);
            if (!(handler instanceof AuditedHandler<Q, R> audited)) {
                return pending;
            }
            return pending.map(response -> {
                audited.audit(request, response, access);
                return response;
            });
        }

        @Override
        public boolean isPipelined(short version) {
            return handler.isPipelined(version);
        }
    }
}
