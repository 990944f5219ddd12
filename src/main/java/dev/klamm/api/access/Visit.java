package dev.klamm.api.access;

import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.protocol.Errors.TOPIC_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.resource.ResourceType.CLUSTER;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.security.acl.AuditLog;
import dev.klamm.security.acl.Rights;
import io.vertx.core.Future;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;

/** One request at its guard. A refusal by {@code may} goes to the audit log; {@code sees} and the rights only answer. */
record Visit<Q, R>(RequestHandler<Q, R> handler, RequestContext context, Rights rights, AuditLog audit) {
    short version() {
        return context.version();
    }

    Future<R> pass(Q request) {
        return handler.handle(request, context);
    }

    boolean may(AclOperation operation, ResourceType type, String name) {
        if (rights.allow(operation, type, name)) {
            return true;
        }
        audit.denied(actor(), operation, type, name);
        return false;
    }

    boolean mayOnCluster(AclOperation operation) {
        return may(operation, CLUSTER, Rights.CLUSTER_NAME);
    }

    boolean mayCreate(String topic) {
        return rights.allowOnCluster(CREATE) || may(CREATE, TOPIC, topic);
    }

    /**
     * The error for a topic, or none. An unknown id is answered here and not by the handler, which might come to know it
     * a moment later, when nobody has checked its name.
     */
    Errors objection(AclOperation operation, @Nullable String topic) {
        if (topic == null) {
            return Errors.UNKNOWN_TOPIC_ID;
        }
        return may(operation, TOPIC, topic) ? Errors.NONE : TOPIC_AUTHORIZATION_FAILED;
    }

    boolean sees(ResourceType type, String name) {
        return rights.allow(DESCRIBE, type, name);
    }

    AuditLog.Actor actor() {
        return new AuditLog.Actor(
                rights.principal(), rights.host(), handler.api().name());
    }
}
