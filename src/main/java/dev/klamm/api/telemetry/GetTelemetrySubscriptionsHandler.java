package dev.klamm.api.telemetry;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.config.ClientMetricsSubscriptions;
import dev.klamm.loop.BatchingLoop;
import dev.klamm.metadata.Features;
import dev.klamm.network.RequestContext;
import dev.klamm.telemetry.ClientInstance;
import dev.klamm.telemetry.MatchedSubscriptions;
import io.vertx.core.Future;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.GetTelemetrySubscriptionsRequestData;
import org.apache.kafka.common.message.GetTelemetrySubscriptionsResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;

/** Tells a client which metrics to push, and gives it an instance id if it has none. */
record GetTelemetrySubscriptionsHandler(Features features, ClientMetricsSubscriptions subscriptions, int maxBytes)
        implements ApiHandler<GetTelemetrySubscriptionsRequestData, GetTelemetrySubscriptionsResponseData> {
    /** The preferred one comes first. */
    private static final List<Byte> COMPRESSION_TYPES = List.of(
            CompressionType.ZSTD.id, CompressionType.LZ4.id, CompressionType.GZIP.id, CompressionType.SNAPPY.id);

    /** Anyone may send this. */
    @Override
    public Future<GetTelemetrySubscriptionsResponseData> authorize(
            GetTelemetrySubscriptionsRequestData request,
            AccessContext<GetTelemetrySubscriptionsRequestData, GetTelemetrySubscriptionsResponseData> access) {
        return access.proceed(request);
    }

    @Override
    public Future<GetTelemetrySubscriptionsResponseData> handle(
            GetTelemetrySubscriptionsRequestData request, RequestContext context) {
        if (!features.isFinalized()) {
            return refusal(Errors.UNSUPPORTED_VERSION);
        }
        Uuid id = request.clientInstanceId().equals(Uuid.ZERO_UUID) ? Uuid.randomUuid() : request.clientInstanceId();
        ClientInstance instance = ConnectionInstance.of(context, id, subscriptions);
        Errors error = instance.onGetSubscriptions(BatchingLoop.current().nowMs());
        if (error != Errors.NONE) {
            return refusal(error);
        }
        MatchedSubscriptions matched = instance.matched();
        return Future.succeededFuture(new GetTelemetrySubscriptionsResponseData()
                .setClientInstanceId(id)
                .setSubscriptionId(matched.id())
                .setRequestedMetrics(matched.prefixes())
                .setPushIntervalMs(matched.intervalMs())
                .setAcceptedCompressionTypes(COMPRESSION_TYPES)
                .setTelemetryMaxBytes(maxBytes)
                .setDeltaTemporality(true));
    }

    private static Future<GetTelemetrySubscriptionsResponseData> refusal(Errors error) {
        return Future.succeededFuture(new GetTelemetrySubscriptionsResponseData().setErrorCode(error.code()));
    }
}
