package dev.klamm.network;

import static dev.klamm.quota.QuotaKey.CONSUMER_BYTE_RATE;
import static dev.klamm.quota.QuotaKey.PRODUCER_BYTE_RATE;
import static dev.klamm.quota.QuotaKey.REQUEST_PERCENTAGE;

import dev.klamm.metrics.ClientTraffic;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.ThrottleTimes;
import dev.klamm.quota.ClientQuotaManager;
import io.vertx.core.Vertx;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.ShareFetchRequestData;
import org.apache.kafka.common.message.ShareFetchResponseData;
import org.jspecify.annotations.Nullable;

/**
 * Enforces one connection's quotas. A request is charged as it starts, and if it is throttled no other starts until the
 * time has passed. Charging at the response would let a whole pipeline of produce requests through.
 */
final class ClientThrottle {
    private static final long NO_TIMER = -1;

    private final Vertx vertx;
    private final ListenerContext listener;
    private final Runnable onResumed;
    private ClientQuotaManager.@Nullable Allowance allowance;
    private long timer = NO_TIMER;
    private boolean ended;

    ClientThrottle(Vertx vertx, ListenerContext listener, Runnable onResumed) {
        this.vertx = vertx;
        this.listener = listener;
        this.onResumed = onResumed;
    }

    boolean isPaused() {
        return timer != NO_TIMER;
    }

    void pause(int waitMs) {
        if (waitMs > 0 && !ended) {
            listener.onThrottled();
            timer = vertx.setTimer(waitMs, fired -> {
                timer = NO_TIMER;
                onResumed.run();
            });
        }
    }

    /** Stops throttling a closing connection. The requests that it has already sent are still charged. */
    void end() {
        ended = true;
        closeAllowance();
        if (isPaused()) {
            vertx.cancelTimer(timer);
            timer = NO_TIMER;
        }
    }

    /** Charges a request that is about to be handled. Its decoding began at {@code sinceNanos}. */
    QuotaCharge chargeRequest(
            InboundRequest<?> inbound, Api<?, ?> api, Object request, int sizeBytes, long sinceNanos) {
        String user = inbound.connection().principal().getName();
        if (allowance == null || !allowance.isCurrentFor(user, inbound.clientId())) {
            closeAllowance();
            allowance = listener.limits().quotas().allowanceOf(user, inbound.clientId());
            if (ended) {
                allowance.close(sinceNanos);
            }
        }
        int waitMs = allowance.charge(REQUEST_PERCENTAGE, 0, sinceNanos);
        if (api.key() == Apis.PRODUCE.key()) {
            waitMs = Math.max(waitMs, allowance.charge(PRODUCER_BYTE_RATE, sizeBytes, sinceNanos));
        } else if (request instanceof FetchRequestData fetch) {
            waitMs = Math.max(waitMs, allowance.charge(CONSUMER_BYTE_RATE, 0, sinceNanos));
            fetch.setMaxBytes(Math.min(fetch.maxBytes(), allowance.maxFetchBytes()));
        } else if (request instanceof ShareFetchRequestData fetch) {
            waitMs = Math.max(waitMs, allowance.charge(CONSUMER_BYTE_RATE, 0, sinceNanos));
            fetch.setMaxBytes(Math.min(fetch.maxBytes(), Math.max(1, allowance.maxFetchBytes())));
        }
        ClientTraffic.Counts counts = waitMs > 0 ? inbound.connection().trafficOf(inbound.clientId()) : null;
        if (counts != null) {
            counts.throttledMs().add(waitMs);
        }
        pause(waitMs);
        return new QuotaCharge(allowance, waitMs, !ThrottleTimes.isHeededIn(api, inbound.version()));
    }

    private void closeAllowance() {
        if (allowance != null) {
            allowance.close(System.nanoTime());
        }
    }

    /** One request's charge. A fetch is charged for its bytes afterwards, so the next fetch is the throttled one. */
    final class QuotaCharge {
        private final ClientQuotaManager.Allowance chargedAllowance;
        private final int throttleMs;
        private final boolean brokerDelaysResponse;

        private QuotaCharge(
                ClientQuotaManager.Allowance chargedAllowance, int throttleMs, boolean brokerDelaysResponse) {
            this.chargedAllowance = chargedAllowance;
            this.throttleMs = throttleMs;
            this.brokerDelaysResponse = brokerDelaysResponse;
        }

        boolean isThrottled() {
            return throttleMs > 0;
        }

        boolean delaysResponse() {
            return brokerDelaysResponse && isThrottled() && isPaused();
        }

        void addWorkSince(long sinceNanos) {
            long nowNanos = System.nanoTime();
            chargedAllowance.charge(REQUEST_PERCENTAGE, nowNanos - sinceNanos, nowNanos);
        }

        void setThrottleTimeIn(Object response) {
            if (isThrottled()) {
                ThrottleTimes.set(response, throttleMs);
            }
        }

        /** An empty response is free, or polling would use up a small quota. */
        void addResponse(Object response, long sizeBytes, long nowNanos) {
            boolean isCharged = response instanceof FetchResponseData fetch
                    ? !fetch.responses().isEmpty()
                    : response instanceof ShareFetchResponseData
                            && SliceRecords.recordsIn(response).anyMatch(SliceRecords.class::isInstance);
            if (isCharged) {
                chargedAllowance.charge(CONSUMER_BYTE_RATE, sizeBytes, nowNanos);
            }
        }
    }
}
