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
 * Sends one query to every broker, and caches the responses. However many pages are open, a broker is queried twice a
 * second at most. A broker that hangs delays only the first of a series of polls.
 */
public final class BrokerPoll<A extends Record> {
    interface Asker<A> {
        /** For a response in parts, call {@code onPart} after each, to restart the timeout. */
        Future<A> ask(int brokerId, Runnable onPart);
    }

    private static final long REUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long TIMEOUT_MS = 2000;
    private static final long REMEMBER_HANG_NANOS = TimeUnit.SECONDS.toNanos(15);

    private final Context context;
    private final LocalBroker local;
    private final Asker<A> asker;
    private final Map<Integer, Source> sources = new HashMap<>();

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
        live.forEach(id -> waits.add(sources.computeIfAbsent(id, Source::new).refresh()));
        return Future.join(waits).transform(done -> {
            Map<Integer, PollResult.TimedAnswer<A>> answers = new HashMap<>();
            Set<Integer> fresh = new HashSet<>();
            sources.forEach((id, source) -> {
                if (source.timedAnswer != null) {
                    answers.put(id, source.timedAnswer);
                    if (!source.unresponsive && live.contains(id)) {
                        fresh.add(id);
                    }
                }
            });
            return Future.succeededFuture(new PollResult<>(answers, fresh));
        });
    }

    /** Makes the next poll query the brokers again instead of reusing their responses. */
    void expire() {
        sources.values().forEach(source -> source.expired = true);
    }

    private final class Source {
        private final int brokerId;
        private PollResult.@Nullable TimedAnswer<A> timedAnswer;
        private boolean unresponsive;
        private boolean hangs;
        private boolean expired = true;
        private long askedNanos;
        private long timer = -1;
        private Future<?> asking = Future.succeededFuture();
        private Future<?> waiting = asking;

        Source(int brokerId) {
            this.brokerId = brokerId;
        }

        Future<?> refresh() {
            if (asking.isComplete() && (expired || System.nanoTime() - askedNanos > REUSE_NANOS)) {
                ask();
            }
            return hangs ? Future.succeededFuture() : waiting;
        }

        private void ask() {
            hangs &= System.nanoTime() - askedNanos < REMEMBER_HANG_NANOS;
            expired = false;
            askedNanos = System.nanoTime();
            Promise<Void> wait = Promise.promise();
            waiting = wait.future();
            restartTimeout(wait);
            asking = asker.ask(brokerId, () -> restartTimeout(wait)).andThen(outcome -> {
                context.owner().cancelTimer(timer);
                unresponsive = outcome.failed();
                if (outcome.succeeded()) {
                    hangs = false;
                    timedAnswer = new PollResult.TimedAnswer<>(outcome.result(), System.currentTimeMillis());
                }
                wait.tryComplete();
            });
        }

        private void restartTimeout(Promise<Void> wait) {
            context.owner().cancelTimer(timer);
            timer = context.owner().setTimer(TIMEOUT_MS, late -> {
                unresponsive = true;
                hangs = true;
                wait.tryComplete();
            });
        }
    }
}
