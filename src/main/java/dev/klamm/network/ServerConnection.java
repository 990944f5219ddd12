package dev.klamm.network;

import dev.klamm.loop.LoopProbe;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.metrics.ClientTraffic;
import dev.klamm.network.limit.ConnectionQuotas;
import dev.klamm.network.limit.ProduceWindow;
import dev.klamm.network.limit.RequestMemory;
import dev.klamm.network.limit.StalledMemory;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.FrameReader;
import dev.klamm.protocol.FramedSocket;
import dev.klamm.security.sasl.SaslServerSession;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.jspecify.annotations.Nullable;

/**
 * Starts one client's requests in the order of their arrival, and responds in that order.
 *
 * <p>Requests start as they are read. A completed request only schedules a turn: a task that runs after the loop's
 * other reads and completions, and sends all ready responses with one flush. Requests that arrived before the client
 * went away are still carried out, since a producer with {@code acks=0} closes without waiting.
 */
final class ServerConnection implements ClientConnection, FramedSocket.Listener {
    static final int MAX_REQUESTS_IN_FLIGHT = 1024;

    private static final long MAX_STALL_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final Context context;
    private final FramedSocket socket;
    private final ListenerContext listener;
    private final InetSocketAddress remoteAddress;
    private final ChannelAuthenticator authenticator;
    private final ReadController reads;
    private final FrameReader frames;
    private final RequestDecoder decoder;
    private final ConnectionAdmission admission;
    private final ClientThrottle throttle;
    private final ClientTraffic.Cache traffic;
    private final StalledMemory.Share stalledShare;
    private final SendQueue sendQueue;
    private final ProduceWindow window;
    private final ArrayDeque<InboundRequest<?>> inFlight = new ArrayDeque<>();
    private final Map<Class<?>, Attachment> attachments = new HashMap<>();
    private final Promise<Void> closed = Promise.promise();
    private final Runnable turn = this::takeTurn;
    private final Instant connectedAt = Instant.now();

    private boolean turnScheduled;
    /** No further request starts, and the socket closes once the responses to those in flight are sent. */
    private boolean draining;
    /** The socket is closed, so responses are discarded. */
    private boolean disconnected;

    private long lastActiveNanos = System.nanoTime();
    /** When the last request ended that did not just ask for telemetry subscriptions, as even an idle client does. */
    private long lastUsedNanos = lastActiveNanos;

    private boolean lastAskedForSubscriptions;
    private long receivedBytes;
    private String software = "";
    private String softwareVersion = "";

    ServerConnection(
            Context context,
            FramedSocket socket,
            ListenerContext listener,
            ConnectionQuotas.Slot slot,
            RequestMemory memory,
            StalledMemory stalledMemory,
            ProduceWindow window) {
        this.context = context;
        this.socket = socket;
        this.listener = listener;
        remoteAddress = socket.remoteAddress();
        authenticator = new ChannelAuthenticator(socket, listener.security());
        admission = listener.newAdmission(this, slot, lastActiveNanos);
        this.window = window;
        traffic = listener.clientTraffic().newCache(() -> principal().getName());
        throttle = new ClientThrottle(context.owner(), listener, this::scheduleTurn);
        stalledShare = stalledMemory
        .new Share(() -> evict("it tied up memory while others did too (connections.max.stalled.bytes)"));
        reads = new ReadController(
                socket, memory, listener.limits().hugeRequestMemory(), this::isBroker, this::isNextRequestBlocked);
        sendQueue = new SendQueue(socket, listener, this::scheduleTurn);
        frames = reads.frames();
        decoder = listener.newDecoder(this);
    }

    /** The result completes when the socket has closed. */
    Future<Void> open() {
        listener.onOpened();
        // On the inter-broker listener, wait only after the first request, which may show that this is a broker.
        if (!listener.isInterBroker()) {
            throttle.pause(admission.takeWaitMs(lastActiveNanos));
            socket.setReading(!throttle.isPaused());
        }
        socket.start(frames, this);
        return closed.future();
    }

    @Override
    public Context context() {
        return context;
    }

    @Override
    public String listenerName() {
        return listener.listener().name();
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return remoteAddress;
    }

    @Override
    public KafkaPrincipal principal() {
        return Objects.requireNonNullElse(authenticator.principal(), KafkaPrincipal.ANONYMOUS);
    }

    @Override
    public boolean isAuthenticated() {
        return authenticator.principal() != null;
    }

    @Override
    public boolean isBroker() {
        return listener.isBroker(this);
    }

    @Override
    public ClientTraffic.@Nullable Counts trafficOf(String clientId) {
        return isProvenBroker() ? null : traffic.of(clientId);
    }

    @Override
    public Optional<SaslServerSession> login() {
        return authenticator.login();
    }

    @Override
    public <T extends Attachment> T attachment(Class<T> type, Supplier<T> factory) {
        Attachment known = attachments.get(type);
        if (known == null) {
            known = factory.get();
            attachments.put(type, known);
        }
        return type.cast(known);
    }

