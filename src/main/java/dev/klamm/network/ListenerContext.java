package dev.klamm.network;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Listener;
import dev.klamm.config.Settings;
import dev.klamm.metrics.ClientTraffic;
import dev.klamm.metrics.Counter;
import dev.klamm.metrics.Metrics;
import dev.klamm.network.limit.ConnectionQuotas;
import dev.klamm.security.Authentication.ListenerSecurity;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** What the connections of one listener share, across all event loops. */
final class ListenerContext {
    /** Vert.x lets servers share a free port if they ask for it under the same id. */
    private static final AtomicInteger SHARED_PORT_IDS = new AtomicInteger();

    private final Listener listener;
    private final SocketAddress bindAddress;
    private final boolean interBroker;
    private final int maxRequestBytes;
    private final ListenerSecurity security;
    private final RequestRoutes routes;
    private final RequestSizeLimit sizeLimit;
    private final DisconnectLog disconnects;
    private final SharedLimits limits;
    private final ClientTraffic clientTraffic;

    private final AtomicInteger open = new AtomicInteger();
    private final Counter accepted;
    private final Counter dropped;
    private final Counter receivedBytes;
    private final Counter sentBytes;
    private final Counter throttled;

    ListenerContext(
            Listener listener,
            ListenerSecurity security,
            BrokerConfig config,
            RequestRoutes routes,
            DisconnectLog disconnects,
            SharedLimits limits,
            ClientTraffic clientTraffic,
            Metrics metrics) {
        this.clientTraffic = clientTraffic;
        this.limits = limits;
        this.listener = listener;
        this.security = security;
        this.routes = routes;
        this.disconnects = disconnects;
        String host = listener.host().isEmpty() ? "0.0.0.0" : listener.host();
        bindAddress = listener.port() == 0
                ? SocketAddress.sharedRandomPort(SHARED_PORT_IDS.incrementAndGet(), host)
                : SocketAddress.inetSocketAddress(listener.port(), host);
        interBroker = listener.name().equals(config.interBrokerListenerName());
        maxRequestBytes = SharedLimits.maxRequestBytes(config);
        sizeLimit = new RequestSizeLimit(config.get(Settings.MAX_REQUEST_PARTITIONS));

        String[] label = {"listener", listener.name()};
        metrics.gauge("klamm_connections", "Open connections.", open::get, label);
        accepted = metrics.counter("klamm_connections_accepted_total", "Connections accepted.", label);
        dropped = metrics.counter(
                "klamm_connections_dropped_total", "Connections that the broker closed because of a fault.", label);
        receivedBytes = metrics.counter("klamm_network_received_bytes_total", "Bytes of requests.", label);
        sentBytes = metrics.counter("klamm_network_sent_bytes_total", "Bytes of responses.", label);
        throttled = metrics.counter("klamm_throttles_total", "Times that a quota made a connection wait.", label);
    }

    Listener listener() {
        return listener;
    }

    ListenerSecurity security() {
        return security;
    }

    SocketAddress bindAddress() {
        return bindAddress;
    }

    /** Whether inter-broker requests on this connection are trusted, and so exempt from every limit. */
    boolean isBroker(ClientConnection connection) {
        return interBroker && connection.isAuthenticated() && limits.brokers().test(connection);
    }

    boolean isInterBroker() {
        return interBroker;
    }

    ConnectionAdmission newAdmission(ClientConnection connection, ConnectionQuotas.Slot slot, long nowNanos) {
        return new ConnectionAdmission(
                limits.connectionQuotas(), slot, limits.secrets(), () -> isBroker(connection), nowNanos);
    }

    RequestDecoder newDecoder(ClientConnection connection) {
        return new RequestDecoder(routes, maxRequestBytes, sizeLimit, () -> isBroker(connection));
    }

    SharedLimits limits() {
        return limits;
    }

    ClientTraffic clientTraffic() {
        return clientTraffic;
    }

    void onThrottled() {
        throttled.increment();
    }

    void onOpened() {
        accepted.increment();
        open.incrementAndGet();
    }

    void onReceived(int bytes) {
        receivedBytes.add(bytes);
    }

    void onSent(long bytes) {
        sentBytes.add(bytes);
    }

    void onFault(InetSocketAddress client, String reason, @Nullable Throwable bug) {
        dropped.increment();
        disconnects.closed(client, reason, bug);
    }

    /** Logs why a connection broke, unless it is a plain I/O error such as a client that went away. */
    void onBroken(InetSocketAddress client, Throwable cause) {
        Optional<String> tlsFault = ChannelAuthenticator.tlsFaultIn(cause);
        if (tlsFault.isPresent()) {
            onFault(client, tlsFault.get(), null);
        } else if (!(cause instanceof IOException)) {
            onFault(client, "reading from it failed", cause);
        }
    }

    void onClosed() {
        open.decrementAndGet();
    }
}
