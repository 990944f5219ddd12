package dev.klamm.api.access;

import dev.klamm.network.RequestHandler;
import io.vertx.core.Future;

/** A handler with its own ACL check. Only these can be registered, so no request can lack a check by accident. */
public interface ApiHandler<Q, R> extends RequestHandler<Q, R> {
    /**
     * With ACLs on, each request comes here and not to {@link #handle}. This passes the authorized part to {@link
     * AccessContext#proceed}, rejects the rest, and removes from the response what the caller may not see. If {@code
     * handle} holds the request's frame, this must call {@code proceed} before it returns.
     */
    Future<R> authorize(Q request, AccessContext<Q, R> access);
}
