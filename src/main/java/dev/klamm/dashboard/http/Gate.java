package dev.klamm.dashboard.http;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Listener;
import dev.klamm.config.Settings;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides whether a request may go on. Each check throws a {@link Refusal}. */
public final class Gate {
    private static final String ANY_HOST = "*";

    private final boolean onLoopback;
    private final boolean anonymousAllowed;
    private final boolean readOnly;
    private final Set<String> hosts = new HashSet<>(Set.of("localhost"));
    private final Logins logins;
    private final int brokerId;

    private enum State {
        OPEN,
        LOGGED_IN,
        LOGIN_NEEDED,
        REFUSED
    }

    private record Session(
            State access,
            boolean readOnly,
            @Nullable String username,
            int brokerId,
            @Nullable Problem problem) {}

    private record Login(String username, String password) {}

    public Gate(BrokerConfig config, int brokerId, boolean onLoopback) {
        this.brokerId = brokerId;
        this.onLoopback = onLoopback;
        anonymousAllowed = onLoopback || config.get(Settings.DASHBOARD_ALLOW_ANONYMOUS);
        readOnly = config.get(Settings.DASHBOARD_READ_ONLY);
        logins = new Logins(config, brokerId);
        Stream.of(
                        List.of(config.get(Settings.DASHBOARD_HOST)),
                        config.advertisedListeners().stream()
                                .map(Listener::host)
                                .toList(),
                        config.get(Settings.DASHBOARD_ALLOWED_HOSTS))
                .flatMap(List::stream)
                .forEach(host -> hosts.add(host.toLowerCase(Locale.ROOT)));
    }

    public List<Route> routes() {
        return List.of(
                Route.get(
                        "/session",
                        Access.OPEN,
                        call -> Future.succeededFuture(
                                session(logins.userOf(call.exchange().request())))),
                Route.post("/session", Access.OPEN, call -> {
                    Login login = call.body(Login.class);
                    return Future.succeededFuture(
                            session(logins.logIn(call.exchange().request(), login.username(), login.password())));
                }),
                Route.delete("/session", Access.OPEN, call -> {
                    logins.logOut(call.exchange().request());
                    return Future.succeededFuture();
                }));
    }

    /** Another site can point a name of its own at this address, and the browser would then let it read our answers. */
    void checkHost(HttpServerRequest request) {
        String host = hostOf(request);
        InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
        boolean ownAddress = literal != null && (!onLoopback || literal.isLoopbackAddress());
        if (!ownAddress && !hosts.contains(host) && !hosts.contains(ANY_HOST)) {
            throw Problem.Kind.FOREIGN_HOST.because(
                    "This broker is not known as \"" + host + "\".", "Add the name to dashboard.allowed.hosts.");
        }
    }

    void admit(HttpServerRequest request, Access access) {
        checkOrigin(request);
        if (access == Access.OPEN) {
            return;
        }
        if (logins.isEnabled() && logins.userOf(request) == null) {
            throw Problem.Kind.LOGIN_NEEDED.because(
                    "You are not logged in.", "Log in, or use HTTP basic authentication.");
        }
        if (!logins.isEnabled() && !anonymousAllowed) {
            throw loginNotConfigured();
        }
        if (access.changes() && readOnly) {
            throw Problem.Kind.READ_ONLY.because(
                    "This dashboard is read-only.", "Use the command line, or unset dashboard.read.only.");
        }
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
            throw Problem.Kind.FOREIGN_ORIGIN.because(
                    "The request comes from a page of another origin.",
                    "Use the dashboard's own pages. A proxy must pass the Host header on unchanged.");
        }
    }

    private Session session(@Nullable String user) {
        if (logins.isEnabled()) {
            return new Session(user == null ? State.LOGIN_NEEDED : State.LOGGED_IN, readOnly, user, brokerId, null);
        }
        return anonymousAllowed
                ? new Session(State.OPEN, readOnly, null, brokerId, null)
                : new Session(
                        State.REFUSED,
                        readOnly,
                        null,
                        brokerId,
                        loginNotConfigured().problem());
    }

    private static Refusal loginNotConfigured() {
        return Problem.Kind.LOGIN_NOT_CONFIGURED.because(
                "The dashboard listens beyond loopback and has no login.",
                "Set dashboard.password, or dashboard.allow.anonymous=true to let in everyone who can reach the port.");
    }
}
