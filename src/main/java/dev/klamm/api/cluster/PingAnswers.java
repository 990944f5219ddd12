package dev.klamm.api.cluster;

import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.protocol.Ping;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.protocol.Errors;

/** What a registered broker answers to a {@link Ping}. */
public final class PingAnswers {
    private PingAnswers() {}

    public static ApiVersionsResponseData to(ApiVersionsRequestData ping, BrokerIdentity self, long nowMs) {
        if (self.isStale(Ping.brokerEpochIn(ping).orElseThrow())) {
            return new ApiVersionsResponseData().setErrorCode(Errors.STALE_BROKER_EPOCH.code());
        }
        if (self.isStalled()) {
            return new ApiVersionsResponseData().setErrorCode(Errors.BROKER_NOT_AVAILABLE.code());
        }
        return Ping.answer(self.leases().grantedMs(Ping.senderOf(ping), nowMs));
    }
}
