package dev.klamm.api.cluster;

import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.network.ClientConnection;
import dev.klamm.protocol.Ping;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Builds a registered broker's response to a {@link Ping}. */
public final class PingResponses {
    /** The connection on which pings arrive. Any thread may ask whether it is open. */
    public static final class Source implements ClientConnection.Attachment {
        private volatile boolean open = true;

        public static Source of(ClientConnection connection) {
            return connection.attachment(Source.class, Source::new);
        }

        @Override
        public void onConnectionClosed() {
            open = false;
        }
    }

    private PingResponses() {}

    /** Any client can send a ping, so its claims about the sender are recorded only if it comes from a broker. */
    public static ApiVersionsResponseData to(
            ApiVersionsRequestData ping, Source source, boolean fromBroker, BrokerIdentity self, long nowMs) {
        if (self.isStale(Ping.brokerEpochIn(ping).orElseThrow())) {
            return new ApiVersionsResponseData().setErrorCode(Errors.STALE_BROKER_EPOCH.code());
        }
        if (self.isStalled()) {
            return new ApiVersionsResponseData().setErrorCode(Errors.BROKER_NOT_AVAILABLE.code());
        }
        int sender = Ping.senderOf(ping);
        if (fromBroker) {
            self.pings().onPing(sender, nowMs, () -> source.open);
            if (Ping.isSenderCallable(ping)) {
                self.pings().onCallable(sender, nowMs);
            }
        }
        return Ping.answer(self.leases().grantedMs(sender, nowMs), self.pings().unansweredMs(sender));
    }
}
