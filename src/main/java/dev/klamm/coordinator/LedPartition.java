package dev.klamm.coordinator;

import dev.klamm.log.Disk;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.Guard;
import dev.klamm.loop.Loop;
import dev.klamm.loop.Unexpected;
import dev.klamm.partition.InternalLogs;
import dev.klamm.partition.Marker;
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
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A partition that this broker leads. It loads a shard, and loads another whenever that one may differ from the log. */
final class LedPartition<S extends Shard> {
    private static final Logger LOG = LoggerFactory.getLogger(LedPartition.class);

    /** Most loads take moments, and a request that waits them out spares its client a back-off. */
    private static final long HOLD_REQUESTS_MS = 1000;

    private static final long RETRY_LOAD_MS = 1000;

    private enum Work {
        LOAD,
        WRITE
    }

    /** One shard with what serves it. All three end together. */
    private record Life<S>(S shard, PartitionJournal journal, AlarmTimer timer) {}

    private final Loop loop;
    private final Guard guard;
    private final Disk workers;
    private final InternalLogs logs;
    private final StateTopic topic;
    private final TopicPartition partition;
    private final BiFunction<Journal, Alarms, S> newShard;
    private final List<Consumer<S>> awaitingLoad = new ArrayList<>();

    /** A refusal for each operation that has not answered. A shard that has thrown may have lost track of some. */
    private final Set<Runnable> unanswered = new LinkedHashSet<>();

    private final FaultLog faults = new FaultLog(LOG);
    private int leaderEpoch;
    private @Nullable Life<S> life;
    private boolean loaded;
    private boolean resigned;
    /** A shard that throws again and again is loaded no more often than a failed load is retried. */
    private long noReloadBeforeMs = Long.MIN_VALUE;

    private Promise<Void> held = Promise.promise();
    private Future<Void> earlierWrites = Future.succeededFuture();

    LedPartition(
            Loop loop,
            Disk workers,
            InternalLogs logs,
            StateTopic topic,
            TopicPartition partition,
            BiFunction<Journal, Alarms, S> newShard) {
        this.loop = loop;
        this.guard = new Guard(loop, this::onUnexpected);
        this.workers = workers;
        this.logs = logs;
        this.topic = topic;
        this.partition = partition;
        this.newShard = newShard;
    }

    void onLeader(int newEpoch) {
        // With no epoch in between, nobody else can have written, and the shard stays true.
        boolean unbroken = loaded && (newEpoch == leaderEpoch || newEpoch == leaderEpoch + 1);
        leaderEpoch = newEpoch;
        if (unbroken) {
            whenLoaded(shard -> shard.onEpoch(newEpoch));
        } else {
            reload();
        }
    }

    boolean isLoaded() {
        return loaded;
    }

    /** For a partition whose shard is loaded. */
    <R> Future<R> run(Function<Errors, R> refusal, Shards.Operation<S, R> operation) {
        S shard = Objects.requireNonNull(life).shard();
        Promise<R> answer = Promise.promise();
        Runnable refuse = () -> answer.tryComplete(refusal.apply(Errors.NOT_COORDINATOR));
        unanswered.add(refuse);
        guard.run(() -> operation.run(shard, Now.on(loop), result -> {
            unanswered.remove(refuse);
            answer.tryComplete(result);
        }));
        return answer.future();
    }

    /** Completes once the load has ended, or has gone on for too long to keep requests waiting. */
    Future<Void> held() {
        return held.future();
    }

    void whenLoaded(Consumer<S> action) {
        Life<S> present = life;
        if (loaded && present != null) {
            guard.run(() -> action.accept(present.shard()));
        } else {
            awaitingLoad.add(action);
        }
    }

    /** For a partition whose shard is loaded. */
    void writeMarker(Marker marker, Consumer<Errors> reply) {
        Life<S> present = Objects.requireNonNull(life);
        present.journal().writeMarker(marker, (error, now) -> {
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
        Life<S> ended = life;
        boolean served = loaded;
        life = null;
        loaded = false;
        if (ended != null && served) {
            ended.timer().stop();
            guard.run(ended.shard()::onUnloaded);
            earlierWrites = ended.journal().close();
        }
        held.tryComplete();
    }

    private void reload() {
        unload();
        Promise<Void> hold = Promise.promise();
        held = hold;
        loop.schedule(HOLD_REQUESTS_MS, hold::tryComplete);
        load();
    }

    private void load() {
        var timer = new AlarmTimer(guard);
        var journal = new PartitionJournal(guard, topic.sharedBatchBytes(), new Appends(), this::onUnknownOutcome);
        var next = new Life<>(newShard.apply(journal, timer.alarms()), journal, timer);
        life = next;
        var loader = new PartitionLoader(workers, logs, topic, partition, leaderEpoch, next.shard());
        earlierWrites
                .compose(settled -> loader.load())
                .onComplete(done -> guard.run(() -> onLoaded(next)), cause -> retry(next, cause));
    }

    private void onLoaded(Life<S> candidate) {
        if (!candidate.equals(life)) {
            return;
        }
        loaded = true;
        faults.ended(Work.LOAD, "{} can be loaded again.", partition);
        candidate.shard().onEpoch(leaderEpoch);
        candidate.shard().onLoaded(Now.on(loop));
        List<Consumer<S>> events = List.copyOf(awaitingLoad);
        awaitingLoad.clear();
        events.forEach(this::whenLoaded);
        held.tryComplete();
    }

    private void retry(Life<S> failed, Throwable cause) {
        Unexpected.stopBrokerIfError(cause);
        if (!failed.equals(life)) {
            return;
        }
        if (!isLeaderChange(cause)) {
            faults.warn(Work.LOAD, "Cannot load {} yet, and will keep trying: {}", partition, cause.toString());
        }
        loop.schedule(RETRY_LOAD_MS, () -> {
            if (failed.equals(life)) {
                load();
            }
        });
    }

    private final class Appends implements PartitionJournal.Target {
        @Override
        public Future<?> append(ByteBuffer batch) {
            return logs.appendCommitted(partition, leaderEpoch, batch, topic.commitTimeoutMs())
                    .onSuccess(written -> faults.ended(Work.WRITE, "{} takes writes again.", partition));
        }

        @Override
        public Future<?> append(Marker marker) {
            return logs.appendMarker(partition, leaderEpoch, marker, topic.commitTimeoutMs());
        }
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

    /** What the shard holds may be half changed, and the log has all that was answered. */
    private void onUnexpected(Throwable cause) {
        faults.error(partition, "Loading {} again, after an unexpected failure.", partition, cause);
        if (life != null) {
            unload();
            long nowMs = loop.nowMs();
            long dueMs = Math.max(nowMs, noReloadBeforeMs);
            noReloadBeforeMs = dueMs + RETRY_LOAD_MS;
            loop.schedule(dueMs - nowMs, () -> {
                if (life == null && !resigned) {
                    reload();
                }
            });
        }
        List<Runnable> refusals = List.copyOf(unanswered);
        unanswered.clear();
        refusals.forEach(Runnable::run);
    }

    private static boolean isLeaderChange(Throwable cause) {
        return Errors.forException(cause) == Errors.NOT_LEADER_OR_FOLLOWER;
    }
}
