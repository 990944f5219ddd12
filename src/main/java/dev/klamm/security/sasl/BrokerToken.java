package dev.klamm.security.sasl;

import dev.klamm.loop.FaultLog;
import java.io.IOException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import javax.security.sasl.SaslException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The OAuth token with which this broker logs in to others. It is renewed halfway through its lifetime, so an outage of
 * the provider that is shorter than the other half stops no login. Any thread may use it.
 */
final class BrokerToken {
    /** The minimum time between the end of one request to the provider and the start of the next. */
    static final long LEAST_PAUSE_MS = 1_000;

    private static final Logger LOG = LoggerFactory.getLogger(BrokerToken.class);

    /** Not a record, whose {@code toString} would reveal the token. */
    static final class Issued {
        private final String value;
        private final long expiresAtMs;

        Issued(String value, long expiresAtMs) {
            this.value = value;
            this.expiresAtMs = expiresAtMs;
        }
    }

    interface Provider {
        /** Blocks. */
        Issued fetch() throws IOException;
    }

    private final Provider provider;
    private final LongSupplier wallClockMs;
    private final FaultLog faults;
    /** Held for the length of a request. Guards the fields that are not volatile. */
    private final ReentrantLock fetching = new ReentrantLock();

    private volatile @Nullable Issued current;
    private volatile @Nullable String lastFailure;
    private volatile long renewAtMs = Long.MAX_VALUE;
    private long noRequestBeforeMs = Long.MIN_VALUE;

    BrokerToken(Provider provider, LongSupplier wallClockMs) {
        this.provider = provider;
        this.wallClockMs = wallClockMs;
        this.faults = new FaultLog(LOG, wallClockMs, 0);
    }

    /**
     * Blocks only if there is no valid token. While the provider is failing, one caller retries it and the others fail
     * at once, so that they do not occupy all of the workers that logins share.
     */
    String get() throws SaslException {
        if (hasExpired() && lockUnlessFailing()) {
            try {
                if (hasExpired()) {
                    fetch();
                }
            } finally {
                fetching.unlock();
            }
        }
        Issued token = current;
        if (token == null || (hasExpired() && lastFailure != null)) {
            throw new SaslException("sasl.oauthbearer.token.endpoint.url gives no token: " + lastFailure);
        }
        return token.value;
    }

    /** False before the first login, so a broker with no peers never contacts the provider. */
    boolean isRenewalDue() {
        return wallClockMs.getAsLong() >= renewAtMs && !fetching.isLocked();
    }

    /** Blocks. If it fails, the present token stays and the renewal is still due. */
    void renew() {
        if (fetching.tryLock()) {
            try {
                fetch();
            } finally {
                fetching.unlock();
            }
        }
    }

    /**
     * A peer refused the token, perhaps because its signing key was withdrawn, so a renewal becomes due. The token is
     * used until then, since the fault may be the peer's.
     */
    void onRefused() {
        renewAtMs = Long.MIN_VALUE;
    }

    private boolean hasExpired() {
        Issued token = current;
        return token == null || wallClockMs.getAsLong() >= token.expiresAtMs;
    }

    private boolean lockUnlessFailing() {
        if (lastFailure != null) {
            return fetching.tryLock();
        }
        fetching.lock();
        return true;
    }

    private void fetch() {
        long nowMs = wallClockMs.getAsLong();
        boolean clockWentBack = nowMs + LEAST_PAUSE_MS < noRequestBeforeMs;
        if (nowMs < noRequestBeforeMs && !clockWentBack) {
            return;
        }
        try {
            Issued token = provider.fetch();
            current = token;
            renewAtMs = nowMs + (token.expiresAtMs - nowMs) / 2;
            faults.ended(this, "sasl.oauthbearer.token.endpoint.url gives tokens again.");
            lastFailure = null;
        } catch (IOException e) {
            onFailure(e);
        } finally {
            noRequestBeforeMs = wallClockMs.getAsLong() + LEAST_PAUSE_MS;
        }
    }

    private void onFailure(IOException cause) {
        lastFailure = cause.toString();
        long nowMs = wallClockMs.getAsLong();
        Issued token = current;
        faults.warn(
                this,
                "sasl.oauthbearer.token.endpoint.url gives no token: {}. This broker can log in"
                        + " to others for {} more seconds.",
                cause.toString(),
                token == null ? 0 : Math.max(0, token.expiresAtMs - nowMs) / 1000);
    }
}
