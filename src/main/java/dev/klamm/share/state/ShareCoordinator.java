package dev.klamm.share.state;

import dev.klamm.capacity.Capacity;
import dev.klamm.capacity.Limit;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.coordinator.CoordinatorRuntime;
import dev.klamm.coordinator.CoordinatorTopic;
import dev.klamm.coordinator.Now;
import dev.klamm.log.io.BlockingExecutor;
import dev.klamm.loop.Loop;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.metrics.Metrics;
import dev.klamm.partition.internal.InternalLogs;
import io.vertx.core.Future;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the state of the share partitions whose partitions of {@code __share_group_state} this broker leads. Build it
 * before the broker registers. Any thread may call it. A Kafka error is part of the outcome; only a bug fails a future.
 */
public final class ShareCoordinator {
    /**
     * The components of its own broker that a coordinator uses, on its loop.
     *
     * @param topicIds gives the id of every topic that exists at some moment after the call, from ZooKeeper
     */
    public record Dependencies(
            int brokerId,
            MetadataCache metadata,
            Metrics metrics,
            InternalLogs logs,
            Supplier<Future<Set<Uuid>>> topicIds) {}

    private final Loop loop;
    private final Dependencies dependencies;
    private final long sweepIntervalMs;
    private final CoordinatorRuntime<ShareStateShard> runtime;
    /** Null until this broker first leads a partition of the topic. */
    private Loop.@Nullable Timer nextSweep;

    private boolean closed;

    public ShareCoordinator(BrokerConfig config, Dependencies dependencies, Loop loop, BlockingExecutor workers) {
        this.loop = loop;
        this.dependencies = dependencies;
        this.sweepIntervalMs = config.get(Settings.SHARE_COORDINATOR_STATE_TOPIC_PRUNE_INTERVAL_MS);
        Capacity capacity = Capacity.of(
                Limit.SHARE_STATE_BYTES,
                config,
                () -> CoordinatorTopic.heapShare(
                        dependencies.metadata().image(),
                        InternalTopic.SHARE_GROUP_STATE,
                        dependencies.brokerId(),
                        Limit.heapBytesForLimits()));
        capacity.exportTo(dependencies.metrics());
        var topic = new CoordinatorTopic(
                InternalTopic.SHARE_GROUP_STATE,
                Math.min(
                        config.get(Settings.MESSAGE_MAX_BYTES),
                        config.get(Settings.SHARE_COORDINATOR_STATE_TOPIC_SEGMENT_BYTES)),
                config.get(Settings.SHARE_COORDINATOR_WRITE_TIMEOUT_MS),
                config.get(Settings.SHARE_COORDINATOR_LOAD_BUFFER_SIZE));
        this.runtime = new CoordinatorRuntime<>(
                loop, workers, dependencies.logs(), dependencies.metadata(), topic, (writer, timers) -> {
                    if (nextSweep == null) {
                        sweepLater();
                    }
                    return new ShareStateShard(writer, capacity);
                });
        runtime.followLeadership();
    }

    public Future<StateOutcome> run(StateCall call) {
        String flaw = call.flaw();
        if (flaw != null) {
            return Future.succeededFuture(new StateOutcome(Errors.INVALID_REQUEST, flaw, null));
        }
        return runtime.run(
                call.key().coordinatorKey(),
                StateOutcome::refusal,
                (shard, now, reply) -> shard.handle(call, now, reply));
    }

    /**
     * As {@link #run}, with Kafka's errors for a partition that is unknown here and for missing state. A {@link
     * ShareStateStore} gets neither: this broker's metadata may lag, and it must tell missing state from a bad request.
     */
    public Future<StateOutcome> runAsKafka(StateCall call) {
        StateOperation operation = call.operation();
        boolean isRead = operation instanceof StateOperation.Read;
        if (isRead || operation instanceof StateOperation.Write) {
            return run(call)
                    .map(outcome -> outcome.equals(isRead ? StateOutcome.DONE : StateOutcome.NO_STATE_TO_WRITE)
                            ? new StateOutcome(Errors.INVALID_REQUEST, StateOutcome.NO_STATE_TO_WRITE.message(), null)
                            : outcome);
        }
        TopicInfo topic = dependencies.metadata().image().topic(call.key().topicId());
        boolean exists =
                topic != null && topic.partitions().containsKey(call.key().partition());
        return exists || call.flaw() != null
                ? run(call)
                : Future.succeededFuture(StateOutcome.refusal(Errors.UNKNOWN_TOPIC_OR_PARTITION));
    }

    /** To be called on the loop. */
    public void close() {
        closed = true;
        if (nextSweep != null) {
            nextSweep.cancel();
        }
        runtime.close();
    }

    private void sweepLater() {
        if (!closed) {
            nextSweep = loop.schedule(
                    sweepIntervalMs,
                    () -> sweep().onComplete(done -> {
                        UnexpectedErrors.stopBrokerIfError(done.cause());
                        sweepLater();
                    }));
        }
    }

    /**
     * Removes the state of deleted topics. The metadata may lag, so it only says when to ask ZooKeeper. A topic exists before
     * its state does and no id is used again, so one that ZooKeeper lacks after we have seen its state is gone for good.
     */
    private Future<?> sweep() {
        return runtime.<Set<Uuid>>runOnAll(error -> Set.of(), (shard, now, reply) -> reply.accept(shard.topicIds()))
                .compose(idsByShard -> {
                    Set<Uuid> missing = new HashSet<>();
                    idsByShard.forEach(missing::addAll);
                    missing.removeIf(id -> dependencies.metadata().image().topic(id) != null);
                    if (missing.isEmpty()) {
                        return Future.succeededFuture();
                    }
                    return dependencies.topicIds().get().onSuccess(existing -> {
                        missing.removeAll(existing);
                        runtime.tellAll(shard -> shard.onTopicsDeleted(missing, Now.on(loop)));
                    });
                });
    }
}
