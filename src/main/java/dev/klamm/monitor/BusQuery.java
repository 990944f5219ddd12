package dev.klamm.monitor;

import dev.klamm.json.JsonMapper;
import dev.klamm.loop.WorkerPool;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.function.Function;

/** One kind of query that every broker serves over the bus. A query to this broker itself bypasses the bus. */
public final class BusQuery<Q extends Record, A extends Record> {
    /** The request of a query with no parameters. */
    public record NoParameters() {}

    private final Context context;
    private final LocalBroker local;
    private final WorkerPool workers;
    private final String subject;
    private final Class<A> responseType;
    private final Function<Q, Future<A>> handler;

    BusQuery(
            Context context,
            LocalBroker local,
            WorkerPool workers,
            String subject,
            Class<Q> requestType,
            Class<A> responseType,
            Function<Q, Future<A>> handler) {
        this.context = context;
        this.local = local;
        this.workers = workers;
        this.subject = subject;
        this.responseType = responseType;
        this.handler = handler;
        local.bus()
                .answer(
                        subject,
                        context,
                        json -> Future.succeededFuture(json)
                                .compose(request -> handler.apply(JsonMapper.read(request, requestType)))
                                .compose(workers.then(JsonMapper::write)));
    }

    public Future<A> ask(int brokerId, Q request) {
        return brokerId == local.id()
                ? handler.apply(request)
                : local.bus()
                        .request(brokerId, subject, JsonMapper.write(request), context)
                        .compose(workers.then(json -> JsonMapper.read(json, responseType)));
    }
}
