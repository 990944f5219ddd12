package dev.klamm.network;

import dev.klamm.metrics.Counter;
import dev.klamm.metrics.Histogram;
import dev.klamm.metrics.Metrics;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.ResponseErrors;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.protocol.Errors;

/** One request type's handler and meters. All event loops share it. */
final class RequestRoute<Q, R> {
    private final RequestHandler<Q, R> handler;
    private final Api<Q, R> api;
    private final Metrics metrics;
    private final Counter requests;
    private final Histogram duration;
    private final Map<Short, Counter> errors = new ConcurrentHashMap<>();

    RequestRoute(ApiBinding<Q, R> binding, Metrics metrics) {
        this.handler = binding.handler();
        this.api = binding.api();
        this.metrics = metrics;
        requests = metrics.counter("klamm_requests_total", "Requests received.", "api", api.name());
        duration = metrics.histogram(
                "klamm_request_duration_seconds",
                "Time from the start of a request until its answer is handed to the socket, long polls included.",
                "api",
                api.name());
    }

    RequestHandler<Q, R> handler() {
        return handler;
    }

    Api<Q, R> api() {
        return api;
    }

    void countRequest() {
        requests.increment();
    }

    void countResponse(Object response, long elapsedNanos) {
        duration.recordNanos(elapsedNanos);
        short error = ResponseErrors.firstIn(response);
        if (error != 0) {
            errors.computeIfAbsent(error, this::errorCounter).increment();
        }
    }

    private Counter errorCounter(short code) {
        return metrics.counter(
                "klamm_request_errors_total",
                "Answers that carry an error, by the first one in each.",
                "api",
                api.name(),
                "error",
                Errors.forCode(code).name());
    }
}
