package dev.klamm.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HttpConnectionLimitsTest {
    private static final int NEVER_MS = 600_000;
    private static final String REQUEST = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n";

    private final Vertx vertx = Vertx.vertx();
    private int port;

    @AfterEach
    void stop() {
        vertx.close().await();
    }

    @Test
    void aSilentConnectionAndHeadersThatNeverEndAreClosed() throws IOException {
        listen(10, 100, NEVER_MS);
        try (Socket silent = connect();
                Socket slow = connect()) {
            assertClosedWhileTrickling(slow, "GET / HTTP/1.1\r\nX: ");
            assertThat(silent.getInputStream().read()).isNegative();
        }
    }

    @Test
    void aBodyThatNeverEndsIsClosed() throws IOException {
        listen(10, NEVER_MS, 100);
        try (Socket slow = connect()) {
            assertClosedWhileTrickling(slow, "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100000\r\n\r\n");
        }
    }

    @Test
    void aNewConnectionClosesTheLeastRecentlyUsed() throws IOException {
        listen(2, NEVER_MS, NEVER_MS);
        try (Socket busy = connect();
                Socket quiet = connect()) {
            assertServed(quiet);
            assertServed(busy);
            try (Socket latest = connect()) {
                assertServed(latest);
                assertServed(busy);
                assertThat(quiet.getInputStream().read()).isNegative();
            }
        }
    }

    private void listen(int maxConnections, long firstRequestMs, long nextRequestMs) {
        var connections = new HttpConnectionLimits(vertx, maxConnections, firstRequestMs, nextRequestMs);
        port = vertx.createHttpServer(new HttpServerOptions().setHttp2ClearTextEnabled(false))
                .connectionHandler(connections::onOpened)
                .requestHandler(request -> {
                    connections.onRequest(request.connection());
                    request.end().onSuccess(ended -> request.response().end("!"));
                })
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
    }

    private Socket connect() throws IOException {
        var socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(30_000);
        return socket;
    }

    private static void assertServed(Socket socket) throws IOException {
        assertThat(send(socket, REQUEST)).isTrue();
        for (int next = 0; next != '!'; next = socket.getInputStream().read()) {
            assertThat(next).isNotNegative();
        }
    }

    private static void assertClosedWhileTrickling(Socket socket, String opening) {
        send(socket, opening);
        await().pollInterval(Duration.ofMillis(10)).until(() -> !send(socket, "x"));
    }

    private static boolean send(Socket socket, String text) {
        try {
            socket.getOutputStream().write(text.getBytes(US_ASCII));
            return true;
        } catch (IOException closed) {
            return false;
        }
    }
}
