package dev.klamm.network;

import dev.klamm.protocol.Api;

/** A request type, and the handler that serves it. */
public record ApiBinding<Q, R>(Api<Q, R> api, RequestHandler<Q, R> handler) {}
