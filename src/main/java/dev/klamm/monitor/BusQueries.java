package dev.klamm.monitor;

import dev.klamm.json.JsonMapper;
import dev.klamm.loop.WorkerPool;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Sets up the queries that every broker serves over the bus. A query to this broker itself bypasses the bus. */
record BusQueries(Context context, LocalBroker local, WorkerPool workers) {
    interface Query<Q, A> {
        Future<A> ask(int brokerId, Q request);
    }

    private record NoParameters() {}

    /** Serves a subject with the handler, and returns the means to query any broker on that subject. */
    <Q extends Record, A extends Record> Query<Q, A> serve(
            String subject, Class<Q> requestType, Class<A> responseType, Function<Q, Future<A>> handler) {
        Function<JsonObject, Future<JsonObject>> responder = json -> Future.succeededFuture(json)
                .compose(request -> handler.apply(JsonMapper.read(request, requestType)))
                .compose(workers.then(JsonMapper::write));
        local.bus().answer(subject, context, responder);
        return (brokerId, request) -> brokerId == local.id()
                ? handler.apply(request)
                : local.bus()
                        .request(brokerId, subject, JsonMapper.write(request), context)
                        .compose(workers.then(json -> JsonMapper.read(json, responseType)));
    }

    /** For a query whose only parameter is the id of the broker to ask. */
    <A extends Record> IntFunction<Future<A>> serve(String subject, Class<A> type, Supplier<Future<A>> handler) {
        Query<NoParameters, A> query = serve(subject, NoParameters.class, type, none -> handler.get());
        return brokerId -> query.ask(brokerId, new NoParameters());
    }

    /** For a query whose response comes in one part. */
    <A extends Record> BrokerPoll<A> pollOf(IntFunction<Future<A>> query) {
        return new BrokerPoll<>(context, local, (brokerId, onPart) -> query.apply(brokerId));
    }
}
