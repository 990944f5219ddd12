package dev.klamm.security.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.config.ListenerSettings;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.loop.UnexpectedErrors;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.sasl.SaslException;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.apache.kafka.common.security.scram.internals.ScramSaslClient;
import org.jspecify.annotations.Nullable;

/** The client side of SASL, with which this broker logs in to other brokers. */
public final class BrokerLogin {
    /** The client's messages of one login. Each call may block. */
    public interface Exchange {
        /** The first challenge is empty. Returns null once the server's final message has been checked. */
        byte @Nullable [] respond(byte[] challenge) throws IOException;
    }

    private final String mechanism;
    private final Map<String, String> options;
    /** The token endpoint or the token file. Null unless the mechanism is OAUTHBEARER. */
    private final @Nullable ProviderDocument tokenSource;
    /** Null unless tokens come from an endpoint. */
    private final @Nullable BrokerToken providerToken;

    /** Blocks. Throws {@link StartupException}. */
    public BrokerLogin(ListenerSettings listener) {
        List<String> enabled = listener.mechanisms();
        mechanism = listener.find(Settings.SASL_MECHANISM_INTER_BROKER_PROTOCOL).orElse(enabled.get(0));
        if (!enabled.contains(mechanism)) {
            throw listener.refuse(
                    Settings.SASL_MECHANISM_INTER_BROKER_PROTOCOL,
                    "is not enabled on the listener " + listener.listenerName(),
                    "Name one of " + enabled + ".");
        }
        ListenerSettings settings = listener.forMechanism(mechanism);
        if (mechanism.equals("OAUTHBEARER")) {
            options = Jaas.options(settings, OAuthBearerMechanism.MODULE);
            tokenSource = ProviderDocument.named(settings, Settings.SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL);
        } else {
            options = Jaas.options(
                    settings, mechanism.equals("PLAIN") ? PlainMechanism.MODULE : ScramServerMechanism.MODULE);
            tokenSource = null;
        }
        List<String> needed = tokenSource == null
                ? List.of("username", "password")
                : tokenSource.isFile() ? List.of() : List.of("clientId", "clientSecret");
        if (needed.stream().anyMatch(key -> option(key).isEmpty())) {
            throw settings.refuse(
                    Settings.SASL_JAAS_CONFIG,
                    "does not say how this broker logs in to others with " + mechanism,
                    "Give the options " + String.join(" and ", needed)
                            + " in listener.name.LISTENER.MECHANISM.sasl.jaas.config.");
        }
        providerToken = tokenSource == null || tokenSource.isFile()
                ? null
                : new BrokerToken(
                        new TokenEndpoint(
                                tokenSource,
                                option("clientId"),
                                option("clientSecret"),
                                option("scope"),
                                settings.find(Settings.SASL_OAUTHBEARER_HEADER_URLENCODE)),
                        System::currentTimeMillis);
    }

    public String mechanism() {
        return mechanism;
    }

    public Exchange begin() {
        if (tokenSource != null || mechanism.equals("PLAIN")) {
            return singleMessageExchange();
        }
        return ScramCredentials.unchecked(
                () -> new ScramSaslClient(ScramMechanism.forMechanismName(mechanism), this::fillIn))::evaluateChallenge;
    }

    /** Empty unless the mechanism is SCRAM. */
    public Optional<BrokerScramUser> scramLogin() {
        return Optional.ofNullable(ScramMechanism.forMechanismName(mechanism))
                .map(kind -> new BrokerScramUser(option("username"), kind, option("password")));
    }

    /** Empty unless the mechanism is PLAIN or SCRAM. */
    public Optional<String> passwordUser() {
        return tokenSource == null ? Optional.of(option("username")) : Optional.empty();
    }

    /** With OAUTHBEARER it is the client secret, which a token from a file does not need. */
    public Optional<String> password() {
        return Optional.ofNullable(options.get(mechanism.equals("OAUTHBEARER") ? "clientSecret" : "password"));
    }

    /** Renews the token in the background for as long as Vert.x runs. Does nothing unless a provider issues one. */
    public void keepRenewing(Vertx vertx) {
        if (providerToken != null) {
            BrokerToken token = providerToken;
            vertx.setPeriodic(BrokerToken.LEAST_PAUSE_MS, timer -> {
                if (token.isRenewalDue()) {
                    vertx.executeBlocking(Executors.callable(token::renew), false)
                            .onFailure(UnexpectedErrors::stopBrokerIfError);
                }
            });
        }
    }

    private Exchange singleMessageExchange() {
        var sent = new AtomicBoolean();
        return challenge -> {
            if (challenge.length > 0) {
                if (providerToken != null) {
                    providerToken.onRefused();
                }
                throw new SaslException("the token was refused");
            }
            return sent.getAndSet(true) ? null : message().getBytes(UTF_8);
        };
    }

    /** The one message of PLAIN or OAUTHBEARER. A token file is read for each login, as another program renews it. */
    private String message() throws IOException {
        if (tokenSource == null) {
            return "\0" + option("username") + "\0" + option("password");
        }
        return "n,,\1auth=Bearer " + (providerToken == null ? tokenSource.get().strip() : providerToken.get()) + "\1\1";
    }

    private void fillIn(Callback[] callbacks) {
        for (Callback callback : callbacks) {
            if (callback instanceof NameCallback name) {
                name.setName(option("username"));
            } else if (callback instanceof PasswordCallback password) {
                password.setPassword(option("password").toCharArray());
            }
        }
    }

    private String option(String key) {
        return options.getOrDefault(key, "");
    }
}
