package dev.klamm.api.access;

import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;

import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.kafka.common.protocol.Errors;

/** Handles a request that only brokers send. Without ClusterAction, the whole request is rejected. */
public record InterBrokerHandler<Q, R>(Function<Q, Future<R>> action, BiFunction<Q, Errors, R> refusal)
        implements ApiHandler<Q, R> {
    @Override
    public Future<R> authorize(Q request, AccessContext<Q, R> access) {
        return access.proceedUnless(
                access.checkCluster(CLUSTER_ACTION), request, error -> refusal.apply(request, error));
    }

    @Override
    public Future<R> handle(Q request, RequestContext context) {
        return action.apply(request);
    }
}
