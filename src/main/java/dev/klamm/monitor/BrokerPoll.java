package dev.klamm.monitor;

import dev.klamm.metadata.BrokerInfo;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Sends one query to every broker, and caches the responses for half a second, however many pages are open. Once a
 * query to a broker has timed out, polls stop waiting for that broker until it responds again, or until a query starts
 * {@link #REMEMBER_HANG_NANOS} or more after the previous one.
 */
public final class BrokerPoll<A extends Record> {
    interface Asker<A> {
        /** For a response in parts, call {@code onPart} after each, to restart the timeout. */
        Future<A> ask(int brokerId, Runnable onPart);
    }

    private static final long CACHE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long TIMEOUT_MS = 2000;
    private static final long REMEMBER_HANG_NANOS = TimeUnit.SECONDS.toNanos(15);

    private final Context context;
    private final LocalBroker local;
    private final Asker<A> asker;
    private final Map<Integer, PolledBroker> polledBrokers = new HashMap<>();

    BrokerPoll(Context context, LocalBroker local, Asker<A> asker) {
        this.context = context;
        this.local = local;
        this.asker = asker;
    }

    /** Never fails: a broker that does not respond in time keeps its last response, marked as not fresh. */
    public Future<PollResult<A>> poll() {
        List<Integer> live =
                local.image().brokers().stream().map(BrokerInfo::id).toList();
        List<Future<?>> waits = new ArrayList<>();
        live.forEach(id ->
                waits.add(polledBrokers.computeIfAbsent(id, PolledBroker::new).refresh()));
        return Future.join(waits).transform(done -> {
            Map<Integer, PollResult.TimedAnswer<A>> answers = new HashMap<>();
            Set<Integer> fresh = new HashSet<>();
            polledBrokers.forEach((id, broker) -> {
                if (broker.timedAnswer != null) {
                    answers.put(id, broker.timedAnswer);
                    if (!broker.lastQueryFailed && live.contains(id)) {
                        fresh.add(id);
                    }
                }
            });
            return Future.succeededFuture(new PollResult<>(answers, fresh));
        });
    }

    /** Makes the next poll query the brokers again instead of reusing their responses. */
    void expire() {
        polledBrokers.values().forEach(broker -> broker.expired = true);
    }

    private final class PolledBroker {
        private final int brokerId;
        private PollResult.@Nullable TimedAnswer<A> timedAnswer;
        private boolean lastQueryFailed;
        private boolean timedOut;
        private boolean expired = true;
        private long askedNanos;
        private long timer = -1;
        private Future<?> query = Future.succeededFuture();
        private Future<?> responseOrTimeout = query;

        PolledBroker(int brokerId) {
            this.brokerId = brokerId;
        }

        Future<?> refresh() {
            if (query.isComplete() && (expired || System.nanoTime() - askedNanos > CACHE_NANOS)) {
                ask();
            }
            return timedOut ? Future.succeededFuture() : responseOrTimeout;
        }

        private void ask() {
            timedOut &= System.nanoTime() - askedNanos < REMEMBER_HANG_NANOS;
            expired = false;
            askedNanos = System.nanoTime();
            Promise<Void> wait = Promise.promise();
            responseOrTimeout = wait.future();
            restartTimeout(wait);
            query = asker.ask(brokerId, () -> restartTimeout(wait)).andThen(outcome -> {
                context.owner().cancelTimer(timer);
                lastQueryFailed = outcome.failed();
                if (outcome.succeeded()) {
                    timedOut = false;
                    timedAnswer = new PollResult.TimedAnswer<>(outcome.result(), System.currentTimeMillis());
                }
                wait.tryComplete();
            });
        }

        private void restartTimeout(Promise<Void> wait) {
            context.owner().cancelTimer(timer);
            timer = context.owner().setTimer(TIMEOUT_MS, late -> {
                lastQueryFailed = true;
                timedOut = true;
                wait.tryComplete();
            });
        }
    }
}
