package dev.klamm.security.tls;

import dev.klamm.config.ListenerSettings;
import dev.klamm.config.Settings;
import java.security.GeneralSecurityException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;

/** TLS to servers that are not brokers, such as an identity provider. */
public final class ForeignServers {
    private ForeignServers() {}

    /** Trusts what the JVM trusts, or else a trust store that is set for this very mechanism. Blocks. */
    public static SSLSocketFactory sockets(ListenerSettings settings) {
        try {
            if (!settings.isOfMechanism(Settings.SSL_TRUSTSTORE_LOCATION)
                    && !settings.isOfMechanism(Settings.SSL_TRUSTSTORE_CERTIFICATES)) {
                return SSLContext.getDefault().getSocketFactory();
            }
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    null, Stores.trust(settings, Stores.readTrusted(settings)).getTrustManagers(), null);
            return context.getSocketFactory();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JVM has no TLS.", e);
        }
    }
}
