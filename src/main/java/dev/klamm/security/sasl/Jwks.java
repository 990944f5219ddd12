package dev.klamm.security.sasl;

import dev.klamm.config.ListenerSettings;
import dev.klamm.config.Settings;
import dev.klamm.loop.Backoff;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.UnexpectedErrors;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.security.Key;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jose4j.jwk.JsonWebKey;
import org.jose4j.jwk.JsonWebKeySet;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.jwx.JsonWebStructure;
import org.jose4j.keys.resolvers.JwksVerificationKeyResolver;
import org.jose4j.keys.resolvers.VerificationKeyResolver;
import org.jose4j.lang.JoseException;
import org.jose4j.lang.UnresolvableKeyException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The keys that sign tokens. They are fetched in the background, one fetch at a time. While their source is
 * unreachable, the last fetched keys stay in force. Any thread may call it.
 */
final class Jwks implements VerificationKeyResolver {
    /** Limits the rate of fetches, since any client can send an unknown key id, and must not flood the provider. */
    static final long LEAST_PAUSE_MS = 5_000;

    private static final Logger LOG = LoggerFactory.getLogger(Jwks.class);

    /** Holds one task, which may block. */
    interface Timer {
        /** Replaces the task that has not started yet, if there is one. */
        void set(long delayMs, Runnable task);
    }

    private final ProviderDocument source;
    private final long refreshMs;
    private final Backoff backoff;
    private final LongSupplier nanoClock;
    private final Timer timer;
    private final FaultLog faults = new FaultLog(LOG);
    private volatile List<JsonWebKey> keys = List.of();

    private long lastFetchEndNanos;

    private boolean fetching;
    /** Present while logins wait for the end of the next fetch. */
    private @Nullable CompletableFuture<Void> awaitedFetch;

    /** Reads a file at once. A provider is not contacted until the first login, so it cannot delay the start. */
    Jwks(ListenerSettings settings, LongSupplier nanoClock, Timer timer) {
        this.nanoClock = nanoClock;
        this.timer = timer;
        source = ProviderDocument.named(settings, Settings.SASL_OAUTHBEARER_JWKS_ENDPOINT_URL);
        refreshMs = Math.max(LEAST_PAUSE_MS, settings.get(Settings.SASL_OAUTHBEARER_JWKS_ENDPOINT_REFRESH_MS));
        long firstBackoffMs = Math.max(1, settings.get(Settings.SASL_OAUTHBEARER_JWKS_ENDPOINT_RETRY_BACKOFF_MS));
        long maxBackoffMs = settings.get(Settings.SASL_OAUTHBEARER_JWKS_ENDPOINT_RETRY_BACKOFF_MAX_MS);
        backoff = new Backoff(firstBackoffMs, Math.max(firstBackoffMs, maxBackoffMs));
        lastFetchEndNanos = nanoClock.getAsLong() - TimeUnit.MILLISECONDS.toNanos(LEAST_PAUSE_MS);
        try {
            if (source.isFile()) {
                keys = fetch();
                timer.set(refreshMs, this::refresh);
            }
        } catch (IOException | JoseException e) {
            throw settings.refuse(
                    Settings.SASL_OAUTHBEARER_JWKS_ENDPOINT_URL,
                    "cannot be read as a JSON Web Key Set",
                    "Name a file that holds {\"keys\": [...]}.");
        }
    }

    /** Never blocks. Throws {@link KeysPendingException} if the key is unknown and a fetch may bring it. */
    @Override
    public Key resolveKey(JsonWebSignature token, List<JsonWebStructure> nesting) throws UnresolvableKeyException {
        String id = token.getKeyIdHeaderValue();
        if (keys.stream().noneMatch(key -> id == null || id.equals(key.getKeyId()))) {
            requestFetchAndThrowUnlessRecent();
        }
        return new JwksVerificationKeyResolver(keys).resolveKey(token, nesting);
    }

    private synchronized void requestFetchAndThrowUnlessRecent() {
        if (TimeUnit.NANOSECONDS.toMillis(nanoClock.getAsLong() - lastFetchEndNanos) < LEAST_PAUSE_MS) {
            return;
        }
        CompletableFuture<Void> fetched = awaitedFetch;
        if (fetched == null) {
            fetched = new CompletableFuture<>();
            awaitedFetch = fetched;
            if (!fetching) {
                timer.set(1, this::refresh);
            }
        }
        throw new KeysPendingException(fetched);
    }

    private void refresh() {
        if (!beginFetch()) {
            return;
        }
        boolean succeeded = false;
        try {
            keys = fetch();
            succeeded = true;
            faults.ended(this, "The keys of sasl.oauthbearer.jwks.endpoint.url can be fetched again.");
        } catch (IOException | JoseException e) {
            faults.warn(this, "The keys of sasl.oauthbearer.jwks.endpoint.url cannot be fetched: {}", e.toString());
        } finally {
            endFetch(succeeded);
        }
    }

    private synchronized boolean beginFetch() {
        boolean wasIdle = !fetching;
        fetching = true;
        return wasIdle;
    }

    private synchronized void endFetch(boolean succeeded) {
        fetching = false;
        lastFetchEndNanos = nanoClock.getAsLong();
        if (succeeded) {
            backoff.reset();
        }
        if (awaitedFetch != null) {
            awaitedFetch.complete(null);
            awaitedFetch = null;
        }
        timer.set(succeeded ? refreshMs : backoff.nextMs(), this::refresh);
    }

    private List<JsonWebKey> fetch() throws IOException, JoseException {
        try {
            return List.copyOf(new JsonWebKeySet(source.get()).getJsonWebKeys());
        } catch (ClassCastException e) {
            throw new JoseException("its member \"keys\" is not a list", e);
        }
    }

    /** Runs its task on a Vert.x worker. It belongs to the context that created it, whichever thread sets it. */
    static final class WorkerTimer implements Timer {
        private final Vertx vertx;
        private final Context context;
        private long timerId = -1;

        WorkerTimer(Vertx vertx) {
            this.vertx = vertx;
            context = vertx.getOrCreateContext();
        }

        @Override
        public void set(long delayMs, Runnable task) {
            context.runOnContext(ignored -> {
                vertx.cancelTimer(timerId);
                timerId = vertx.setTimer(
                        delayMs,
                        id -> context.executeBlocking(Executors.callable(task), false)
                                .onFailure(UnexpectedErrors::stopBrokerIfError));
            });
        }
    }

    /**
     * Thrown if a token cannot be checked until the keys are fetched; the check is then retried. Logins of all
     * mechanisms share a few workers, so none may block a worker while it waits for an identity provider.
     */
    static final class KeysPendingException extends RuntimeException {
        private static final long serialVersionUID = 1;

        final transient CompletionStage<Void> until;

        KeysPendingException(CompletionStage<Void> until) {
            super("The keys are being fetched.", null, false, false);
            this.until = until;
        }
    }
}
