package dev.klamm.api.access;

import io.vertx.core.Future;

/** Decides one type of request. It must pass a request on before it returns, if the handler holds the request's frame. */
interface Guard<Q, R> {
    Future<R> decide(Q request, Visit<Q, R> visit);
}
