package dev.klamm.telemetry;

import dev.klamm.config.ClientMetricsSubscription;
import dev.klamm.record.Codecs;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.PushTelemetryRequestData;
import org.apache.kafka.common.protocol.Errors;

/** Decides which of one client's requests are accepted. It stands for one state of the subscriptions. */
public final class ClientInstance {
    /** The client's clock and ours round differently, and a push that is refused loses its deltas. */
    static final int TOLERANCE_MS = 10;

    private enum Last {
        NOTHING,
        SUBSCRIBED,
        PUSHED,
        TERMINATED
    }

    private final TelemetryClient client;
    private final List<ClientMetricsSubscription> subscriptions;
    private final MatchedSubscriptions matched;
    private Last last = Last.NOTHING;
    private long lastMs;
    private boolean toldToSubscribe;

    public ClientInstance(TelemetryClient client, List<ClientMetricsSubscription> subscriptions) {
        this.client = client;
        this.subscriptions = subscriptions;
        matched = MatchedSubscriptions.of(subscriptions, client);
    }

    public TelemetryClient client() {
        return client;
    }

    public MatchedSubscriptions matched() {
        return matched;
    }

    @SuppressWarnings("ReferenceEquality") // The list is replaced at each change.
    public boolean isFor(Uuid instanceId, List<ClientMetricsSubscription> current) {
        return client.instanceId().equals(instanceId) && subscriptions == current;
    }

    public Errors onGetSubscriptions(long nowMs) {
        boolean wasTold = toldToSubscribe;
        toldToSubscribe = false;
        if (isEarly(nowMs) && !wasTold) {
            return Errors.THROTTLING_QUOTA_EXCEEDED;
        }
        if (last != Last.TERMINATED) {
            last = Last.SUBSCRIBED;
        }
        lastMs = nowMs;
        return Errors.NONE;
    }

    public Errors onPush(PushTelemetryRequestData push, int maxBytes, long nowMs) {
        Errors error = checkTiming(push.terminating(), nowMs);
        if (error == Errors.NONE) {
            error = checkContent(push, maxBytes);
        }
        toldToSubscribe = error == Errors.UNKNOWN_SUBSCRIPTION_ID || error == Errors.UNSUPPORTED_COMPRESSION_TYPE;
        return error;
    }

    /** The first push after a subscription may come at any time, since clients add jitter, and so may the last. */
    private Errors checkTiming(boolean terminating, long nowMs) {
        if (last == Last.TERMINATED) {
            return Errors.INVALID_REQUEST;
        }
        if (!terminating && last == Last.PUSHED && isEarly(nowMs)) {
            return Errors.THROTTLING_QUOTA_EXCEEDED;
        }
        last = terminating ? Last.TERMINATED : Last.PUSHED;
        lastMs = nowMs;
        return Errors.NONE;
    }

    private Errors checkContent(PushTelemetryRequestData push, int maxBytes) {
        if (push.subscriptionId() != matched.id()) {
            return Errors.UNKNOWN_SUBSCRIPTION_ID;
        }
        if (!Codecs.exists(push.compressionType())) {
            return Errors.UNSUPPORTED_COMPRESSION_TYPE;
        }
        return push.metrics().remaining() > maxBytes ? Errors.TELEMETRY_TOO_LARGE : Errors.NONE;
    }

    private boolean isEarly(long nowMs) {
        return last != Last.NOTHING && nowMs - lastMs < matched.intervalMs() - TOLERANCE_MS;
    }
}
