package dev.klamm.network;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Listener;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.loop.BatchingLoop;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.metrics.Histogram;
import dev.klamm.network.limit.ConnectionQuotas;
import dev.klamm.network.limit.ProduceWindow;
import dev.klamm.network.limit.RequestMemory;
import dev.klamm.network.limit.StalledMemory;
import dev.klamm.protocol.FramedSocket;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.NetSocket;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Owns the connections of one event loop. Vert.x spreads each listener's new connections over these verticles. */
final class NetworkVerticle extends VerticleBase {
    private static final long TIMEOUT_CHECK_INTERVAL_MS = 500;
    private static final long DRAIN_MS = 2_000;

    private final BrokerConfig config;
    private final List<ListenerContext> listeners;
    private final RequestMemory memory;
    private final StalledMemory stalledMemory;
    private final ProduceWindow.SharedAllowance produceAllowance;
    private final Histogram loopDelay;
    private final long maxIdleNanos;
    private final long loginTimeoutNanos;
    private final List<NetServer> servers = new ArrayList<>();
    private final Set<ServerConnection> connections = ConcurrentHashMap.newKeySet();
    private final FaultLog faults = new FaultLog(LoggerFactory.getLogger(NetworkVerticle.class));

    // Published at each timeout check, for the thread that reads the metrics.
    private volatile long requestBytes;
    private volatile int pausedCount;
    private volatile int clientCount;

    NetworkVerticle(BrokerConfig config, List<ListenerContext> listeners, int loopCount, Histogram loopDelay) {
        this.config = config;
        this.listeners = listeners;
        this.loopDelay = loopDelay;
        memory = new RequestMemory(
                SharedLimits.requestMemoryBytes(config) / loopCount,
                task -> context.runOnContext(ignored -> task.run()));
        stalledMemory = new StalledMemory(SharedLimits.stalledBytes(config) / loopCount, System::nanoTime);
        produceAllowance = new ProduceWindow.SharedAllowance(loopCount);
        long maxIdleMs = config.get(Settings.CONNECTIONS_MAX_IDLE_MS);
        maxIdleNanos = maxIdleMs < 0 ? Long.MAX_VALUE : TimeUnit.MILLISECONDS.toNanos(maxIdleMs);
        loginTimeoutNanos = TimeUnit.MILLISECONDS.toNanos(config.get(Settings.CONNECTION_AUTHENTICATION_TIMEOUT_MS));
    }

    @Override
    public Future<?> start() {
        context.exceptionHandler(this::onUnexpected);
        scheduleTimeoutCheck();
        return Future.all(listeners.stream().map(this::listen).toList());
    }

    /** Stops accepting, gives the requests in flight {@link #DRAIN_MS} to complete, and closes every connection. */
    @Override
    public Future<?> stop() {
        var stopping = new ArrayList<Future<Void>>();
        servers.forEach(server -> stopping.add(server.shutdown(DRAIN_MS, TimeUnit.MILLISECONDS)));
        List.copyOf(connections).forEach(connection -> stopping.add(connection.shutDown()));
        return Future.join(stopping);
    }

    /** Once started: the listeners, with the ports that they got. */
    List<Listener> boundListeners() {
        var bound = new ArrayList<Listener>();
        for (int i = 0; i < listeners.size(); i++) {
            bound.add(listeners.get(i).listener().withPort(servers.get(i).actualPort()));
        }
        return bound;
    }

    Future<List<ConnectionSummary>> summaries() {
        return BatchingLoop.of(context)
                .call(() -> Future.succeededFuture(
                        clients().map(ServerConnection::summary).toList()));
    }

    /** Closes all connections, even if their event loop is the stuck one. Any thread may call this. */
    void closeAllDespite(Thread stuckLoop) {
        connections.forEach(connection -> connection.socket().closeDespite(stuckLoop));
    }

    long requestBytes() {
        return requestBytes;
    }

