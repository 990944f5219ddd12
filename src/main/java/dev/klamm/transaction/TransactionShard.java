package dev.klamm.transaction;

import dev.klamm.capacity.ShardUsage;
import dev.klamm.coordinator.CoordinatorShard;
import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.Now;
import dev.klamm.transaction.TransactionalId.Request;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.message.ListTransactionsResponseData.TransactionState;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The transactional ids of one partition of {@code __transaction_state}. It reads no clock and does no I/O. */
final class TransactionShard implements CoordinatorShard {
    /** The error at the limit on ids. It is fatal for every client, whereas librdkafka retries POLICY_VIOLATION. */
    static final Errors NO_ROOM = Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;

    /** A name of this many characters takes about as much heap as the rest of an id, so it counts as one more. */
    private static final int CHARS_PER_ID = 256;

    private final TransactionContext context;
    private final ShardUsage usage;
    private final Map<String, TransactionMetadata> replayed = new HashMap<>();
    private final Map<String, TransactionalId> ids = new HashMap<>();
    private final CoordinatorTimers.ShardTimer expiry;
    private int coordinatorEpoch;
    private boolean unloaded;

    TransactionShard(TransactionContext context) {
        this.context = context;
        this.usage = new ShardUsage(context.capacity());
        this.expiry = context.timers().create(this::expireIdleIds);
    }

    @Override
    public void replay(
            long timestampMs, long producerId, ByteBuffer key, @Nullable ByteBuffer value, Header... headers) {
        String name = TransactionRecords.readId(key);
        if (name != null) {
            replayed.compute(name, (same, old) -> value == null ? null : TransactionRecords.readTransaction(value));
        }
    }

    @Override
    public void replayEndOfTransaction(long producerId, boolean committed) {
        // The coordinator's own records are never part of a transaction.
    }

    @Override
    public void onEpoch(int leaderEpoch) {
        coordinatorEpoch = leaderEpoch;
    }

    @Override
    public void onLoaded(Now now) {
        replayed.forEach((name, stored) -> getOrAdd(name).resume(stored, now));
        replayed.clear();
        usage.open();
        expireIdleIds(now);
    }

    @Override
    public void onUnloaded() {
        unloaded = true;
        usage.close();
        ids.values().forEach(TransactionalId::onUnloaded);
    }

    void handle(String name, TransactionRule rule, Now now, Consumer<TransactionResult<ProducerEpoch>> reply) {
        handle(name, new Request(rule, reply), ProducerEpoch.NO_ID, now);
    }

    @Nullable
    TransactionMetadata describe(String name) {
        TransactionalId id = ids.get(name);
        return id == null ? null : id.describe();
    }

    List<TransactionState> list(Predicate<TransactionMetadata> filter) {
        return ids.values().stream()
                .flatMap(id -> Stream.ofNullable(id.listedIf(filter)))
                .toList();
    }

    /** The coordinator epoch, by which partitions reject the markers of an earlier coordinator. */
    int epoch() {
        return coordinatorEpoch;
    }

    void retryWithProducerId(String name, Request request) {
        context.cluster().newProducerId((now, freshId) -> {
            if (unloaded) {
                request.refuse(Errors.NOT_COORDINATOR);
            } else if (freshId == ProducerEpoch.NO_ID) {
                request.refuse(Errors.COORDINATOR_LOAD_IN_PROGRESS);
            } else {
                handle(name, request, freshId, now);
            }
        });
    }

    void forget(String name, TransactionalId id) {
        if (ids.remove(name, id)) {
            usage.add(-weightOf(name));
        }
    }

    /** Only InitProducerId creates an id, so only it checks the limit. Other rules reject an unknown id. */
    private void handle(String name, Request request, long freshId, Now now) {
        if (request.rule() instanceof TransactionRule.Init
                && !ids.containsKey(name)
                && context.capacity().refusalOfNewEntry() != null) {
            request.refuse(NO_ROOM);
        } else {
            getOrAdd(name).handle(request, freshId, now);
        }
    }

    private static int weightOf(String name) {
        return 1 + name.length() / CHARS_PER_ID;
    }

    private TransactionalId getOrAdd(String name) {
        return ids.computeIfAbsent(name, absent -> {
            usage.add(weightOf(name));
            return new TransactionalId(name, this, context);
        });
    }

    private void expireIdleIds(Now now) {
        long idleSinceMs = now.wallMs() - context.config().idExpirationMs();
        List.copyOf(ids.values()).forEach(id -> id.expireIfIdleSince(idleSinceMs));
        expiry.set(now, context.config().expirationCheckIntervalMs());
    }
}
