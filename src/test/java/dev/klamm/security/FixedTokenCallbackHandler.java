package dev.klamm.security;

import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.security.auth.callback.Callback;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerTokenCallback;
import org.apache.kafka.common.security.oauthbearer.internals.secured.BasicOAuthBearerToken;

/** Makes Kafka's Java client send a token without parsing it, so that only the broker validates it. */
public final class FixedTokenCallbackHandler implements AuthenticateCallbackHandler {
    private static final long LIFETIME_MS = 3_600_000;

    private String token;

    static Map<String, String> settings(String token) {
        return Map.of(
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "OAUTHBEARER",
                "sasl.login.callback.handler.class",
                FixedTokenCallbackHandler.class.getName(),
                "sasl.jaas.config",
                OAuthBearerLoginModule.class.getName() + " required token=\"" + token + "\";");
    }

    @Override
    public void configure(Map<String, ?> settings, String mechanism, List<AppConfigurationEntry> jaas) {
        token = (String) jaas.get(0).getOptions().get("token");
    }

    @Override
    public void handle(Callback[] callbacks) {
        if (callbacks[0] instanceof OAuthBearerTokenCallback wanted) {
            long nowMs = System.currentTimeMillis();
            wanted.token(new BasicOAuthBearerToken(token, Set.of(), nowMs + LIFETIME_MS, "any", nowMs));
        }
    }

    @Override
    public void close() {}
}
