package dev.klamm.share.state;

import dev.klamm.capacity.Capacity;
import dev.klamm.capacity.ShardUsage;
import dev.klamm.coordinator.CoordinatorShard;
import dev.klamm.coordinator.CoordinatorWriter;
import dev.klamm.coordinator.Now;
import dev.klamm.metadata.InternalTopic;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The share partitions of one partition of {@code __share_group_state}. It holds only what is committed: each key has one
 * write in flight, and its further changes wait. It reads no clock and does no I/O.
 */
final class ShareStateShard implements CoordinatorShard {
    /** A snapshot with this many batches, and the longest group id, still fits the default {@code max.message.bytes}. */
    static final int MAX_BATCHES = 50_000;

    /** However full the heap is, a share partition may have this many batches, so that an ordinary queue goes on. */
    static final int RESERVED_BATCHES = 16;

    /** A leader has one write in flight, so more than a few wait only if callers repeat themselves. */
    static final int MAX_WAITING_FOR_KEY = 32;

    private static final int KEY_HEAP_BYTES = 300;
    private static final int BATCH_HEAP_BYTES = 40;

    private final CoordinatorWriter writer;
    private final LeadershipCheck leadership;
    private final Capacity capacity;
    private final ShardUsage usage;
    private final Map<ShareKey, ShareSnapshot> snapshots = new LinkedHashMap<>();
    /** Has an entry for each key with a write in flight. */
    private final Map<ShareKey, Deque<Consumer<Now>>> waiting = new HashMap<>();

    ShareStateShard(CoordinatorWriter writer, Capacity capacity) {
        this.writer = writer;
        this.leadership = new LeadershipCheck(writer);
        this.capacity = capacity;
        this.usage = new ShardUsage(capacity);
    }

    /** For a call that has no {@link StateCall#flaw}. */
    void handle(StateCall call, Now now, Consumer<StateOutcome> reply) {
        ShareKey key = call.key();
        ShareSnapshot stored = snapshots.get(key);
        StateOperation operation = call.operation();
        Deque<Consumer<Now>> queue = waiting.get(key);
        if (operation instanceof StateOperation.Summarize) {
            leadership.confirm(StateOutcome.of(stored == null ? null : stored.summary()), reply);
        } else if (queue != null && queue.size() >= MAX_WAITING_FOR_KEY) {
            reply.accept(StateOutcome.refusal(Errors.COORDINATOR_NOT_AVAILABLE));
        } else if (queue != null) {
            queue.add(later -> handle(call, later, reply));
        } else if (operation instanceof StateOperation.Write write) {
            write(key, stored, write.update(), now, reply);
        } else if (operation instanceof StateOperation.Read read) {
            read(key, stored, read.leaderEpoch(), now, reply);
        } else if (operation instanceof StateOperation.Initialize initialize) {
            initialize(key, stored, initialize, now, reply);
        } else if (stored != null && stored.state().stateEpoch() < ((StateOperation.Delete) operation).belowEpoch()) {
            store(key, null, StateOutcome.DONE, now, reply);
        } else {
            leadership.confirm(StateOutcome.DONE, reply);
        }
    }

    Set<Uuid> topicIds() {
        Set<Uuid> ids = new HashSet<>();
        snapshots.keySet().forEach(key -> ids.add(key.topicId()));
        return ids;
    }

    /** Whatever cannot be deleted now is found by the next sweep. */
    void onTopicsDeleted(Set<Uuid> topicIds, Now now) {
        for (ShareKey key : List.copyOf(snapshots.keySet())) {
            if (topicIds.contains(key.topicId())) {
                handle(new StateCall(key, StateOperation.Delete.ANY), now, outcome -> {});
            }
        }
    }

    @Override
    public void replay(
            long timestampMs, long producerId, ByteBuffer keyBytes, @Nullable ByteBuffer value, Header... headers) {
        ShareKey key = ShareStateRecords.readKey(keyBytes);
        if (key != null) {
            apply(key, value == null ? null : ShareStateRecords.readValue(value));
        }
    }

    /** No transaction writes to this topic. */
    @Override
    public void replayEndOfTransaction(long producerId, boolean committed) {}

    @Override
    public void onLoaded(Now now) {
        usage.open();
    }

    /** Each waiting call is behind a write. The writer fails that one, and then those of the calls. */
    @Override
    public void onUnloaded() {
        usage.close();
    }

