package dev.klamm.coordinator;

import dev.klamm.coordinator.CoordinatorRuntime.Storage;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.GuardedLoop;
import dev.klamm.loop.Loop;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.partition.TxnMarker;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A partition that this broker leads. It loads a shard, and reloads whenever the shard may differ from the log. */
final class CoordinatorPartition<S extends CoordinatorShard> {
    private static final Logger LOG = LoggerFactory.getLogger(CoordinatorPartition.class);

    /** How long requests wait for a load. Most loads are shorter, so this spares clients a backoff. */
    private static final long HOLD_REQUESTS_MS = 1000;

    private static final long RETRY_LOAD_MS = 1000;

    private enum Work {
        LOAD,
        WRITE
    }

    /** One loaded or loading shard with its writer and timers. All three are discarded together. */
    private record ShardInstance<S>(S shard, BatchingCoordinatorWriter writer, TimerDriver timer) {}

    private final Loop loop;
    private final GuardedLoop guard;
    private final Storage storage;
    private final TopicPartition partition;
    private final BiFunction<CoordinatorWriter, CoordinatorTimers, S> newShard;
    private final List<Consumer<S>> awaitingLoad = new ArrayList<>();

    /** One action for each unanswered operation, to fail it if the shard throws and so may never reply. */
    private final Set<Runnable> pendingRefusals = new LinkedHashSet<>();

    private final FaultLog faults = new FaultLog(LOG);
    private int leaderEpoch;
    private @Nullable ShardInstance<S> instance;
    private boolean loaded;
    private boolean resigned;
    /** Spaces the reloads of a shard that keeps throwing by {@link #RETRY_LOAD_MS}. */
    private long noReloadBeforeMs = Long.MIN_VALUE;

    private Promise<Void> requestHold = Promise.promise();
    private Future<Void> previousShardWrites = Future.succeededFuture();

    CoordinatorPartition(
            Loop loop,
            Storage storage,
            TopicPartition partition,
            BiFunction<CoordinatorWriter, CoordinatorTimers, S> newShard) {
        this.loop = loop;
        this.guard = new GuardedLoop(loop, this::onUnexpected);
        this.storage = storage;
        this.partition = partition;
        this.newShard = newShard;
    }

    void onLeader(int newEpoch) {
        // With no epoch in between, no other broker can have written, so the shard still matches the log.
        boolean stillMatchesLog = loaded && (newEpoch == leaderEpoch || newEpoch == leaderEpoch + 1);
        leaderEpoch = newEpoch;
        if (stillMatchesLog) {
            whenLoaded(shard -> shard.onEpoch(newEpoch));
        } else {
            reload();
        }
    }

    boolean isLoaded() {
        return loaded;
    }

    /** For a partition whose shard is loaded. */
    <R> Future<R> run(Function<Errors, R> refusal, CoordinatorRuntime.Operation<S, R> operation) {
        S shard = Objects.requireNonNull(instance).shard();
        Promise<R> response = Promise.promise();
        Runnable refuse = () -> response.tryComplete(refusal.apply(Errors.NOT_COORDINATOR));
        pendingRefusals.add(refuse);
        guard.run(() -> operation.run(shard, Now.on(loop), result -> {
            pendingRefusals.remove(refuse);
            response.tryComplete(result);
        }));
        return response.future();
    }

    /** Completes once the load has ended, or after {@link #HOLD_REQUESTS_MS}. */
    Future<Void> awaitLoadOrTimeout() {
        return requestHold.future();
    }

    void whenLoaded(Consumer<S> action) {
        ShardInstance<S> present = instance;
        if (loaded && present != null) {
            guard.run(() -> action.accept(present.shard()));
        } else {
            awaitingLoad.add(action);
        }
    }

    /** For a partition whose shard is loaded. */
    void writeMarker(TxnMarker marker, Consumer<Errors> reply) {
        ShardInstance<S> present = Objects.requireNonNull(instance);
        long timeoutMs = storage.topic().commitTimeoutMs();
        Supplier<Future<?>> append = () -> storage.logs().appendMarker(partition, leaderEpoch, marker, timeoutMs);
        present.writer().writeAlone(append, (error, now) -> {
            if (error == Errors.NONE) {
                present.shard().replayEndOfTransaction(marker.producerId(), marker.commits());
            }
            reply.accept(error);
        });
    }

    void resign() {
        resigned = true;
        unload();
    }

