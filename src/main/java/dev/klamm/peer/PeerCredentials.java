package dev.klamm.peer;

import dev.klamm.loop.FaultLog;
import dev.klamm.security.sasl.BrokerLogin;
import dev.klamm.security.tls.ListenerTls;
import java.util.Optional;
import javax.net.ssl.SSLException;
import javax.security.sasl.SaslException;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This broker's TLS, SASL login and secret for all outbound connections. It logs their failures. */
final class PeerCredentials {
    private static final Logger LOG = LoggerFactory.getLogger(PeerCredentials.class);

    private final Optional<ListenerTls> tls;
    private final Optional<BrokerLogin> login;
    private final BrokerSecrets secrets;
    private final FaultLog faults = new FaultLog(LOG);

    PeerCredentials(Optional<ListenerTls> tls, Optional<BrokerLogin> login, BrokerSecrets secrets) {
        this.secrets = secrets;
        this.tls = tls;
        this.login = login;
    }

    Optional<ListenerTls> tls() {
        return tls;
    }

    Optional<BrokerLogin> login() {
        return login;
    }

    ApiVersionsRequestData proof() {
        return secrets.proof();
    }

    /** Logs TLS and SASL failures, which would otherwise go unexplained, since callers retry every failure. */
    void onFailure(String address, Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof SaslException) {
                faults.warn(address, "Cannot log in to the broker at {}: {}", address, cause.getMessage());
                return;
            }
            if (cause instanceof SSLException) {
                faults.warn(
                        address,
                        "TLS to the broker at {} failed: {}{}",
                        address,
                        cause.getMessage(),
                        cause.getCause() == null ? "" : ", " + cause.getCause().getMessage());
                return;
            }
        }
    }

    void onEstablished(String address) {
        faults.ended(address, "The broker at {} accepts this one again.", address);
    }
}
