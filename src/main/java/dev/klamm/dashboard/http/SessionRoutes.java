package dev.klamm.dashboard.http;

import io.vertx.core.Future;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Logs in and out, and tells the pages what their visitor may see. */
public record SessionRoutes(Gate gate, int brokerId) {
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
            @Nullable Views views) {}

    /** Which pages are worth a link. */
    private record Views(boolean cluster, boolean clusterSettings, boolean moves, boolean zooKeeper, boolean acls) {}

    private record Login(String username, String password) {}

    public List<Route> routes() {
        return List.of(
                Route.get(
                        "/session",
                        Access.OPEN,
                        call -> gate.logins().userOf(call.request()).map(user -> session(call, user.orElse(null)))),
                Route.post("/session", Access.OPEN, call -> {
                    Login login = call.body(Login.class);
                    return gate.logins().logIn(call.request(), login.username(), login.password())
                            .map(user -> session(call, user));
                }),
                Route.delete("/session", Access.OPEN, call -> {
                    gate.logins().logOut(call.request());
                    return Future.succeededFuture();
                }));
    }

    private Session session(Call call, @Nullable String user) {
        boolean readOnly = gate.isReadOnly();
        if (user == null && !gate.admitsAnonymous()) {
            return gate.logins().isPossible()
                    ? new Session(State.LOGIN_NEEDED, readOnly, null, brokerId, null, null)
                    : new Session(State.REFUSED, readOnly, null, brokerId, Problem.of(Gate.loginNotConfigured()), null);
        }
        Viewer viewer = gate.viewer(call.request(), user);
        var views = new Views(
                viewer.has(Access.DESCRIBE_CLUSTER),
                viewer.has(Access.DESCRIBE_CLUSTER_SETTINGS),
                viewer.has(Access.DESCRIBE_PLACEMENT),
                viewer.has(Access.READ_ZOOKEEPER),
                viewer.isUnderAcls() && viewer.has(Access.DESCRIBE_CLUSTER));
        return new Session(user == null ? State.OPEN : State.LOGGED_IN, readOnly, user, brokerId, null, views);
    }
}
