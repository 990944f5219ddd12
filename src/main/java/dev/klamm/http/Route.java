package dev.klamm.http;

import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import java.util.function.Function;

/**
 * One operation of the API.
 *
 * @param path as in openapi.json
 * @param handler returns a record, a buffer of JSON, or nothing for the status 204; it fails with an {@link HttpError}
 */
public record Route(
        HttpMethod method, String path, RouteAccess access, int status, Function<HttpCall, Future<?>> handler) {
    private static final int OK = 200;
    private static final int CREATED = 201;
    private static final int NO_CONTENT = 204;

    public static Route get(String path, RouteAccess access, Function<HttpCall, Future<?>> handler) {
        return new Route(HttpMethod.GET, path, access, OK, handler);
    }

    public static Route post(String path, RouteAccess access, Function<HttpCall, Future<?>> handler) {
        return new Route(HttpMethod.POST, path, access, OK, handler);
    }

    public static Route create(String path, RouteAccess access, Function<HttpCall, Future<?>> handler) {
        return new Route(HttpMethod.POST, path, access, CREATED, handler);
    }

    public static Route patch(String path, RouteAccess access, Function<HttpCall, Future<?>> handler) {
        return new Route(HttpMethod.PATCH, path, access, NO_CONTENT, handler);
    }

    public static Route delete(String path, RouteAccess access, Function<HttpCall, Future<?>> handler) {
        return new Route(HttpMethod.DELETE, path, access, NO_CONTENT, handler);
    }

    /** A POST whose response has no body. */
    public static Route action(String path, RouteAccess access, Function<HttpCall, Future<?>> handler) {
        return new Route(HttpMethod.POST, path, access, NO_CONTENT, handler);
    }

    boolean hasBody() {
        return status != NO_CONTENT;
    }
}