    private void initialize(
            ShareKey key,
            @Nullable ShareSnapshot stored,
            StateOperation.Initialize wanted,
            Now now,
            Consumer<StateOutcome> reply) {
        String noRoom = stored == null ? capacity.refusalOfNewEntry() : null;
        if (noRoom != null) {
            leadership.confirm(new StateOutcome(Errors.POLICY_VIOLATION, noRoom, null), reply);
        } else if (stored == null || stored.state().stateEpoch() < wanted.stateEpoch()) {
            var initial = ShareSnapshot.initial(stored, wanted.stateEpoch(), wanted.startOffset(), now.wallMs());
            store(key, initial, StateOutcome.DONE, now, reply);
        } else if (stored.state().stateEpoch() == wanted.stateEpoch()) {
            leadership.confirm(StateOutcome.DONE, reply);
        } else {
            leadership.confirm(StateOutcome.refusal(Errors.FENCED_STATE_EPOCH), reply);
        }
    }

    private void read(
            ShareKey key, @Nullable ShareSnapshot stored, int leaderEpoch, Now now, Consumer<StateOutcome> reply) {
        if (stored == null) {
            leadership.confirm(StateOutcome.DONE, reply);
        } else if (leaderEpoch < stored.leaderEpoch()) {
            leadership.confirm(StateOutcome.refusal(Errors.FENCED_LEADER_EPOCH), reply);
        } else {
            store(key, stored.readIn(leaderEpoch), StateOutcome.of(stored.state()), now, reply);
        }
    }

    private void write(
            ShareKey key, @Nullable ShareSnapshot stored, ShareUpdate update, Now now, Consumer<StateOutcome> reply) {
        if (stored == null) {
            leadership.confirm(StateOutcome.NO_STATE_TO_WRITE, reply);
        } else if (update.leaderEpoch() < stored.leaderEpoch()) {
            leadership.confirm(StateOutcome.refusal(Errors.FENCED_LEADER_EPOCH), reply);
        } else if (update.stateEpoch() != stored.state().stateEpoch()) {
            leadership.confirm(StateOutcome.refusal(Errors.FENCED_STATE_EPOCH), reply);
        } else {
            ShareSnapshot next = stored.with(update);
            String noRoom = refusalOfGrowth(
                    stored.state().batches().size(), next.state().batches().size());
            if (noRoom == null) {
                store(key, next, StateOutcome.DONE, now, reply);
            } else {
                leadership.confirm(new StateOutcome(Errors.POLICY_VIOLATION, noRoom, null), reply);
            }
        }
    }

    private @Nullable String refusalOfGrowth(int batchesBefore, int batchesAfter) {
        if (batchesAfter > MAX_BATCHES) {
            return "A share partition's records would be in more than " + MAX_BATCHES
                    + " ranges of different states. Produce smaller batches, or use share.acquire.mode=record_limit.";
        }
        boolean grows = batchesAfter > Math.max(batchesBefore, RESERVED_BATCHES);
        return grows && capacity.isReserveUsedUp() ? capacity.refusalOfNewEntry() : null;
    }

    private void store(
            ShareKey key, @Nullable ShareSnapshot next, StateOutcome outcome, Now now, Consumer<StateOutcome> reply) {
        // Counted from now, or any number of writes could pass the limit together.
        long growthBytes = Math.max(0, heapBytes(key, next) - heapBytes(key, snapshots.get(key)));
        usage.add(growthBytes);
        Deque<Consumer<Now>> queue = new ArrayDeque<>(0);
        waiting.put(key, queue);
        writer.write(List.of(ShareStateRecords.record(key, next, now.wallMs())), (error, later) -> {
            usage.add(-growthBytes);
            if (error == Errors.NONE) {
                apply(key, next);
            }
            waiting.remove(key);
            reply.accept(error == Errors.NONE ? outcome : failureOfWrite(error));
            queue.forEach(call -> call.accept(later));
        });
    }

    private static StateOutcome failureOfWrite(Errors error) {
        return error == Errors.MESSAGE_TOO_LARGE
                ? new StateOutcome(
                        error,
                        "A share partition's state is too large for a record. Raise max.message.bytes and segment.bytes of "
                                + InternalTopic.SHARE_GROUP_STATE + ".",
                        null)
                : StateOutcome.refusal(error);
    }

    private void apply(ShareKey key, @Nullable ShareSnapshot next) {
        ShareSnapshot before = next == null ? snapshots.remove(key) : snapshots.put(key, next);
        usage.add(heapBytes(key, next) - heapBytes(key, before));
    }

    private static long heapBytes(ShareKey key, @Nullable ShareSnapshot snapshot) {
        return snapshot == null
                ? 0
                : KEY_HEAP_BYTES
                        + 2L * key.groupId().length()
                        + (long) BATCH_HEAP_BYTES * snapshot.state().batches().size();
    }
}
