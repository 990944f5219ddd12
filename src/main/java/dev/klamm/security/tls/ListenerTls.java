package dev.klamm.security.tls;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.ListenerSettings;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.loop.FaultLog;
import java.io.IOException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.ssl.SslPrincipalMapper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A listener's TLS as it is now. New connections get renewed certificates, and open ones go on. Any thread may call it. */
public final class ListenerTls {
    private static final Logger LOG = LoggerFactory.getLogger(ListenerTls.class);

    private final String name;
    private final boolean hasSasl;
    private final SslPrincipalMapper names;
    private final List<Consumer<Tls>> listeners = new CopyOnWriteArrayList<>();
    private volatile Tls current;
    private final FaultLog faults = new FaultLog(LOG);

    /** Blocks. Throws {@link StartupException}. */
    public ListenerTls(ListenerSettings settings, boolean hasSasl) {
        this.name = settings.listenerName();
        this.hasSasl = hasSasl;
        try {
            names = SslPrincipalMapper.fromRules(settings.get(Settings.SSL_PRINCIPAL_MAPPING_RULES));
        } catch (IllegalArgumentException e) {
            throw settings.refuse(
                    Settings.SSL_PRINCIPAL_MAPPING_RULES,
                    "is not valid",
                    "Write it as in RULE:^CN=([^,]*).*$/$1/,DEFAULT.");
        }
        current = new Tls(settings, Stores.read(settings), hasSasl);
        if (expiry().isBefore(Instant.now())) {
            LOG.warn("The certificate of the listener {} expired at {}. Clients will refuse it.", name, expiry());
        }
    }

    public Tls current() {
        return current;
    }

    /** Calls the listener, on a worker, whenever other certificates come into force. */
    public void onChange(Consumer<Tls> listener) {
        listeners.add(listener);
    }

    /** When the first of the listener's own certificates ends. */
    public Instant expiry() {
        return current.certificates().stream()
                .map(X509Certificate::getNotAfter)
                .map(date -> date.toInstant())
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }

    /** Anonymous for a client that showed no certificate. Throws if no rule fits the one that it showed. */
    public KafkaPrincipal principalOf(SSLSession session) throws IOException {
        try {
            String subject = session.getPeerPrincipal().getName();
            return new KafkaPrincipal(KafkaPrincipal.USER_TYPE, names.getName(subject));
        } catch (SSLPeerUnverifiedException noCertificate) {
            return KafkaPrincipal.ANONYMOUS;
        }
    }

    /** Blocks. Throws {@link StartupException} unless these settings would work. */
    public void tryOut(BrokerConfig config) {
        load(config);
    }

    /** Blocks. Stores that cannot be used, as in the middle of a renewal, leave the earlier ones in force. */
    public synchronized void reload(BrokerConfig config) {
        try {
            Tls next = load(config);
            faults.ended(name, "The stores of the listener {} can be used again.", name);
            if (!next.equals(current)) {
                current = next;
                LOG.info("The listener {} has new stores. Its certificate is valid until {}.", name, expiry());
                listeners.forEach(listener -> listener.accept(next));
            }
        } catch (StartupException e) {
            String fault = String.valueOf(e.getMessage()).replace('\n', ' ');
            faults.warn(name, "The listener {} keeps its earlier certificates: {}", name, fault);
        }
    }

    private Tls load(BrokerConfig config) {
        ListenerSettings settings = config.forListener(name);
        Stores stores = Stores.read(settings);
        return stores.equals(current.stores()) ? current : new Tls(settings, stores, hasSasl);
    }
}
