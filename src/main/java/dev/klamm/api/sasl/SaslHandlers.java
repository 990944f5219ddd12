package dev.klamm.api.sasl;

import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.protocol.Apis;

/** Registers this package's handlers. */
public final class SaslHandlers {
    private SaslHandlers() {}

    public static void register(HandlerRegistry registry) {
        registry.add(Apis.SASL_HANDSHAKE, new SaslHandshakeHandler());
        registry.add(Apis.SASL_AUTHENTICATE, new SaslAuthenticateHandler());
    }
}
