package dev.klamm.network;

import dev.klamm.loop.LoopProbe;
import dev.klamm.loop.Unexpected;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.FrameReader;
import dev.klamm.protocol.FramedSocket;
import dev.klamm.security.sasl.Login;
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

    private static final long MAX_STALL_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final Context context;
    private final FramedSocket socket;
    private final ListenerContext listener;
    private final InetSocketAddress remoteAddress;
    private final Gate gate;
    private final Intake intake;
    private final FrameReader frames;
    private final RequestDecoder decoder;
    private final Admission admission;
    private final Pace pace;
    private final Stalls.Stall stall;
    private final Outbox outbox;
    private final ProduceWindow window;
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
    private long receivedBytes;
    private String software = "";
    private String softwareVersion = "";

    Connection(
            Context context,
            FramedSocket socket,
            ListenerContext listener,
            Seats.Seat seat,
            RequestMemory memory,
            Stalls stalls,
            ProduceWindow window) {
        this.context = context;
        this.socket = socket;
        this.listener = listener;
        remoteAddress = socket.remoteAddress();
        gate = new Gate(socket, listener.protection());
        admission = listener.newAdmission(this, seat, activeNanos);
        this.window = window;
        pace = new Pace(context.owner(), listener, this::scheduleTurn);
        stall = stalls.new Stall(() -> evict("it tied up memory while others did too (connections.max.stalled.bytes)"));
        intake = new Intake(socket, memory, listener.limits().hugeFrames(), this::isBroker, this::isHeldUp);
        outbox = new Outbox(socket, listener, this::scheduleTurn);
        frames = intake.frames();
        decoder = listener.newDecoder(this);
    }

    /** The result completes when the socket has closed. */
    Future<Void> open() {
        listener.onOpened();
        // Where brokers connect, the wait comes after the first request has been read, since that may be a broker's.
        if (!listener.isInterBroker()) {
            pace.pause(admission.takeWaitMs(activeNanos));
            socket.setReading(!pace.isPaused());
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
        return Objects.requireNonNullElse(gate.principal(), KafkaPrincipal.ANONYMOUS);
    }

    @Override
    public boolean isAuthenticated() {
        return gate.principal() != null;
    }

    @Override
    public boolean isBroker() {
        return listener.isBroker(this);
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
        intake.noteBytes(count, activeNanos);
        startRequests();
        regulate();
    }

    @Override
    public void onClosed(@Nullable Throwable cause) {
        if (cause != null) {
            Unexpected.inRequest(cause);
            listener.onBroken(remoteAddress, cause);
        }
        disconnected = true;
        pace.end();
        stall.end();
        admission.leave();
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

    void closeIfDue(long nowNanos, long maxIdleNanos, long loginTimeoutNanos) {
        boolean waitsForUs = !inFlight.isEmpty() || pace.isPaused() || window.isBlocking();
        long idleNanos = waitsForUs ? 0 : Math.max(nowNanos - activeNanos, gate.expiredForNanos(nowNanos));
        String objection = admission.overstay(nowNanos, idleNanos, loginTimeoutNanos);
        if (objection == null) {
            objection = gate.objectionAt(nowNanos, admission.ageNanos(nowNanos), loginTimeoutNanos);
        }
        if (objection != null) {
            evict(objection);
        } else if (!waitsForUs && intake.isInTheWay(nowNanos - MAX_STALL_NANOS)) {
            evict("it stalled with a large request while others waited for memory (queued.max.request.bytes)");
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
                outbox.sentBytes(),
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
        pace.end();
        scheduleTurn();
    }

    /** Closes without waiting for a client that may never read. */
    private void evict(String reason) {
        close(reason);
        socket.close();
    }

    private void regulate() {
        intake.regulate();
        stall.set(intake.stalledBytes(outbox.unsentMemoryBytes()));
    }

    private boolean isHeldUp() {
        return pace.isPaused()
                || outbox.isFull()
                || (!inFlight.isEmpty() && !inFlight.element().isPipelined());
    }

    private void takeTurn() {
        try {
            answerAndStart();
        } catch (RuntimeException | Error e) {
            turnScheduled = false;
            abandon("serving it failed", e);
        }
        LoopProbe.onTaskFinished();
    }

    /** The connection owns its requests, so whatever they throw ends with it. */
    private void abandon(String reason, Throwable cause) {
        Unexpected.inRequest(cause);
        listener.onFault(remoteAddress, reason, cause);
        draining = true;
        disconnected = true;
        socket.close();
    }

    private void answerAndStart() {
        activeNanos = System.nanoTime();
        intake.noteHeadway(activeNanos);
        turnScheduled = true; // What completes during this turn is sent by it.
        do {
            while (isNextAnswerReady()) {
                answer(inFlight.remove());
            }
            startRequests();
        } while (isNextAnswerReady());
        turnScheduled = false;
        outbox.flush();

        if (draining || (disconnected && !frames.hasFrame())) {
            intake.end();
        }
        if (disconnected) {
            detachAll();
        } else if (draining && inFlight.isEmpty() && outbox.isDrained()) {
            socket.close();
        } else {
            regulate();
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
                if (!mayStart(route, RequestDecoder.version(frame)) || !fitsWindow(route, frame)) {
                    return;
                }
                gate.admit(route.api(), activeNanos);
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

    private boolean mayStart(Route<?, ?> route, short version) {
        if (pace.isPaused() || outbox.isFull()) {
            return false;
        }
        return inFlight.isEmpty()
                || (route.isPipelined(version)
                        && inFlight.element().isPipelined()
                        && inFlight.size() < MAX_REQUESTS_IN_FLIGHT);
    }

    private boolean fitsWindow(Route<?, ?> route, ByteBuffer frame) {
        return route.api().key() != Apis.PRODUCE.key()
                || window.admits(frame.remaining(), TimeUnit.NANOSECONDS.toMillis(activeNanos));
    }

    /** False if the connection has yet to wait for a connection rate, after which the frame is read again. */
    private <Q, R> boolean start(Route<Q, R> route, ByteBuffer frame) throws BadRequestException {
        Api<Q, R> api = route.api();
        short version = RequestDecoder.version(frame);
        int correlationId = RequestDecoder.correlationId(frame);
        if (!api.supports(version)) {
            Exchange<R> exchange = enqueue(route, (short) 0, correlationId);
            exchange.complete(RequestDecoder.answerToTooNewApiVersions(api), null);
            return true;
        }
        boolean metered = listener.limits().quotas().limitsClients();
        long sinceNanos = metered ? System.nanoTime() : 0;
        int sizeBytes = frame.remaining();
        Q request = decoder.read(api, frame);
        boolean charged = admission.admit(api.key(), request, metered);
        int waitMs = admission.takeWaitMs(activeNanos);
        if (waitMs > 0) {
            pace.pause(waitMs);
            return false;
        }
        intake.noteRequest(request);
        Exchange<R> exchange = enqueue(route, version, correlationId);
        if (charged) {
            exchange.setBill(pace.open(exchange, api, request, sizeBytes, sinceNanos));
        }
        try {
            route.handler().handle(request, exchange).onComplete(exchange);
        } catch (RuntimeException | Error e) {
            exchange.complete(null, e);
        }
        exchange.onHandled(sinceNanos);
        return true;
    }

    private <R> Exchange<R> enqueue(Route<?, R> route, short version, int correlationId) {
        route.countRequest();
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
            exchange.answer(outbox.responses(), activeNanos);
        } catch (IOException | RuntimeException | Error e) {
            outbox.flush();
            abandon("a request could not be answered", e);
        }
    }

    /** Runs in every turn after the close, as the requests that were still unread may attach anew. */
    private void detachAll() {
        List<Attachment> all = List.copyOf(attachments.values());
        attachments.clear();
        all.forEach(Attachment::onConnectionClosed);
    }
}
