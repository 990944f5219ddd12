package dev.klamm.security.tls;

import dev.klamm.config.ListenerSettings;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import java.security.GeneralSecurityException;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;

/** TLS to servers that are not brokers, such as an identity provider. */
public final class IdentityProviderTls {
    private IdentityProviderTls() {}

    /**
     * Trusts the trust store of the JAAS entry, else one that is set for this mechanism, else what the JVM trusts.
     * Presents the certificate of the JAAS entry, never the listener's. Blocks, and throws {@link StartupException}.
     */
    public static SSLSocketFactory sockets(ListenerSettings mechanism, ListenerSettings jaas) {
        Optional<TrustManager[]> trust = trustOf(jaas)
                .or(() -> mechanism.isOfMechanism(Settings.SSL_TRUSTSTORE_LOCATION)
                                || mechanism.isOfMechanism(Settings.SSL_TRUSTSTORE_CERTIFICATES)
                        ? trustOf(mechanism)
                        : Optional.empty());
        Optional<KeyManager[]> keys = KeyStores.readKeys(jaas)
                .map(content -> new KeyStores(content, Optional.empty())
                        .identity(jaas)
                        .managers()
                        .getKeyManagers());
        try {
            if (trust.isEmpty() && keys.isEmpty()) {
                return SSLContext.getDefault().getSocketFactory();
            }
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.orElse(null), trust.orElse(null), null);
            return context.getSocketFactory();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JVM has no TLS.", e);
        }
    }

    private static Optional<TrustManager[]> trustOf(ListenerSettings settings) {
        return KeyStores.readTrusted(settings)
                .map(content -> KeyStores.trust(settings, Optional.of(content)).getTrustManagers());
    }
}