    int pausedCount() {
        return pausedCount;
    }

    int clientCount() {
        return clientCount;
    }

    private Stream<ServerConnection> clients() {
        return connections.stream().filter(connection -> !connection.isProvenBroker());
    }

    private Future<NetServer> listen(ListenerContext listener) {
        NetServer server = vertx.createNetServer(serverOptions());
        servers.add(server);
        return server.connectHandler(socket -> accept(socket, listener))
                .listen(listener.bindAddress())
                .recover(cause -> Future.failedFuture(cannotListen(listener.listener(), cause)));
    }

    private NetServerOptions serverOptions() {
        var options = new NetServerOptions()
                .setTcpKeepAlive(true)
                .setAcceptBacklog(config.get(Settings.SOCKET_LISTEN_BACKLOG_SIZE));
        int sendBytes = config.get(Settings.SOCKET_SEND_BUFFER_BYTES);
        int receiveBytes = config.get(Settings.SOCKET_RECEIVE_BUFFER_BYTES);
        if (sendBytes > 0) {
            options.setSendBufferSize(sendBytes);
        }
        if (receiveBytes > 0) {
            options.setReceiveBufferSize(receiveBytes);
        }
        return options;
    }

    private void accept(NetSocket socket, ListenerContext listener) {
        var framed = new FramedSocket(socket, context);
        InetSocketAddress client = framed.remoteAddress();
        ConnectionQuotas.Slot slot = listener.limits()
                .connectionQuotas()
                .acquire(listener.listener().name(), client.getAddress(), System.nanoTime());
        if (!slot.accepted()) {
            listener.onFault(client, String.valueOf(slot.exceededLimit()), null);
            framed.close();
            return;
        }
        var connection = new ServerConnection(
                context, framed, listener, slot, memory, stalledMemory, new ProduceWindow(produceAllowance));
        socket.shutdownHandler(ignored -> connection.shutDown()); // Without one, Vert.x closes the socket at once.
        connections.add(connection);
        connection.open().onComplete(closed -> connections.remove(connection));
    }

    /** Closes all of this loop's connections, since it is unknown whose task threw. Their clients reconnect. */
    private void onUnexpected(Throwable cause) {
        UnexpectedErrors.stopBrokerUnlessClientCaused(cause);
        faults.error(this, "Closing the connections of one event loop, after an unexpected failure.", cause);
        List.copyOf(connections).forEach(connection -> connection.socket().close());
    }

    private void scheduleTimeoutCheck() {
        long dueNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(TIMEOUT_CHECK_INTERVAL_MS);
        vertx.setTimer(TIMEOUT_CHECK_INTERVAL_MS, timer -> {
            long nowNanos = System.nanoTime();
            scheduleTimeoutCheck();
            loopDelay.recordNanos(nowNanos - dueNanos);
            requestBytes = memory.usedBytes();
            pausedCount = memory.waitingCount();
            clientCount = (int) clients().count();
            // Use the time at which the check was due, so that a pause of this process does not count as idle time.
            List.copyOf(connections)
                    .forEach(connection -> connection.closeIfDue(dueNanos, maxIdleNanos, loginTimeoutNanos));
        });
    }

    private static StartupException cannotListen(Listener listener, Throwable cause) {
        String message = String.valueOf(cause.getMessage());
        String opening = "Cannot listen on " + listener + ": ";
        if (message.contains("already in use")) {
            return new StartupException(
                    opening + "port " + listener.port() + " is already in use.",
                    "Stop the program that has it, or choose another port in listeners.",
                    cause);
        }
        if (message.contains("Permission denied")) {
            return new StartupException(
                    opening + "this user may not open port " + listener.port() + ".",
                    "Choose a port above 1023 in listeners.",
                    cause);
        }
        return new StartupException(
                opening + message + ".",
                "Give listeners an address of this machine, and put the one that clients use in advertised.listeners.",
                cause);
    }
}
