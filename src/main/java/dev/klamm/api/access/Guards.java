package dev.klamm.api.access;

import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.protocol.Errors.CLUSTER_AUTHORIZATION_FAILED;

import dev.klamm.protocol.Api;
import dev.klamm.security.acl.Rights;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.protocol.Errors;

/** The guard of each type of request. There is no default: a handler that has none cannot be served. */
final class Guards {
    private final Map<Short, Guard<?, ?>> byKey = new HashMap<>();

    <Q, R> void add(Api<Q, R> api, Guard<Q, R> guard) {
        if (byKey.put(api.key(), guard) != null) {
            throw new IllegalArgumentException(api + " has two guards");
        }
    }

    /** For a request that anyone may send. */
    <Q, R> void open(Api<Q, R> api) {
        add(api, (request, visit) -> visit.pass(request));
    }

    /** For a request that needs one operation on the cluster, and is refused as a whole. */
    <Q, R> void onCluster(Api<Q, R> api, AclOperation operation, BiFunction<Q, Errors, R> refusal) {
        add(
                api,
                (request, visit) -> visit.mayOnCluster(operation)
                        ? visit.pass(request)
                        : succeededFuture(refusal.apply(request, CLUSTER_AUTHORIZATION_FAILED)));
    }

    /** Has the lines that {@code changes} finds in each answer written to the audit log. */
    <Q, R> void audit(Api<Q, R> api, Changes.Finder<Q, R> changes) {
        audit(api, anyone -> true, changes);
    }

    <Q, R> void audit(Api<Q, R> api, Predicate<Rights> whose, Changes.Finder<Q, R> changes) {
        Guard<Q, R> guard = of(api);
        Guard<Q, R> audited = (request, visit) -> guard.decide(request, visit).map(response -> {
            if (whose.test(visit.rights())) {
                changes.find(request, response, new Changes.Lines(visit.audit(), visit.actor()));
            }
            return response;
        });
        byKey.put(api.key(), audited);
    }

    @SuppressWarnings("unchecked") // A guard has the types of its API.
    <Q, R> Guard<Q, R> of(Api<Q, R> api) {
        Guard<?, ?> guard = byKey.get(api.key());
        if (guard == null) {
            throw new IllegalStateException(
                    api + " does not declare what it needs, so it cannot be served with ACLs on. Give it a guard in "
                            + Guards.class.getPackageName() + ".");
        }
        return (Guard<Q, R>) guard;
    }
}
