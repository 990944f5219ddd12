package dev.klamm.api.share;

import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.metadata.Features;
import dev.klamm.network.RequestContext;
import dev.klamm.share.state.ShareCoordinator;
import dev.klamm.share.state.ShareStateApi;
import dev.klamm.share.state.ShareStateApis;
import dev.klamm.share.state.StateOutcome;
import io.vertx.core.Future;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.Message;

/** Handles one of the five requests with which brokers reach a share coordinator. */
public record ShareStateHandler<Q extends Message, R>(
        ShareStateApi<Q, R, ?, ?> messages, ShareCoordinator coordinator, Features features)
        implements ApiHandler<Q, R> {
    public static void register(HandlerRegistry registry, ShareCoordinator coordinator, Features features) {
        ShareStateApis.ALL.forEach(messages -> register(registry, messages, coordinator, features));
    }

    private static <Q extends Message, R> void register(
            HandlerRegistry registry,
            ShareStateApi<Q, R, ?, ?> messages,
            ShareCoordinator coordinator,
            Features features) {
        registry.add(messages.api(), new ShareStateHandler<>(messages, coordinator, features));
    }

    @Override
    public Future<R> authorize(Q request, AccessContext<Q, R> access) {
        Errors error = access.checkCluster(CLUSTER_ACTION);
        return error == Errors.NONE ? access.proceed(request) : refuse(request, error);
    }

    /** A request has one group, and the writes of other groups must not wait for its commit. */
    @Override
    public boolean isPipelined(short version) {
        return true;
    }

    @Override
    public Future<R> handle(Q request, RequestContext context) {
        boolean fromStore = messages.isFromStore(request);
        if (!features.isFinalized()) {
            // A broker that sends this knows of the finalization, so this one will learn of it soon.
            return refuse(request, fromStore ? Errors.COORDINATOR_NOT_AVAILABLE : Errors.UNSUPPORTED_VERSION);
        }
        return messages.respond(request, fromStore ? coordinator::run : coordinator::runAsKafka);
    }

    private Future<R> refuse(Q request, Errors error) {
        return messages.respond(request, call -> Future.succeededFuture(StateOutcome.refusal(error)));
    }
}
