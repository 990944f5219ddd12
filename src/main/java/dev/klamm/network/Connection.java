package dev.klamm.network;

import dev.klamm.protocol.Api;
import dev.klamm.protocol.FrameReader;
import dev.klamm.protocol.FramedSocket;
import dev.klamm.security.sasl.Login;
import io.netty.channel.ChannelFuture;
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
 * Starts one client's requests in the order of their arrival, and answers them in that order.
 *
 * <p>Requests start as they are read. Answers only schedule a turn, which runs after the loop's other reads and
 * completions and sends all that is ready with one flush. Requests that arrived before the client went away are still
 * carried out, since a producer with {@code acks=0} closes without waiting.
 */
final class Connection implements ClientConnection, FramedSocket.Listener {
    static final int MAX_REQUESTS_IN_FLIGHT = 1024;
    /** No request starts while this much is unsent. We count it ourselves, as Netty does not count file regions. */
    static final int MAX_UNSENT_BYTES = 1024 * 1024;

    private static final long MAX_STALL_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final Context context;
    private final FramedSocket socket;
    private final ListenerContext listener;
    private final InetSocketAddress remoteAddress;
    private final Gate gate;
    private final Intake intake;
    private final FrameReader frames;
    private final RequestDecoder decoder;
    private final ResponseWriter responses = new ResponseWriter();
    private final ArrayDeque<Exchange<?>> inFlight = new ArrayDeque<>();
    private final Map<Class<?>, Attachment> attachments = new HashMap<>();
    private final Promise<Void> closed = Promise.promise();
    private final Runnable turn = this::takeTurn;
    private final Instant since = Instant.now();

    private boolean turnScheduled;
    /** No further request starts, and the socket closes once those in flight are answered. */
    private boolean draining;
    /** Answers have nowhere to go. */
    private boolean disconnected;

    private long activeNanos = System.nanoTime();
    private long unsentBytes;
    private long receivedBytes;
    private long sentBytes;
    private String software = "";
    private String softwareVersion = "";

    Connection(Context context, FramedSocket socket, ListenerContext listener, RequestMemory memory) {
        this.context = context;
        this.socket = socket;
        this.listener = listener;
        remoteAddress = socket.remoteAddress();
        gate = new Gate(socket, listener.protection());
        intake = new Intake(socket, memory, listener.isInterBroker());
        frames = intake.frames();
        decoder = listener.newDecoder();
    }

    /** The result completes when the socket has closed. */
    Future<Void> open() {
        listener.onOpened();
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
        return Objects.requireNonNullElse(gate.principal(), KafkaPrincipal.ANONYMOUS);
    }

    @Override
    public boolean isAuthenticated() {
        return gate.principal() != null;
    }

