package dev.klamm.security.sasl;

import dev.klamm.config.ListenerSettings;
import dev.klamm.config.Settings;
import dev.klamm.loop.FaultLog;
import java.io.IOException;
import java.security.Key;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import org.jose4j.jwk.JsonWebKey;
import org.jose4j.jwk.JsonWebKeySet;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.jwx.JsonWebStructure;
import org.jose4j.keys.resolvers.JwksVerificationKeyResolver;
import org.jose4j.keys.resolvers.VerificationKeyResolver;
import org.jose4j.lang.JoseException;
import org.jose4j.lang.UnresolvableKeyException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The keys that sign tokens. While their source is away, the last that were seen stay in force. Its calls may block. */
final class Jwks implements VerificationKeyResolver {
    /** Anybody can make up a key's id, and must not be able to make us flood the provider. */
    static final long LEAST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final Logger LOG = LoggerFactory.getLogger(Jwks.class);

    private final Resource source;
    private final long maxAgeNanos;
    private final FaultLog faults = new FaultLog(LOG);
    private final LongSupplier nanoClock;
    private final AtomicBoolean fetching = new AtomicBoolean();
    private volatile List<JsonWebKey> keys = List.of();
    private volatile long triedNanos;
    /** Logins of every mechanism share a few workers, which must not all wait for a provider that is away. */
    private volatile boolean lastFetchFailed;

    /** A file must be there from the start. A provider is first asked at the first login, so it cannot hold up a start. */
    Jwks(ListenerSettings settings, LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
        source = Resource.named(settings, Settings.SASL_OAUTHBEARER_JWKS_ENDPOINT_URL);
        maxAgeNanos = TimeUnit.MILLISECONDS.toNanos(settings.get(Settings.SASL_OAUTHBEARER_JWKS_ENDPOINT_REFRESH_MS));
        triedNanos = nanoClock.getAsLong() - LEAST_PAUSE_NANOS;
        try {
            if (source.isFile()) {
                fetch();
            }
        } catch (IOException | JoseException e) {
            throw settings.refuse(
                    Settings.SASL_OAUTHBEARER_JWKS_ENDPOINT_URL,
                    "cannot be read as a JSON Web Key Set",
                    "Name a file that holds {\"keys\": [...]}.");
        }
    }

    @Override
    public Key resolveKey(JsonWebSignature token, List<JsonWebStructure> nesting) throws UnresolvableKeyException {
        String id = token.getKeyIdHeaderValue();
        boolean known = keys.stream().anyMatch(key -> id == null || id.equals(key.getKeyId()));
        if (!known && !lastFetchFailed) {
            refreshAfter(LEAST_PAUSE_NANOS);
        } else if (fetching.compareAndSet(false, true)) { // Other logins need not wait with us.
            try {
                refreshAfter(known ? Math.max(LEAST_PAUSE_NANOS, maxAgeNanos) : LEAST_PAUSE_NANOS);
            } finally {
                fetching.set(false);
            }
        }
        return new JwksVerificationKeyResolver(keys).resolveKey(token, nesting);
    }

    private void refreshAfter(long ageNanos) {
        if (nanoClock.getAsLong() - triedNanos >= ageNanos) {
            refreshUnlessJustTried();
        }
    }

    private synchronized void refreshUnlessJustTried() {
        if (nanoClock.getAsLong() - triedNanos < LEAST_PAUSE_NANOS) {
            return;
        }
        try {
            fetch();
            lastFetchFailed = false;
            faults.ended(this, "The keys of sasl.oauthbearer.jwks.endpoint.url can be fetched again.");
        } catch (IOException | JoseException e) {
            lastFetchFailed = true;
            faults.warn(this, "The keys of sasl.oauthbearer.jwks.endpoint.url cannot be fetched: {}", e.toString());
        } finally {
            triedNanos = nanoClock.getAsLong();
        }
    }

    private void fetch() throws IOException, JoseException {
        keys = List.copyOf(new JsonWebKeySet(source.get()).getJsonWebKeys());
    }
}
