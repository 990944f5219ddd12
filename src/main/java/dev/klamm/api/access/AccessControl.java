package dev.klamm.api.access;

import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.group.consumer.Sight;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.network.ClientConnection;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import dev.klamm.security.acl.AuditLog;
import dev.klamm.security.acl.Authorizer;
import dev.klamm.security.acl.Rights;
import io.vertx.core.Future;
import java.util.List;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.jspecify.annotations.Nullable;

/** Holds every request to the ACLs. */
public final class AccessControl {
    private final Authorizer authorizer;
    private final AuditLog audit;
    private final Guards guards = new Guards();

    public AccessControl(Authorizer authorizer, AuditLog audit, MetadataCache metadata, boolean createsTopicsOnDemand) {
        this.authorizer = authorizer;
        this.audit = audit;
        guards.add(Apis.PRODUCE, new ProduceGuard(metadata));
        guards.add(Apis.FETCH, new FetchGuard(metadata));
        guards.add(Apis.METADATA, new MetadataGuard(createsTopicsOnDemand));
        guards.add(Apis.DESCRIBE_TOPIC_PARTITIONS, new TopicPagesGuard(metadata));
        PartitionGuards.declare(guards);
        TopicGuards.declare(guards, metadata);
        ConfigGuards.declare(guards);
        GroupGuards.declare(guards);
        OffsetGuards.declare(guards, metadata);
        TransactionGuards.declare(guards);
        ClusterGuards.declare(guards);
        SecurityGuards.declare(guards);
        Changes.declare(guards);
    }

    /** Puts each handler behind its guard, and throws if one has none. Nothing may be added to the result. */
    public List<RequestHandler<?, ?>> guard(List<RequestHandler<?, ?>> handlers) {
        return handlers.stream()
                .<RequestHandler<?, ?>>map(handler -> new Guarded<>(handler))
                .toList();
    }

    /** On the connection's event loop, as is {@link #sightOf}. */
    public boolean isBroker(ClientConnection connection) {
        return rightsOf(connection).allowOnCluster(CLUSTER_ACTION);
    }

    public Sight sightOf(ClientConnection connection) {
        Rights rights = rightsOf(connection);
        return new Sight(rights.edition(), topic -> rights.allow(DESCRIBE, TOPIC, topic));
    }

    private Rights rightsOf(ClientConnection connection) {
        return connection.attachment(Caller.class, Caller::new).rights(connection, authorizer);
    }

    /** Spares each request the spelling out of its principal and address. */
    private static final class Caller implements ClientConnection.Attachment {
        private @Nullable KafkaPrincipal principal;
        private @Nullable Rights rights;

        Rights rights(ClientConnection connection, Authorizer authorizer) {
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

    private final class Guarded<Q, R> implements RequestHandler<Q, R> {
        private final RequestHandler<Q, R> handler;
        private final Guard<Q, R> guard;

        Guarded(RequestHandler<Q, R> handler) {
            this.handler = handler;
            this.guard = guards.of(handler.api());
        }

        @Override
        public Api<Q, R> api() {
            return handler.api();
        }

        @Override
        public Future<R> handle(Q request, RequestContext context) {
            return guard.decide(request, new Visit<>(handler, context, rightsOf(context.connection()), audit));
        }

        @Override
        public boolean isPipelined(short version) {
            return handler.isPipelined(version);
        }
    }
}
