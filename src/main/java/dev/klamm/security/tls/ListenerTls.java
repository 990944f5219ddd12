package dev.klamm.security.tls;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.ListenerSettings;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.loop.FaultLog;
import java.io.IOException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.security.auth.x500.X500Principal;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.ssl.SslPrincipalMapper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A listener's current TLS. New connections get renewed certificates, and open ones stay open. Thread-safe. */
public final class ListenerTls {
    private static final Logger LOG = LoggerFactory.getLogger(ListenerTls.class);

    private enum Fault {
        STORES,
        LISTS,
        OVERDUE_LISTS
    }

    private final String name;
    private final boolean appliesClientAuth;
    private final RevocationEnforcer revocations;
    private final SslPrincipalMapper principalMapper;
    private final List<Consumer<TlsContext>> changeCallbacks = new CopyOnWriteArrayList<>();
    private volatile TlsContext current;
    private final FaultLog faults = new FaultLog(LOG);

    /** Blocks. Throws {@link StartupException}. */
    public ListenerTls(ListenerSettings settings, boolean appliesClientAuth) {
        this.name = settings.listenerName();
        this.appliesClientAuth = appliesClientAuth;
        revocations = new RevocationEnforcer(name);
        try {
            principalMapper = SslPrincipalMapper.fromRules(settings.get(Settings.SSL_PRINCIPAL_MAPPING_RULES));
        } catch (IllegalArgumentException e) {
            throw settings.refuse(
                    Settings.SSL_PRINCIPAL_MAPPING_RULES,
                    "is not valid",
                    "Write it as in RULE:^CN=([^,]*).*$/$1/,DEFAULT.");
        }
        current = new TlsContext(settings, KeyStores.read(settings), appliesClientAuth, revocations);
        enforce(revocations.lists().reread(settings, current.authorities()));
        if (expiry().isBefore(Instant.now())) {
            LOG.warn("The certificate of the listener {} expired at {}. Clients will refuse it.", name, expiry());
        }
    }

    public TlsContext current() {
        return current;
    }

    /** Registers a callback, which runs on a worker whenever new certificates or revocation lists take effect. */
    public void onChange(Consumer<TlsContext> listener) {
        changeCallbacks.add(listener);
    }

    /** Among the listener's own certificates. */
    public X509Certificate firstToExpire() {
        return Collections.min(current.certificates(), Comparator.comparing(X509Certificate::getNotAfter));
    }

    public Instant expiry() {
        return firstToExpire().getNotAfter().toInstant();
    }

    /** Anonymous for a client without a certificate. Throws if no mapping rule matches its certificate. */
    public KafkaPrincipal principalOf(SSLSession session) throws IOException {
        try {
            String subject = session.getPeerPrincipal().getName();
            return new KafkaPrincipal(KafkaPrincipal.USER_TYPE, principalMapper.getName(subject));
        } catch (SSLPeerUnverifiedException noCertificate) {
            return KafkaPrincipal.ANONYMOUS;
        }
    }

    /** Blocks. Throws {@link StartupException} unless these settings would work. */
    public void validate(BrokerConfig config) {
        revocations.lists().reread(config.forListener(name), load(config).authorities());
    }

    /**
     * Blocks. A file that cannot be used, as in the middle of a renewal, leaves its earlier content in force. The
     * stores and the revocation lists are reloaded independently, so a failure of one does not delay the other.
     */
    public synchronized void reload(BrokerConfig config) {
        boolean newStores = reloadStores(config);
        boolean newLists = reloadLists(config);
        if (newStores || newLists) {
            changeCallbacks.forEach(listener -> listener.accept(current));
        }
        List<X500Principal> overdue = revocations.lists().overdueAt(Instant.now());
        if (overdue.isEmpty()) {
            faults.forget(Fault.OVERDUE_LISTS);
        } else {
            faults.warn(
                    Fault.OVERDUE_LISTS,
                    "On the listener {}, the revocation lists of {} are past their next update. They stay in force.",
                    name,
                    overdue);
        }
    }

    private boolean reloadStores(BrokerConfig config) {
        try {
            TlsContext next = load(config);
            faults.ended(Fault.STORES, "The stores of the listener {} can be used again.", name);
            if (!next.equals(current)) {
                current = next;
                LOG.info("The listener {} has new stores. Its certificate is valid until {}.", name, expiry());
                return true;
            }
        } catch (StartupException e) {
            faults.warn(Fault.STORES, "The listener {} keeps its earlier certificates: {}", name, e.oneLine());
        }
        return false;
    }

    private boolean reloadLists(BrokerConfig config) {
        try {
            RevocationLists next = revocations.lists().reread(config.forListener(name), current.authorities());
            faults.ended(Fault.LISTS, "The revocation lists of the listener {} can be used again.", name);
            if (!next.equals(revocations.lists())) {
                LOG.info("The listener {} has new revocation lists.", name);
                enforce(next);
                return true;
            }
        } catch (StartupException e) {
            faults.warn(Fault.LISTS, "The listener {} keeps its earlier revocation lists: {}", name, e.oneLine());
        }
        return false;
    }

    private void enforce(RevocationLists lists) {
        revocations.enforce(lists);
        List<X500Principal> unlisted = lists.unlisted();
        if (!unlisted.isEmpty()) {
            LOG.warn(
                    "On the listener {}, ssl.crl.location has no list of {}{}. Such an authority revokes nothing.",
                    name,
                    unlisted.get(0),
                    unlisted.size() > 1 ? " and " + (unlisted.size() - 1) + " more" : "");
        }
    }

    private TlsContext load(BrokerConfig config) {
        ListenerSettings settings = config.forListener(name);
        KeyStores stores = KeyStores.read(settings);
        return stores.equals(current.stores())
                ? current
                : new TlsContext(settings, stores, appliesClientAuth, revocations);
    }
}
