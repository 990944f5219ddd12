package dev.klamm.dashboard.http;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Listener;
import dev.klamm.config.Settings;
import dev.klamm.dashboard.ClusterSecurity;
import dev.klamm.metrics.Scope;
import dev.klamm.security.acl.AuditLog;
import dev.klamm.security.acl.Authorizer;
import io.netty.util.NetUtil;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import java.net.InetAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.jspecify.annotations.Nullable;

/** Decides whether a request may go on. Each check throws a {@link Refusal}. */
public final class Gate {
    private static final String ANY_HOST = "*";

    private final boolean onLoopback;
    private final boolean anonymousAllowed;
    private final boolean readOnly;
    private final Set<String> hosts = new HashSet<>(Set.of("localhost"));
    private final Logins logins;
    private final @Nullable Authorizer authorizer;
    private final AuditLog audit;

    public Gate(BrokerConfig config, int brokerId, boolean onLoopback, ClusterSecurity security) {
        this.onLoopback = onLoopback;
        authorizer = security.authorizer();
        audit = security.audit().get();
        readOnly = config.get(Settings.DASHBOARD_READ_ONLY);
        logins = new Logins(config, brokerId, security.passwords(), audit);
        anonymousAllowed = allowsAnonymous(config, onLoopback);
        Stream.of(
                        List.of(config.get(Settings.DASHBOARD_HOST)),
                        config.advertisedListeners().stream()
                                .map(Listener::host)
                                .toList(),
                        config.get(Settings.DASHBOARD_ALLOWED_HOSTS))
                .flatMap(List::stream)
                .forEach(host -> hosts.add(host.toLowerCase(Locale.ROOT)));
    }

    /** Whether some visitor may not see everything, for want of a login or of rights. */
    public static boolean restrictsViews(BrokerConfig config, boolean onLoopback) {
        return hasAcls(config) || !allowsAnonymous(config, onLoopback);
    }

    Logins logins() {
        return logins;
    }

    boolean admitsAnonymous() {
        return anonymousAllowed;
    }

    boolean isReadOnly() {
        return readOnly;
    }

    /** Another site can point a name of its own at this address, and the browser would then let it read our answers. */
    void checkHost(HttpServerRequest request) {
        String host = hostOf(request);
        InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
        boolean ownAddress = literal != null && (!onLoopback || literal.isLoopbackAddress());
        if (!ownAddress && !hosts.contains(host) && !hosts.contains(ANY_HOST)) {
            throw Refusal.Kind.FOREIGN_HOST.because(
                    "This broker is not known as \"" + host + "\".", "Add the name to dashboard.allowed.hosts.");
        }
    }

    /** @param parameters gives those of the request's path and query, by name */
    Future<Viewer> admit(HttpServerRequest request, Access access, UnaryOperator<String> parameters) {
        checkOrigin(request);
        if (access == Access.OPEN) {
            return Future.succeededFuture(viewer(request, null));
        }
        return logins.userOf(request).map(user -> {
            if (user.isEmpty() && !anonymousAllowed) {
                throw logins.isPossible()
                        ? Refusal.Kind.LOGIN_NEEDED.because(
                                "You are not logged in.", "Log in, or use HTTP basic authentication.")
                        : loginNotConfigured();
            }
            if (access.changes() && readOnly) {
                throw Refusal.Kind.READ_ONLY.because(
                        "This dashboard is read-only.", "Use the command line, or unset dashboard.read.only.");
            }
            Viewer viewer = viewer(request, user.orElse(null));
            viewer.require(access, parameters);
            return viewer;
        });
    }

    /** A scrape with no login is never refused. One with a login gets all series or none. */
    Future<Scope> admitScrape(HttpServerRequest request) {
        checkOrigin(request);
        return logins.userOf(request).map(user -> {
            Viewer viewer = viewer(request, user.orElse(null));
            if (user.isEmpty()) {
                return anonymousAllowed && viewer.has(Access.SCRAPE_METRICS) ? Scope.ALL : Scope.PUBLIC;
            }
            viewer.require(Access.SCRAPE_METRICS, UnaryOperator.identity());
            return Scope.ALL;
        });
    }

    /** In lower case, with no port and no brackets. */
    static String hostOf(HttpServerRequest request) {
        HostAndPort authority = request.authority();
        return authority == null
                ? ""
                : authority.host().replaceAll("[\\[\\]]", "").toLowerCase(Locale.ROOT);
    }

    /** Either scheme will do, since a proxy may end TLS. Programs other than browsers send neither header. */
    private static void checkOrigin(HttpServerRequest request) {
        String origin = request.getHeader(HttpHeaders.ORIGIN);
        String host = request.getHeader(HttpHeaders.HOST);
        String site = request.getHeader("Sec-Fetch-Site");
        boolean ownOrigin = origin == null
                || origin.equalsIgnoreCase("http://" + host)
                || origin.equalsIgnoreCase("https://" + host);
        if (!ownOrigin || !(site == null || site.equals("same-origin") || site.equals("none"))) {
            throw Refusal.Kind.FOREIGN_ORIGIN.because(
                    "The request comes from a page of another origin.",
                    "Use the dashboard's own pages. A proxy must pass the Host header on unchanged.");
        }
    }

    Viewer viewer(HttpServerRequest request, @Nullable String user) {
        var principal = user == null ? KafkaPrincipal.ANONYMOUS : new KafkaPrincipal(KafkaPrincipal.USER_TYPE, user);
        String host = request.remoteAddress().hostAddress();
        return new Viewer(
                authorizer == null ? null : authorizer.rightsOf(principal, host),
                new AuditLog.Actor(principal.toString(), host, request.method() + " " + request.path()),
                audit);
    }

    /** The dashboard acts as a broker, so in a cluster that tells its clients apart, being on its host is not enough. */
    private static boolean allowsAnonymous(BrokerConfig config, boolean onLoopback) {
        boolean trustsLoopback = onLoopback
                && !hasAcls(config)
                && config.listeners().stream().noneMatch(listener -> authenticates(config, listener));
        return config.find(Settings.DASHBOARD_PASSWORD).orElse("").isEmpty()
                && (trustsLoopback || config.get(Settings.DASHBOARD_ALLOW_ANONYMOUS));
    }

    private static boolean hasAcls(BrokerConfig config) {
        return config.find(Settings.AUTHORIZER_CLASS_NAME).isPresent();
    }

    private static boolean authenticates(BrokerConfig config, Listener listener) {
        String clientAuth = config.forListener(listener.name()).get(Settings.SSL_CLIENT_AUTH);
        return listener.hasSasl() || (listener.hasTls() && clientAuth.equalsIgnoreCase("required"));
    }

    static Refusal loginNotConfigured() {
        return Refusal.Kind.LOGIN_NOT_CONFIGURED.because(
                "The dashboard has no login, and needs one beyond loopback or in a cluster with SASL, ACLs or client certificates.",
                "Set dashboard.password, or dashboard.allow.anonymous=true to let in everyone who can reach the port.");
    }
}
