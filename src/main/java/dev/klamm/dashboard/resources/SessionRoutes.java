package dev.klamm.dashboard.resources;

import dev.klamm.http.HttpAccessControl;
import dev.klamm.http.HttpCall;
import dev.klamm.http.HttpCaller;
import dev.klamm.http.HttpLogins;
import dev.klamm.http.Route;
import dev.klamm.http.RouteAccess;
import io.vertx.core.Future;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Logs in and out, and tells the pages what the caller may see and do. */
public record SessionRoutes(HttpAccessControl accessControl, int brokerId) {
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
            @Nullable Problem problem,
            @Nullable Views views,
            List<RouteAccess> allowed) {}

    /** The pages that the caller may open, and which the navigation therefore links. */
    private record Views(boolean cluster, boolean clusterSettings, boolean moves, boolean zooKeeper, boolean acls) {}

    private record Login(String username, String password) {}

    public List<Route> routes() {
        HttpLogins logins = accessControl.logins();
        return List.of(
                Route.get(
                        "/session",
                        RouteAccess.OPEN,
                        call -> logins.userOf(call.request()).map(user -> session(call, user.orElse(null)))),
                Route.post("/session", RouteAccess.OPEN, call -> {
                    Login login = call.body(Login.class);
                    return logins.logIn(call.request(), login.username(), login.password())
                            .map(user -> session(call, user));
                }),
                Route.delete("/session", RouteAccess.OPEN, call -> {
                    logins.logOut(call.request());
                    return Future.succeededFuture();
                }));
    }

    private Session session(HttpCall call, @Nullable String user) {
        boolean readOnly = accessControl.isReadOnly();
        if (user == null && !accessControl.admitsAnonymous()) {
            boolean canLogIn = accessControl.logins().isPossible();
            Problem problem = canLogIn ? null : Problem.of(HttpAccessControl.loginNotConfigured());
            return new Session(
                    canLogIn ? State.LOGIN_NEEDED : State.REFUSED, readOnly, null, brokerId, problem, null, List.of());
        }
        HttpCaller caller = accessControl.callerOf(call.request(), user);
        var views = new Views(
                caller.has(RouteAccess.DESCRIBE_CLUSTER),
                caller.has(RouteAccess.DESCRIBE_CLUSTER_SETTINGS),
                caller.has(RouteAccess.DESCRIBE_PLACEMENT),
                caller.has(RouteAccess.READ_ZOOKEEPER),
                caller.isUnderAcls() && caller.has(RouteAccess.DESCRIBE_CLUSTER));
        return new Session(
                user == null ? State.OPEN : State.LOGGED_IN,
                readOnly,
                user,
                brokerId,
                null,
                views,
                caller.allowed(call.find("topic"), call.find("group")));
    }
}
