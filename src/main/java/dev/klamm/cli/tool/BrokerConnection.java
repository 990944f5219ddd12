package dev.klamm.cli.tool;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.FrameHeaders;
import dev.klamm.protocol.codec.HeapWriter;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.errors.DisconnectException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.network.ByteBufferSend;
import org.apache.kafka.common.network.ChannelState;
import org.apache.kafka.common.network.NetworkSend;
import org.apache.kafka.common.network.Selectable;
import org.apache.kafka.common.network.Selector;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.common.utils.internals.LogContext;

/**
 * A blocking connection to one broker, for Klamm's own requests, which Kafka's admin client cannot send. It has the
 * command's TLS and SASL settings, and throws the exceptions that the admin client would.
 */
final class BrokerConnection implements AutoCloseable {
    private static final String CLIENT_ID = "klamm";
    private static final int UNKNOWN_ID = -1;
    /** A broker may itself wait for a frozen one before it responds. */
    private static final int MIN_SHARE_MS = 5000;

    private final Node broker;
    private final int timeoutMs;
    private final Metrics metrics = new Metrics();
    private final Selector selector;
    private int correlationId;

    private BrokerConnection(AdminClientConfig config, Node broker, int timeoutMs) {
        this.broker = broker;
        this.timeoutMs = timeoutMs;
        var logContext = new LogContext();
        selector = new Selector(
                Selector.NO_IDLE_TIMEOUT_MS,
                metrics,
                Time.SYSTEM,
                CLIENT_ID,
                ClientUtils.createChannelBuilder(config, Time.SYSTEM, logContext),
                logContext);
    }

    /** Connects and logs in. */
    static BrokerConnection open(CommandSession session, Node broker) {
        var config = new AdminClientConfig(session.connection.clientSettings());
        return open(config, broker, config.getInt(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG));
    }

    static BrokerConnection open(CommandSession session, Node broker, int timeoutMs) {
        return open(new AdminClientConfig(session.connection.clientSettings()), broker, timeoutMs);
    }

    /** The response of the first bootstrap server that gives one. They share the timeout, since one may be frozen. */
    static <Q, R> R askBootstrapServers(CommandSession session, Api<Q, R> api, Q request) {
        var config = new AdminClientConfig(session.connection.clientSettings());
        List<String> servers = config.getList(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG);
        int totalMs = config.getInt(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG);
        int timeoutMs = Math.max(totalMs / servers.size(), Math.min(totalMs, MIN_SHARE_MS));
        RuntimeException failure = new DisconnectException("there is no bootstrap server");
        for (String server : servers) {
            try (var connection =
                    open(config, new Node(UNKNOWN_ID, Utils.getHost(server), Utils.getPort(server)), timeoutMs)) {
                return connection.send(api, request);
            } catch (DisconnectException | TimeoutException | CommandFailure e) {
                failure = failure instanceof CommandFailure ? failure : e; // That of a broker that runs says more.
            }
        }
        throw failure;
    }

    private static BrokerConnection open(AdminClientConfig config, Node broker, int timeoutMs) {
        var connection = new BrokerConnection(config, broker, timeoutMs);
        try {
            connection.connect();
            return connection;
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    /** Sends the latest version of the request, and waits for its response. */
    <Q, R> R send(Api<Q, R> api, Q request) {
        return send(api, api.latestVersion(), request);
    }

    <Q, R> R send(Api<Q, R> api, short version, Q request) {
        var out = new HeapWriter();
        FrameHeaders.writeRequest(out, api, version, ++correlationId, CLIENT_ID);
        api.request().write(request, out, version);
        selector.send(new NetworkSend(broker.idString(), ByteBufferSend.sizePrefixed(ByteBuffer.wrap(out.toBytes()))));
        try {
            pollUntil(() -> !selector.completedReceives().isEmpty());
        } catch (DisconnectException e) {
            throw new CommandFailure(
                    Kind.UNREACHABLE,
                    "In response to " + api + ", " + describe() + " closed the connection.",
                    "If it runs Kafka or an earlier Klamm, upgrade it. Otherwise see its log.");
        }
        ByteBuffer frame = selector.completedReceives().iterator().next().payload();
        FrameHeaders.readResponse(frame, api, version, correlationId);
        return api.response().read(new ByteBufferAccessor(frame), version);
    }

    @Override
    public void close() {
        selector.close();
        metrics.close();
    }

    private void connect() {
        try {
            selector.connect(
                    broker.idString(),
                    new InetSocketAddress(broker.host(), broker.port()),
                    Selectable.USE_DEFAULT_BUFFER_SIZE,
                    Selectable.USE_DEFAULT_BUFFER_SIZE);
        } catch (IOException e) {
            throw new DisconnectException(describe() + ": " + e.getMessage());
        }
        pollUntil(() -> selector.isChannelReady(broker.idString()));
    }

    private void pollUntil(BooleanSupplier done) {
        var timer = Time.SYSTEM.timer(timeoutMs);
        do {
            if (timer.isExpired()) {
                throw new TimeoutException(describe() + " did not respond");
            }
            try {
                selector.poll(timer.remainingMs());
            } catch (IOException e) {
                throw new DisconnectException(describe() + ": " + e.getMessage());
            }
            timer.update();
            ChannelState closed = selector.disconnected().get(broker.idString());
            if (closed != null) {
                throw closed.exception() != null
                        ? closed.exception()
                        : new DisconnectException(describe() + " refused or closed the connection");
            }
        } while (!done.getAsBoolean());
    }

    private String describe() {
        return (broker.id() == UNKNOWN_ID ? "the broker" : "broker " + broker.id()) + " at " + broker.host() + ":"
                + broker.port();
    }
}