    @Override
    public Runnable holdUnreplicated(int bytes) {
        window.onStarted(bytes);
        return () -> {
            if (window.isBlocking()) {
                scheduleTurn();
            }
            window.onReplicated(bytes, TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
        };
    }

    @Override
    public void identify(String software, String softwareVersion) {
        this.software = software;
        this.softwareVersion = softwareVersion;
    }

    @Override
    public String software() {
        return software;
    }

    @Override
    public String softwareVersion() {
        return softwareVersion;
    }

    @Override
    public void close(String reason) {
        if (!draining) {
            listener.onFault(remoteAddress, reason, null);
        }
        drain();
    }

    @Override
    public void onBytes(int count) {
        lastActiveNanos = System.nanoTime();
        receivedBytes += count;
        listener.onReceived(count);
        reads.noteBytes(count, lastActiveNanos);
        startRequests();
        updateReading();
    }

    @Override
    public void onClosed(@Nullable Throwable cause) {
        if (cause != null) {
            UnexpectedErrors.stopBrokerUnlessClientCaused(cause);
            listener.onBroken(remoteAddress, cause);
        }
        disconnected = true;
        throttle.end();
        stalledShare.end();
        admission.releaseSlot();
        listener.onClosed();
        takeTurn();
        closed.complete();
    }

    /** For a broker that is stopping. It does not wait for a long poll, whose client will fetch elsewhere. */
    Future<Void> shutDown() {
        drain();
        if (!inFlight.isEmpty() && inFlight.element().isLongPoll()) {
            socket.close();
        }
        return closed.future();
    }

    void closeIfDue(long nowNanos, long maxIdleNanos, long loginTimeoutNanos) {
        boolean waitsForBroker = !inFlight.isEmpty() || throttle.isPaused() || window.isBlocking();
        long idleNanos =
                waitsForBroker ? 0 : Math.max(nowNanos - idleSinceNanos(), authenticator.expiredForNanos(nowNanos));
        String reason = admission.reasonToClose(nowNanos, idleNanos, loginTimeoutNanos);
        if (reason == null) {
            reason = authenticator.reasonToClose(nowNanos, admission.ageNanos(nowNanos), loginTimeoutNanos);
        }
        if (reason != null) {
            evict(reason);
        } else if (!waitsForBroker && reads.blocksOthers(nowNanos - MAX_STALL_NANOS)) {
            evict("it stalled with a large request while others waited for memory (queued.max.request.bytes)");
        } else if (idleNanos > maxIdleNanos) {
            drain();
            socket.close();
        }
    }

    boolean isProvenBroker() {
        return admission.isProvenBroker();
    }

    ConnectionSummary summary() {
        return new ConnectionSummary(
                listenerName(),
                remoteAddress,
                isAuthenticated() ? principal().getName() : null,
                decoder.clientId(),
                software,
                softwareVersion,
                receivedBytes,
                sendQueue.sentBytes(),
                connectedAt);
    }

    FramedSocket socket() {
        return socket;
    }

    boolean expectsBareToken() {
        return authenticator.expectsBareToken();
    }

    Runnable holdFrame() {
        return frames.hold();
    }

    void scheduleTurn() {
        if (!turnScheduled) {
            turnScheduled = true;
            socket.later(turn);
        }
    }

    private long idleSinceNanos() {
        return lastAskedForSubscriptions && !frames.hasLength() && sendQueue.isDrained()
                ? lastUsedNanos
                : lastActiveNanos;
    }

    private void drain() {
        draining = true;
        throttle.end();
        scheduleTurn();
    }

    /** Closes without waiting for a client that may never read. */
    private void evict(String reason) {
        close(reason);
        socket.close();
    }

    private void updateReading() {
        reads.updateReading();
        stalledShare.set(reads.stalledBytes(sendQueue.unsentMemoryBytes()));
    }

    private boolean isNextRequestBlocked() {
        return throttle.isPaused()
                || sendQueue.isFull()
                || (!inFlight.isEmpty() && !inFlight.element().isPipelined());
    }

    private void takeTurn() {
        try {
            respondAndStart();
        } catch (RuntimeException | Error e) {
            turnScheduled = false;
            abandon("serving it failed", e);
        }
        LoopProbe.onTaskFinished();
    }

    /** Closes the connection after an unexpected failure of one of its requests. Other connections go on. */
    private void abandon(String reason, Throwable cause) {
        UnexpectedErrors.stopBrokerUnlessClientCaused(cause);
        listener.onFault(remoteAddress, reason, cause);
        draining = true;
        disconnected = true;
        socket.close();
    }

    private void respondAndStart() {
        lastActiveNanos = System.nanoTime();
        reads.noteProgress(lastActiveNanos);
        turnScheduled = true; // What completes during this turn is sent by it.
        do {
            while (isNextResponseReady()) {
                respond(inFlight.remove());
            }
            startRequests();
        } while (isNextResponseReady());
        turnScheduled = false;
        sendQueue.flush();

        if (draining || (disconnected && !frames.hasFrame())) {
            reads.end();
        }
        if (disconnected) {
            detachAll();
        } else if (draining && inFlight.isEmpty() && sendQueue.isDrained()) {
            socket.close();
        } else {
            updateReading();
        }
    }

    private boolean isNextResponseReady() {
        return !inFlight.isEmpty() && inFlight.element().isDone();
    }

    private void startRequests() {
        try {
            while (!draining && frames.hasLength()) {
                if (!authenticator.expectsBareToken()) {
                    decoder.checkLength(frames.claimedBytes());
                } else if (!inFlight.isEmpty()) {
                    return; // GSSAPI's last bare token has no answer, so this may already be a request of any size.
                }
                authenticator.checkLength(frames.claimedBytes());
                if (!frames.hasFrame()) {
                    return;
                }
                ByteBuffer frame = authenticator.asRequest(frames.peek());
                RequestRoute<?, ?> route = decoder.route(frame);
                if (!mayStart(route, RequestDecoder.version(frame)) || !fitsWindow(route, frame)) {
                    return;
                }
                authenticator.admit(route.api(), lastActiveNanos);
                if (start(route, frame)) {
                    frames.skipFrame();
                }
            }
        } catch (BadRequestException e) {
            close(String.valueOf(e.getMessage()));
        } catch (RuntimeException | Error e) {
            abandon("a request could not be read", e);
        }
    }

    private boolean mayStart(RequestRoute<?, ?> route, short version) {
        if (throttle.isPaused() || sendQueue.isFull()) {
            return false;
        }
        return inFlight.isEmpty()
                || (route.handler().isPipelined(version)
                        && inFlight.element().isPipelined()
                        && inFlight.size() < MAX_REQUESTS_IN_FLIGHT);
    }

    private boolean fitsWindow(RequestRoute<?, ?> route, ByteBuffer frame) {
        return route.api().key() != Apis.PRODUCE.key()
                || window.admits(frame.remaining(), TimeUnit.NANOSECONDS.toMillis(lastActiveNanos));
    }

    /** Returns false if a connection rate limit delays the request. Its frame is then decoded again later. */
    private <Q, R> boolean start(RequestRoute<Q, R> route, ByteBuffer frame) throws BadRequestException {
        Api<Q, R> api = route.api();
        short version = RequestDecoder.version(frame);
        int correlationId = RequestDecoder.correlationId(frame);
        if (!api.supports(version)) {
            InboundRequest<R> inbound =
                    enqueue(route, (short) 0, correlationId, route.meters().ordinary());
            inbound.complete(RequestDecoder.responseToTooNewApiVersions(api), null);
            return true;
        }
        boolean hasQuotas = listener.limits().quotas().limitsClients();
        long sinceNanos = hasQuotas ? System.nanoTime() : 0;
        int sizeBytes = frame.remaining();
        Q request = decoder.read(api, frame);
        boolean charged = admission.admit(api.key(), request, hasQuotas);
        int waitMs = admission.takeWaitMs(lastActiveNanos);
        if (waitMs > 0) {
            throttle.pause(waitMs);
            return false;
        }
        reads.onRequestStarted(request);
        lastAskedForSubscriptions = api.key() == Apis.GET_TELEMETRY_SUBSCRIPTIONS.key();
        boolean isDashboardRead = isProvenBroker() && InterBrokerRequests.isConsumerRead(request);
        InboundRequest<R> inbound = enqueue(
                route,
                version,
                correlationId,
                isDashboardRead ? null : route.meters().shareOf(request));
        // Only a connection's setup comes before its login, so nobody gets an entry without one.
        if (!InterBrokerRequests.isConnectionSetup(api.key())
                && !InterBrokerRequests.isTelemetry(api.key())
                && !isProvenBroker()) {
            traffic.of(inbound.clientId()).requests().increment();
        }
        if (charged) {
            inbound.setQuotaCharge(throttle.chargeRequest(inbound, api, request, sizeBytes, sinceNanos));
        }
        try {
            route.handler().handle(request, inbound).onComplete(inbound);
        } catch (RuntimeException | Error e) {
            inbound.complete(null, e);
        }
        inbound.onHandled(sinceNanos);
        return true;
    }

    private <R> InboundRequest<R> enqueue(
            RequestRoute<?, R> route, short version, int correlationId, RequestMeters.@Nullable Share meters) {
        if (meters != null) {
            meters.countRequest(version);
        }
        var inbound =
                new InboundRequest<>(this, route, version, correlationId, decoder.clientId(), lastActiveNanos, meters);
        inFlight.add(inbound);
        return inbound;
    }

    private void respond(InboundRequest<?> inbound) {
        if (!lastAskedForSubscriptions) {
            lastUsedNanos = lastActiveNanos;
        }
        if (disconnected) {
            inbound.discard();
            return;
        }
        try {
            inbound.respond(sendQueue.responses(), lastActiveNanos);
        } catch (IOException | RuntimeException | Error e) {
            sendQueue.flush();
            abandon("a request could not be answered", e);
        }
    }

    /** Runs in every turn after the close, as requests that were still buffered may add attachments. */
    private void detachAll() {
        List<Attachment> all = List.copyOf(attachments.values());
        attachments.clear();
        all.forEach(Attachment::onConnectionClosed);
    }
}
