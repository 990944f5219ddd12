package dev.klamm.controller;

import dev.klamm.peer.Peer;
import dev.klamm.protocol.Apis;
import java.net.ConnectException;
import org.apache.kafka.common.message.ApiVersionsRequestData;

/**
 * Pings one registration of one broker, on a connection of its own, and says whether it seems to be running.
 *
 * <p>A killed process closes its connections and refuses the next one, which takes milliseconds to see. A frozen one is
 * only silent. Silence is added up tick by tick, and a late tick counts for little, so that a pause of this process is
 * not blamed on the other.
 */
final class Liveness {
    enum Verdict {
        UNKNOWN,
        ALIVE,
        SUSPECT
    }

    private static final int TICKS_IN_TIMEOUT = 15;
    private static final long LONGEST_TICK_MS = 200;
    /** A dying process may accept a connection or two before its listener closes. */
    private static final int REDIALS_AT_ONCE = 3;

    private static final short PING_VERSION = 0;

    private final Peer peer;
    private final Timers timers;
    private final long timeoutMs;
    private final long tickMs;
    private final Runnable onChange;
    private Verdict verdict = Verdict.UNKNOWN;
    private boolean hasListened;
    private boolean awaitingAnswer;
    private boolean closed;
    private int redialsLeft = REDIALS_AT_ONCE;
    private long silenceMs;
    private long lastTickMs;

    /** @param hasListened false where the broker may have registered before it listens, as Kafka does */
    Liveness(Peer peer, Timers timers, long timeoutMs, boolean hasListened, Runnable onChange) {
        this.peer = peer;
        this.timers = timers;
        this.timeoutMs = timeoutMs;
        this.tickMs = Math.min(LONGEST_TICK_MS, timeoutMs / TICKS_IN_TIMEOUT);
        this.hasListened = hasListened;
        this.onChange = onChange;
    }

    void start() {
        lastTickMs = timers.nowMs();
        peer.onDisconnect(this::redial);
        timers.after(tickMs, this::tick);
        ping();
    }

    Verdict verdict() {
        return verdict;
    }

    void close() {
        closed = true;
        peer.close();
    }

    private void tick() {
        if (closed) {
            return;
        }
        long nowMs = timers.nowMs();
        silenceMs += Math.min(nowMs - lastTickMs, 2 * tickMs);
        lastTickMs = nowMs;
        timers.after(tickMs, this::tick);
        if (silenceMs > timeoutMs) {
            conclude(Verdict.SUSPECT);
        }
        ping();
    }

    private void ping() {
        if (closed || awaitingAnswer) {
            return;
        }
        awaitingAnswer = true;
        peer.send(Apis.API_VERSIONS, PING_VERSION, new ApiVersionsRequestData(), timeoutMs)
                .onComplete(answer -> {
                    awaitingAnswer = false;
                    if (answer.succeeded()) {
                        onAnswer();
                    } else if (!(answer.cause() instanceof ConnectException)) {
                        redial();
                    } else if (hasListened) {
                        conclude(Verdict.SUSPECT);
                    }
                });
    }

    private void onAnswer() {
        hasListened = true;
        silenceMs = 0;
        redialsLeft = REDIALS_AT_ONCE;
        conclude(Verdict.ALIVE);
    }

    private void redial() {
        if (redialsLeft > 0 && !awaitingAnswer) {
            redialsLeft--;
            ping();
        }
    }

    private void conclude(Verdict now) {
        if (!closed && verdict != now) {
            verdict = now;
            onChange.run();
        }
    }
}
