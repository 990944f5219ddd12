package dev.klamm.transaction;

import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.Now;
import dev.klamm.loop.Backoff;
import dev.klamm.loop.FaultLog;
import dev.klamm.partition.TxnMarker;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes one transaction's marker to each of its partitions, and retries until all have it. */
final class MarkerDelivery {
    private static final Logger LOG = LoggerFactory.getLogger(MarkerDelivery.class);
    private static final FaultLog FAULTS = new FaultLog(LOG);

    static final long FIRST_RETRY_MS = 20;
    static final long LONGEST_RETRY_MS = 500;
    /** A partition missing from the metadata counts as deleted after this long. Until then the metadata may lag. */
    static final long UNKNOWN_PARTITION_TIMEOUT_MS = 5_000;

    private final TransactionContext context;
    private final Supplier<TxnMarker> marker;
    private final Consumer<Now> onDone;
    private final Set<TopicPartition> missing;
    private final CoordinatorTimers.ShardTimer retry;
    private List<TopicPartition> toSend;
    private long startedMs;
    private final Backoff backoff = new Backoff(FIRST_RETRY_MS, LONGEST_RETRY_MS);
    private boolean cancelled;

    /** {@code marker} is called for each attempt, since the coordinator epoch may have risen. */
    MarkerDelivery(
            TransactionContext context,
            Set<TopicPartition> partitions,
            Supplier<TxnMarker> marker,
            Consumer<Now> onDone) {
        this.context = context;
        this.marker = marker;
        this.onDone = onDone;
        this.missing = new HashSet<>(partitions);
        this.toSend = new ArrayList<>();
        PartitionsByTopic.of(partitions)
                .forEach((topic, indexes) -> indexes.forEach(index -> toSend.add(new TopicPartition(topic, index))));
        this.retry = context.timers().create(now -> sendDue());
    }

    Set<TopicPartition> missing() {
        return missing;
    }

    void start(Now now) {
        startedMs = now.monotonicMs();
        if (missing.isEmpty()) {
            onDone.accept(now);
        } else {
            sendDue();
        }
    }

    void cancel() {
        cancelled = true;
        retry.cancel();
    }

    private void sendDue() {
        List<TopicPartition> partitions = toSend;
        toSend = new ArrayList<>();
        TxnMarker current = marker.get();
        for (TopicPartition partition : partitions) {
            context.cluster().writeMarker(partition, current, (error, now) -> onResponse(partition, error, now));
        }
    }

    private void onResponse(TopicPartition partition, Errors error, Now now) {
        if (cancelled) {
            return;
        }
        if (needsNoRetry(partition, error, now)) {
            FAULTS.ended(partition, "{} takes the markers of transactions again.", partition);
            missing.remove(partition);
            if (missing.isEmpty()) {
                onDone.accept(now);
            }
            return;
        }
        context.meters().onMarkerRetry();
        if (now.monotonicMs() - startedMs >= FaultLog.FAILOVER_MS) {
            FAULTS.warn(partition, "A transaction cannot end, since {} does not take its marker: {}", partition, error);
        }
        if (toSend.isEmpty()) {
            retry.set(now, backoff.nextMs());
        }
        toSend.add(partition);
    }

    /** TRANSACTION_COORDINATOR_FENCED is retried: this shard is about to be unloaded, or to get its new epoch. */
    private boolean needsNoRetry(TopicPartition partition, Errors error, Now now) {
        if (error == Errors.INVALID_PRODUCER_EPOCH) {
            LOG.info("{} has already moved past the transaction that {} ends.", partition, marker.get());
            return true;
        }
        return error == Errors.NONE
                || (error == Errors.UNKNOWN_TOPIC_OR_PARTITION
                        && now.monotonicMs() - startedMs >= UNKNOWN_PARTITION_TIMEOUT_MS);
    }
}