    private void unload() {
        ShardInstance<S> ended = instance;
        boolean wasLoaded = loaded;
        instance = null;
        loaded = false;
        if (ended != null && wasLoaded) {
            ended.timer().stop();
            guard.run(ended.shard()::onUnloaded);
            previousShardWrites = ended.writer().close();
        }
        requestHold.tryComplete();
    }

    private void reload() {
        unload();
        Promise<Void> hold = Promise.promise();
        requestHold = hold;
        loop.schedule(HOLD_REQUESTS_MS, hold::tryComplete);
        load();
    }

    private void load() {
        var timer = new TimerDriver(guard);
        var writer = new BatchingCoordinatorWriter(
                guard, storage.topic().sharedBatchBytes(), this::append, this::onUnknownOutcome);
        var next = new ShardInstance<>(newShard.apply(writer, timer.timers()), writer, timer);
        instance = next;
        var loader = new CoordinatorLoader(storage, partition, leaderEpoch, next.shard());
        previousShardWrites
                .compose(settled -> loader.load())
                .onComplete(done -> guard.run(() -> onLoaded(next)), cause -> retryLoad(next, cause));
    }

    private void onLoaded(ShardInstance<S> candidate) {
        if (!candidate.equals(instance)) {
            return;
        }
        loaded = true;
        faults.ended(Work.LOAD, "{} can be loaded again.", partition);
        candidate.shard().onEpoch(leaderEpoch);
        candidate.shard().onLoaded(Now.on(loop));
        List<Consumer<S>> events = List.copyOf(awaitingLoad);
        awaitingLoad.clear();
        events.forEach(this::whenLoaded);
        requestHold.tryComplete();
    }

    private void retryLoad(ShardInstance<S> failed, Throwable cause) {
        UnexpectedErrors.stopBrokerIfError(cause);
        if (!failed.equals(instance)) {
            return;
        }
        if (!isLeaderChange(cause)) {
            faults.warn(Work.LOAD, "Cannot load {} yet, and will keep trying: {}", partition, cause.toString());
        }
        loop.schedule(RETRY_LOAD_MS, () -> {
            if (failed.equals(instance)) {
                load();
            }
        });
    }

    private Future<?> append(ByteBuffer batch) {
        return storage.logs()
                .appendCommitted(partition, leaderEpoch, batch, storage.topic().commitTimeoutMs())
                .onSuccess(written -> faults.ended(Work.WRITE, "{} takes writes again.", partition));
    }

    private void onUnknownOutcome(Throwable cause) {
        if (!isLeaderChange(cause)) {
            faults.warn(
                    Work.WRITE,
                    "Loading {} again, as a write may or may not have reached it: {}",
                    partition,
                    cause.toString());
        }
        reload();
    }

    /** Reloads, since the shard's state may be half changed, while the log has all that was acknowledged. */
    private void onUnexpected(Throwable cause) {
        faults.error(partition, "Loading {} again, after an unexpected failure.", partition, cause);
        if (instance != null) {
            unload();
            long nowMs = loop.nowMs();
            long dueMs = Math.max(nowMs, noReloadBeforeMs);
            noReloadBeforeMs = dueMs + RETRY_LOAD_MS;
            loop.schedule(dueMs - nowMs, () -> {
                if (instance == null && !resigned) {
                    reload();
                }
            });
        }
        List<Runnable> refusals = List.copyOf(pendingRefusals);
        pendingRefusals.clear();
        refusals.forEach(Runnable::run);
    }

    private static boolean isLeaderChange(Throwable cause) {
        return Errors.forException(cause) == Errors.NOT_LEADER_OR_FOLLOWER;
    }

    /** Fires a shard's {@link CoordinatorTimers} from one timer of its loop. */
    private static final class TimerDriver {
        private static final long UNSET = Long.MAX_VALUE;

        private final Loop loop;
        private final CoordinatorTimers timers = new CoordinatorTimers(this::wakeBy);
        private Loop.Timer timer = () -> {};
        private long wakesAtMs = UNSET;
        private boolean stopped;

        TimerDriver(Loop loop) {
            this.loop = loop;
        }

        CoordinatorTimers timers() {
            return timers;
        }

        void stop() {
            stopped = true;
            timer.cancel();
        }

        /** A deadline that moves later, as with each heartbeat, does not reschedule the loop's timer. */
        private void wakeBy(long atMs) {
            if (stopped || atMs >= wakesAtMs) {
                return;
            }
            timer.cancel();
            wakesAtMs = atMs;
            timer = loop.schedule(Math.max(1, atMs - loop.nowMs()), () -> {
                wakesAtMs = UNSET;
                timers.runDue(Now.on(loop));
            });
        }
    }
}
