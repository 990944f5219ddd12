package dev.klamm.controller.term;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.kafka.common.protocol.Errors;

/**
 * Requests of one type that wait for the controller's next round. Their number is bounded, since a connection has one
 * request open at a time. So is their wait, since a failed round rejects them all.
 */
public final class RequestInbox<Q, R> {
    public record Call<Q, R>(Q request, Promise<R> response) {
        /** Only the first response counts. */
        public void respond(R result) {
            response.tryComplete(result);
        }
    }

    private final BiFunction<Q, Errors, R> refusal;
    private final List<Call<Q, R>> calls = new ArrayList<>();
    /** How many of the calls, from the first, belong to the current round. */
    private int admitted;

    public RequestInbox(BiFunction<Q, Errors, R> refusal) {
        this.refusal = refusal;
    }

    public Future<R> add(Q request) {
        var call = new Call<Q, R>(request, Promise.promise());
        calls.add(call);
        return call.response().future();
    }

    /** Begins a round with the calls that have come so far. Later ones wait for the next. */
    public List<Call<Q, R>> admit() {
        admitted = calls.size();
        return List.copyOf(calls);
    }

    /** Drops the admitted calls, once the round has handled them. */
    public void release() {
        calls.subList(0, admitted).clear();
        admitted = 0;
    }

    public void refuseAll(Errors error) {
        List<Call<Q, R>> refused = List.copyOf(calls);
        calls.clear();
        admitted = 0;
        refused.forEach(call -> call.respond(refusal.apply(call.request(), error)));
    }
}
