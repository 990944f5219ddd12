package dev.klamm.network;

import static java.util.Objects.requireNonNull;

import dev.klamm.protocol.Apis;
import io.vertx.core.Completable;
import java.io.IOException;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.jspecify.annotations.Nullable;

/** One request, from its start until its response is written. */
final class InboundRequest<R> implements RequestContext, Completable<R> {
    private final ServerConnection connection;
    private final RequestRoute<?, R> route;
    private final short version;
    private final int correlationId;
    private final String clientId;
    private final long startNanos;
    private final boolean isBareSaslToken;

    /** Null for the dashboard's reads, which would change the figures that it shows. */
    private final RequestMeters.@Nullable Share meters;

    private boolean responseOmitted;
    private ClientThrottle.@Nullable QuotaCharge quotaCharge;
    private @Nullable R response;
    private @Nullable Throwable failure;

    InboundRequest(
            ServerConnection connection,
            RequestRoute<?, R> route,
            short version,
            int correlationId,
            String clientId,
            long startNanos,
            RequestMeters.@Nullable Share meters) {
        this.connection = connection;
        this.route = route;
        this.version = version;
        this.correlationId = correlationId;
        this.clientId = clientId;
        this.startNanos = startNanos;
        this.meters = meters;
        this.isBareSaslToken = connection.expectsBareToken();
    }

    @Override
    public short version() {
        return version;
    }

    @Override
    public String clientId() {
        return clientId;
    }

    @Override
    public ClientConnection connection() {
        return connection;
    }

    @Override
    public Runnable holdFrame() {
        return connection.holdFrame();
    }

    @Override
    public void omitResponse() {
        responseOmitted = true;
    }

    @Override
    public boolean isThrottled() {
        return quotaCharge != null && quotaCharge.isThrottled();
    }

    @Override
    public void complete(@Nullable R result, @Nullable Throwable cause) {
        if (!connection.socket().inEventLoop()) {
            connection.socket().later(() -> complete(result, cause));
            return;
        }
        response = result;
        failure = cause;
        if (result == null && cause == null) {
            failure = new IllegalStateException("The handler gave no response");
        }
        connection.scheduleTurn();
    }

    /** Called only for a request that is charged to quotas. */
    void setQuotaCharge(ClientThrottle.QuotaCharge quotaCharge) {
        this.quotaCharge = quotaCharge;
    }

    void onHandled(long sinceNanos) {
        if (quotaCharge != null) {
            quotaCharge.addWorkSince(sinceNanos);
        }
    }

    boolean isDone() {
        return (response != null || failure != null) && (quotaCharge == null || !quotaCharge.delaysResponse());
    }

    boolean isPipelined() {
        return route.handler().isPipelined(version);
    }

    boolean isLongPoll() {
        return route.api().key() == Apis.FETCH.key() || route.api().key() == Apis.SHARE_FETCH.key();
    }

    /** Writes the response, if any, once {@link #isDone}. After a throw the connection has to close. */
    void respond(ResponseWriter out, long nowNanos) throws IOException {
        if (failure != null) {
            throw new IllegalStateException(route.api() + " v" + version + " failed", failure);
        }
        R body = requireNonNull(response);
        if (responseOmitted) {
            discard();
        } else if (isBareSaslToken) {
            out.writeBare((SaslAuthenticateResponseData) body);
        } else if (quotaCharge == null) {
            out.write(route.api(), version, correlationId, body);
        } else {
            long sinceNanos = System.nanoTime();
            long before = out.sizeBytes();
            quotaCharge.setThrottleTimeIn(body);
            out.write(route.api(), version, correlationId, body);
            quotaCharge.addResponse(body, out.sizeBytes() - before, sinceNanos);
            quotaCharge.addWorkSince(sinceNanos);
        }
        if (meters != null) {
            meters.countResponse(body, nowNanos - startNanos);
        }
    }

    /** Releases the response's slices without sending it, once {@link #isDone}. */
    void discard() {
        if (response != null) {
            SliceRecords.releaseAllIn(response, 0);
        }
    }
}
