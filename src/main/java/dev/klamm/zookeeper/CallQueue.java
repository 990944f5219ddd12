package dev.klamm.zookeeper;

import dev.klamm.zookeeper.ZooKeeperCalls.Call;
import dev.klamm.zookeeper.ZooKeeperException.Reason;
import io.vertx.core.AsyncResult;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.internal.ContextInternal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;

/** Sends one client's calls in order, a bounded number at a time, and fails them if ZooKeeper stops responding. */
final class CallQueue {
    private static final long NO_TIMER = -1;

    private record Pending<T>(String subject, Call<T> call, Promise<T> promise, long queuedNanos) {}

    private final Context context;
    private final long timeoutNanos;
    private final int maxInFlight;
    private final Deque<Pending<?>> waiting = new ArrayDeque<>();
    private final Deque<Pending<?>> inFlight = new ArrayDeque<>();
    private @Nullable ZooKeeper connection;
    private long lastResponseNanos = System.nanoTime();
    private long timer = NO_TIMER;
    private boolean closed;

    CallQueue(Context context, int timeoutMs, int maxInFlight, @Nullable ZooKeeper connection) {
        this.context = context;
        this.timeoutNanos = TimeUnit.MILLISECONDS.toNanos(timeoutMs);
        this.maxInFlight = maxInFlight;
        this.connection = connection;
    }

    <T> Future<T> submit(String subject, Call<T> call) {
        Pending<T> pending = pending(subject, call);
        waiting.addLast(pending);
        if (closed) {
            failWaiting();
        }
        sendWaiting();
        return pending.promise().future();
    }

    /** Queues a call ahead of all waiting calls. Only for use while there is no connection. */
    <T> Future<T> submitFirst(String subject, Call<T> call) {
        Pending<T> pending = pending(subject, call);
        waiting.addFirst(pending);
        return pending.promise().future();
    }

    void onConnected(ZooKeeper handle) {
        connection = handle;
        sendWaiting();
    }

    void onDisconnected() {
        connection = null;
    }

    /** Fails every call, since a write that was decided in one session must not be sent in the next. */
    void onExpired() {
        connection = null;
        failAll();
    }

    void close() {
        closed = true;
        connection = null;
        context.owner().cancelTimer(timer);
        failAll();
    }

    private <T> Pending<T> pending(String subject, Call<T> call) {
        if (timer == NO_TIMER && !closed) {
            checkAfter(timeoutNanos);
        }
        return new Pending<>(subject, call, ((ContextInternal) context).promise(), System.nanoTime());
    }

    private void sendWaiting() {
        while (connection != null && inFlight.size() < maxInFlight && !waiting.isEmpty()) {
            send(connection, waiting.remove());
        }
    }

    private <T> void send(ZooKeeper handle, Pending<T> pending) {
        inFlight.add(pending);
        Consumer<AsyncResult<T>> callback = result -> SessionClient.runOn(context, () -> onResponse(pending, result));
        try {
            pending.call().send(handle, callback);
        } catch (IllegalArgumentException malformedPath) {
            callback.accept(Future.failedFuture(failure(Reason.REFUSED, pending)));
        }
    }

    private <T> void onResponse(Pending<T> pending, AsyncResult<T> result) {
        if (result.succeeded() || !ZooKeeperException.isTransient(result.cause())) {
            lastResponseNanos = System.nanoTime();
        }
        if (inFlight.remove(pending)) {
            sendWaiting();
            pending.promise().handle(result);
        }
    }

    private void checkAfter(long delayNanos) {
        timer = context.owner().setTimer(TimeUnit.NANOSECONDS.toMillis(delayNanos) + 1, id -> failOverdue());
    }

    /** The timeout restarts at each response, so a long run of calls does not fail while it makes progress. */
    private void failOverdue() {
        while (!inFlight.isEmpty() || !waiting.isEmpty()) {
            Deque<Pending<?>> oldest = inFlight.isEmpty() ? waiting : inFlight;
            long nowNanos = System.nanoTime();
            long silenceNanos = Math.min(nowNanos - oldest.element().queuedNanos(), nowNanos - lastResponseNanos);
            if (silenceNanos < timeoutNanos) {
                checkAfter(timeoutNanos - silenceNanos);
                sendWaiting();
                return;
            }
            Reason reason = inFlight.isEmpty() ? Reason.UNAVAILABLE : Reason.OUTCOME_UNKNOWN;
            Pending<?> overdue = oldest.remove();
            overdue.promise().fail(failure(reason, overdue));
        }
        timer = NO_TIMER;
    }

    private void failAll() {
        List<Pending<?>> sent = List.copyOf(inFlight);
        inFlight.clear();
        sent.forEach(pending -> pending.promise().fail(failure(Reason.OUTCOME_UNKNOWN, pending)));
        failWaiting();
    }

    private void failWaiting() {
        List<Pending<?>> unsent = List.copyOf(waiting);
        waiting.clear();
        // Fail them in a later task, so that a caller that retries at once cannot recurse without end.
        unsent.forEach(pending ->
                SessionClient.runOn(context, () -> pending.promise().fail(failure(Reason.UNAVAILABLE, pending))));
    }

    private static ZooKeeperException failure(Reason reason, Pending<?> pending) {
        return new ZooKeeperException(reason, ZooKeeperException.NO_OPERATION, pending.subject());
    }
}
