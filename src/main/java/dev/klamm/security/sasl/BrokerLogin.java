package dev.klamm.security.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.config.ListenerSettings;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.sasl.SaslException;
import org.apache.kafka.common.security.scram.ScramCredential;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.apache.kafka.common.security.scram.internals.ScramSaslClient;
import org.jspecify.annotations.Nullable;

/** What this broker says to log in to another. */
public final class BrokerLogin {
    /** The client's messages of one login. Each call may block. */
    public interface Dialogue {
        /** The first challenge is empty. Null once the server's last word has been checked. */
        byte @Nullable [] respond(byte[] challenge) throws IOException;
    }

    /** The user as whom this broker logs in with SCRAM. */
    public record ScramUser(String name, ScramMechanism kind, ScramCredential credential) {}

    private interface Message {
        String compose() throws IOException;
    }

    private final String mechanism;
    private final Map<String, String> options;
    private final @Nullable Resource tokens;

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
            options = Jaas.options(settings, OAuthBearer.MODULE);
            tokens = Resource.named(settings, Settings.SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL);
        } else {
            options = Jaas.options(settings, mechanism.equals("PLAIN") ? Plain.MODULE : Scram.MODULE);
            tokens = null;
        }
        List<String> needed = tokens == null
                ? List.of("username", "password")
                : tokens.isFile() ? List.of() : List.of("clientId", "clientSecret");
        if (needed.stream().anyMatch(key -> option(key).isEmpty())) {
            throw settings.refuse(
                    Settings.SASL_JAAS_CONFIG,
                    "does not say how this broker logs in to others with " + mechanism,
                    "Give the options " + String.join(" and ", needed)
                            + " in listener.name.LISTENER.MECHANISM.sasl.jaas.config.");
        }
    }

    public String mechanism() {
        return mechanism;
    }

    public Dialogue begin() {
        if (tokens != null) {
            return once(() -> "n,,\1auth=Bearer " + fetchToken(tokens) + "\1\1");
        }
        if (mechanism.equals("PLAIN")) {
            return once(() -> "\0" + option("username") + "\0" + option("password"));
        }
        return ScramCredentials.always(
                () -> new ScramSaslClient(ScramMechanism.forMechanismName(mechanism), this::fillIn))::evaluateChallenge;
    }

    /** Blocks. Empty unless the mechanism is SCRAM. */
    public Optional<ScramUser> scramUser() {
        return Optional.ofNullable(ScramMechanism.forMechanismName(mechanism))
                .map(kind -> new ScramUser(
                        option("username"), kind, ScramCredentials.of(kind, option("password"), kind.minIterations())));
    }

    private static Dialogue once(Message message) {
        var sent = new AtomicBoolean();
        return challenge -> {
            if (challenge.length > 0) {
                throw new SaslException("the token was refused");
            }
            return sent.getAndSet(true) ? null : message.compose().getBytes(UTF_8);
        };
    }

    /** The client credentials grant of RFC 6749. */
    private String fetchToken(Resource endpoint) throws IOException {
        if (endpoint.isFile()) {
            return endpoint.get().strip();
        }
        String client = option("clientId") + ":" + option("clientSecret");
        String scope = option("scope").isEmpty() ? "" : "&scope=" + URLEncoder.encode(option("scope"), UTF_8);
        String answer = endpoint.post(
                "Basic " + Base64.getEncoder().encodeToString(client.getBytes(UTF_8)),
                "grant_type=client_credentials" + scope);
        try {
            return new JsonObject(answer).getString("access_token", "");
        } catch (DecodeException e) {
            throw new SaslException("sasl.oauthbearer.token.endpoint.url did not answer with JSON");
        }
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
