package dev.klamm.peer;

import dev.klamm.security.sasl.BrokerLogin;
import dev.klamm.security.tls.ListenerTls;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import javax.security.sasl.SaslException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How this broker proves itself to the others, and what it says when that fails. All its lines share one. */
final class Credentials {
    private static final Logger LOG = LoggerFactory.getLogger(Credentials.class);
    private static final long COMPLAINT_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final Optional<ListenerTls> tls;
    private final Optional<BrokerLogin> login;
    private long nextComplaintNanos = System.nanoTime();

    Credentials(Optional<ListenerTls> tls, Optional<BrokerLogin> login) {
        this.tls = tls;
        this.login = login;
    }

    Optional<ListenerTls> tls() {
        return tls;
    }

    Optional<BrokerLogin> login() {
        return login;
    }

    /** Callers take any failure for a passing one and try again, so a refusal would otherwise go unexplained. */
    void onFailure(String address, Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof SaslException) {
                complain("Cannot log in to the broker at " + address + ": " + cause.getMessage());
                return;
            }
            if (cause instanceof SSLException) {
                complain("TLS to the broker at " + address + " failed: " + cause.getMessage()
                        + (cause.getCause() == null
                                ? ""
                                : ", " + cause.getCause().getMessage()));
                return;
            }
        }
    }

    private synchronized void complain(String line) {
        if (System.nanoTime() - nextComplaintNanos >= 0) {
            nextComplaintNanos = System.nanoTime() + COMPLAINT_PAUSE_NANOS;
            LOG.warn("{}", line);
        }
    }
}
