package dev.klamm.http;

import dev.klamm.security.tls.ListenerTls;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.ServerSSLOptions;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Opens an HTTP port with bounded connections, and with TLS whose certificates are renewed while it runs. */
public final class HttpListener {
    private static final int IDLE_TIMEOUT_SECONDS = 120;
    private static final int FIRST_REQUEST_MS = 30_000;
    private static final int MAX_CONNECTIONS = 512;
    /** A group's id is part of a query, and may be long. */
    private static final int MAX_REQUEST_LINE_BYTES = 16 * 1024;

    private HttpListener() {}

    /** The handler runs on the caller's context, and the server closes with it. A null {@code tls} means plain HTTP. */
    public static Future<?> listen(
            Vertx vertx, InetSocketAddress address, @Nullable ListenerTls tls, Handler<HttpServerRequest> handler) {
        var options = new HttpServerOptions()
                .setHttp2ClearTextEnabled(false)
                .setIdleTimeout(IDLE_TIMEOUT_SECONDS)
                .setMaxInitialLineLength(MAX_REQUEST_LINE_BYTES);
        if (tls != null) {
            ServerSSLOptions certificates = tls.current().serverOptions();
            options.setSsl(true)
                    .setKeyCertOptions(certificates.getKeyCertOptions())
                    .setEnabledSecureTransportProtocols(certificates.getEnabledSecureTransportProtocols());
            certificates.getEnabledCipherSuites().forEach(options::addEnabledCipherSuite);
        }
        var connections =
                new HttpConnectionLimits(vertx, MAX_CONNECTIONS, FIRST_REQUEST_MS, IDLE_TIMEOUT_SECONDS * 1000L);
        HttpServer server = vertx.createHttpServer(options)
                .connectionHandler(connections::onOpened)
                .requestHandler(request -> {
                    connections.onRequest(request.connection());
                    handler.handle(request);
                });
        return server.listen(address.getPort(), address.getAddress().getHostAddress())
                .onSuccess(listening -> {
                    if (tls != null) {
                        tls.onChange(renewed -> server.updateSSLOptions(renewed.serverOptions(), true)
                                .onFailure(cause -> LoggerFactory.getLogger(HttpListener.class)
                                        .warn("The HTTP server keeps its earlier certificate: {}", cause.toString())));
                    }
                });
    }
}
