package dev.klamm.security.sasl;

import dev.klamm.config.ListenerSettings;
import java.util.Optional;

/** Finds the password with which this broker logs in to others. */
public final class BrokerPassword {
    private BrokerPassword() {}

    /** With OAUTHBEARER it is the client secret, and empty for a token from a file. Blocks, and throws as a login does. */
    public static Optional<String> of(ListenerSettings listener) {
        String mechanism = new BrokerLogin(listener).mechanism();
        ListenerSettings settings = listener.forMechanism(mechanism);
        return Optional.ofNullable(
                mechanism.equals("OAUTHBEARER")
                        ? Jaas.options(settings, OAuthBearer.MODULE).get("clientSecret")
                        : Jaas.options(settings, mechanism.equals("PLAIN") ? Plain.MODULE : Scram.MODULE)
                                .get("password"));
    }
}
