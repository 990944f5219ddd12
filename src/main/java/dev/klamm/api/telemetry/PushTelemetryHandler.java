package dev.klamm.api.telemetry;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.config.ClientMetricsSubscriptions;
import dev.klamm.loop.BatchingLoop;
import dev.klamm.metadata.Features;
import dev.klamm.network.RequestContext;
import dev.klamm.telemetry.ClientInstance;
import dev.klamm.telemetry.TelemetryReceiver;
import io.vertx.core.Future;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.PushTelemetryRequestData;
import org.apache.kafka.common.message.PushTelemetryResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Takes a client's metrics. The receiver is asked for only once a subscription has led to a push. */
record PushTelemetryHandler(
        Features features, ClientMetricsSubscriptions subscriptions, int maxBytes, Supplier<TelemetryReceiver> receiver)
        implements ApiHandler<PushTelemetryRequestData, PushTelemetryResponseData> {
    /** Anyone may send this. Only what a subscription asks for is kept, and under the name of its sender. */
    @Override
    public Future<PushTelemetryResponseData> authorize(
            PushTelemetryRequestData request,
            AccessContext<PushTelemetryRequestData, PushTelemetryResponseData> access) {
        return access.proceed(request);
    }

    @Override
    public Future<PushTelemetryResponseData> handle(PushTelemetryRequestData request, RequestContext context) {
        return push(request, context).map(error -> new PushTelemetryResponseData().setErrorCode(error.code()));
    }

    private Future<Errors> push(PushTelemetryRequestData request, RequestContext context) {
        if (!features.isFinalized()) {
            return Future.succeededFuture(Errors.UNSUPPORTED_VERSION);
        }
        if (Uuid.RESERVED.contains(request.clientInstanceId())) {
            return Future.succeededFuture(Errors.INVALID_REQUEST);
        }
        ClientInstance instance = ConnectionInstance.of(context, request.clientInstanceId(), subscriptions);
        Errors error = instance.onPush(request, maxBytes, BatchingLoop.current().nowMs());
        if (error != Errors.NONE || instance.matched().prefixes().isEmpty()) {
            return Future.succeededFuture(error);
        }
        return receiver.get().receive(instance, request, context.holdFrame());
    }
}
