package dev.klamm.dashboard;

import dev.klamm.http.HttpError;
import dev.klamm.loop.WorkerPool;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Serves the pages' files from the class path, read at each request. Browsers cache them, and revalidate by ETag. */
record StaticFiles(WorkerPool workers) {
    private static final String WEB_ROOT = "/dashboard/web";
    private static final String UPLOT_PATH = "/vendor/uplot/";
    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/";
    private static final int NOT_MODIFIED = 304;
    /** No segment starts with a dot, so no path leads out of the folder. */
    private static final Pattern FILE = Pattern.compile("(?:/[\\w-][\\w.-]*){1,8}\\.(\\w+)");

    private static final Map<String, String> TYPES = Map.of(
            "html", "text/html; charset=utf-8",
            "css", "text/css; charset=utf-8",
            "js", "text/javascript; charset=utf-8",
            "json", "application/json",
            "svg", "image/svg+xml",
            "png", "image/png",
            "ico", "image/x-icon");

    private record Asset(Buffer content, String type, String tag) {}

    void serve(RoutingContext exchange) {
        String path = exchange.normalizedPath();
        workers.run(() -> load(path.equals("/") ? "/index.html" : path))
                .onFailure(exchange::fail)
                .onSuccess(asset -> {
                    HttpServerResponse response = exchange.response()
                            .putHeader(HttpHeaders.CACHE_CONTROL, "no-cache")
                            .putHeader(HttpHeaders.ETAG, asset.tag());
                    if (asset.tag().equals(exchange.request().getHeader(HttpHeaders.IF_NONE_MATCH))) {
                        response.setStatusCode(NOT_MODIFIED).end();
                    } else {
                        response.putHeader(HttpHeaders.CONTENT_TYPE, asset.type())
                                .end(asset.content());
                    }
                });
    }

    /** Blocks. */
    static byte @Nullable [] read(String resource) throws IOException {
        try (InputStream in = StaticFiles.class.getResourceAsStream(resource)) {
            return in == null ? null : in.readAllBytes();
        }
    }

    private static Asset load(String path) throws IOException {
        Matcher file = FILE.matcher(path);
        String type = file.matches() ? TYPES.get(file.group(1)) : null;
        byte[] content = type == null ? null : read(resourceOf(path));
        if (type == null || content == null) {
            throw HttpError.notFound("There is nothing at " + path + ".", "The dashboard starts at /.");
        }
        return new Asset(
                Buffer.buffer(content),
                type,
                '"' + UUID.nameUUIDFromBytes(content).toString() + '"');
    }

    private static String resourceOf(String path) {
        return path.startsWith(UPLOT_PATH)
                ? UPLOT + "dist/" + path.substring(UPLOT_PATH.length()).replaceFirst("^dist/", "")
                : WEB_ROOT + path;
    }
}