    @Override
    public Optional<Login> login() {
        return gate.login();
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
    public void identify(String software, String softwareVersion) {
        this.software = software;
        this.softwareVersion = softwareVersion;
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
        activeNanos = System.nanoTime();
        receivedBytes += count;
        listener.onReceived(count);
        startRequests();
        intake.regulate();
    }

    @Override
    public void onClosed(@Nullable Throwable cause) {
        if (cause != null) {
            listener.onBroken(remoteAddress, cause);
        }
        disconnected = true;
        listener.onClosed();
        takeTurn();
        closed.complete();
    }

    /** For a broker that is stopping. A long poll is not worth waiting for: its client will ask elsewhere. */
    Future<Void> shutDown() {
        drain();
        if (!inFlight.isEmpty() && inFlight.element().isLongPoll()) {
            socket.close();
        }
        return closed.future();
    }

    void closeIfIdle(long nowNanos, long maxIdleNanos) {
        long idleNanos = inFlight.isEmpty() ? nowNanos - activeNanos : 0;
        if (idleNanos > MAX_STALL_NANOS && intake.isInTheWay(nowNanos - MAX_STALL_NANOS)) {
            close("it stalled with a large request while others waited for memory (queued.max.request.bytes)");
            socket.close();
        } else if (idleNanos > maxIdleNanos) {
            drain();
            socket.close();
        }
    }

    ConnectionSummary summary() {
        return new ConnectionSummary(
                listenerName(),
                remoteAddress,
                decoder.clientId(),
                software,
                softwareVersion,
                receivedBytes,
                sentBytes,
                since);
    }

    FramedSocket socket() {
        return socket;
    }

    boolean expectsBareToken() {
        return gate.expectsBareToken();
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

    private void drain() {
        draining = true;
        scheduleTurn();
    }

    private void takeTurn() {
        activeNanos = System.nanoTime();
        turnScheduled = true; // What completes during this turn is sent by it.
        do {
            while (isNextAnswerReady()) {
                answer(inFlight.remove());
            }
            startRequests();
        } while (isNextAnswerReady());
        turnScheduled = false;
        flush();

        if (draining || (disconnected && !frames.hasFrame())) {
            intake.end();
        }
        if (disconnected) {
            detachAll();
        } else if (draining && inFlight.isEmpty() && unsentBytes == 0) {
            socket.close();
        } else {
            intake.regulate();
        }
    }

    private boolean isNextAnswerReady() {
        return !inFlight.isEmpty() && inFlight.element().isDone();
    }

    private void startRequests() {
        try {
            while (!draining && frames.hasLength()) {
                if (!gate.expectsBareToken()) {
                    decoder.checkLength(frames.claimedBytes());
                }
                gate.checkLength(frames.claimedBytes());
                if (!frames.hasFrame()) {
                    return;
                }
                ByteBuffer frame = gate.asRequest(frames.peek());
                Route<?, ?> route = decoder.route(frame);
                if (!mayStart(route, RequestDecoder.version(frame))) {
                    return;
                }
                gate.admit(route.api(), activeNanos);
                start(route, frame);
                frames.skipFrame();
            }
        } catch (BadRequestException e) {
            close(String.valueOf(e.getMessage()));
        }
    }

    private boolean mayStart(Route<?, ?> route, short version) {
        if (unsentBytes + responses.sizeBytes() >= MAX_UNSENT_BYTES) {
            return false;
        }
        return inFlight.isEmpty()
                || (route.isPipelined(version)
                        && inFlight.element().isPipelined()
                        && inFlight.size() < MAX_REQUESTS_IN_FLIGHT);
    }

    private <Q, R> void start(Route<Q, R> route, ByteBuffer frame) throws BadRequestException {
        Api<Q, R> api = route.api();
        short version = RequestDecoder.version(frame);
        int correlationId = RequestDecoder.correlationId(frame);
        route.countRequest();
        if (!api.supports(version)) {
            Exchange<R> exchange = enqueue(route, (short) 0, correlationId);
            exchange.complete(TooNewApiVersions.answer(api), null);
            return;
        }
        Q request = decoder.read(api, frame);
        intake.noteRequest(request);
        Exchange<R> exchange = enqueue(route, version, correlationId);
        try {
            route.handler().handle(request, exchange).onComplete(exchange);
        } catch (RuntimeException | Error e) {
            exchange.complete(null, e);
        }
    }

    private <R> Exchange<R> enqueue(Route<?, R> route, short version, int correlationId) {
        var exchange = new Exchange<>(this, route, version, correlationId, decoder.clientId(), activeNanos);
        inFlight.add(exchange);
        return exchange;
    }

    private void answer(Exchange<?> exchange) {
        if (disconnected) {
            exchange.discard();
            return;
        }
        try {
            exchange.answer(responses, activeNanos);
        } catch (IOException | RuntimeException e) {
            listener.onFault(remoteAddress, "a request could not be answered", e);
            flush();
            draining = true;
            disconnected = true;
            socket.close();
        }
    }

    private void flush() {
        long sizeBytes = responses.sizeBytes();
        if (sizeBytes == 0) {
            return;
        }
        sentBytes += sizeBytes;
        listener.onSent(sizeBytes);
        ChannelFuture sent = responses.flushTo(socket);
        if (!sent.isSuccess() || sizeBytes >= MAX_UNSENT_BYTES) {
            unsentBytes += sizeBytes;
            sent.addListener(done -> onSent(sizeBytes, done.isSuccess()));
        }
    }

    private void onSent(long sizeBytes, boolean whole) {
        unsentBytes -= sizeBytes;
        if (!whole) {
            socket.close();
        }
        scheduleTurn();
    }

    /** Runs in every turn after the close, as the requests that were still unread may attach anew. */
    private void detachAll() {
        List<Attachment> all = List.copyOf(attachments.values());
        attachments.clear();
        all.forEach(Attachment::onConnectionClosed);
    }
}
