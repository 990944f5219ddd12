package dev.klamm.partition;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;

/**
 * The LeaderAndIsr and StopReplica changes that one replica manager is applying, at most one for each partition. A
 * change whose directory stalls gets {@link #STALLED}, so that it holds up no other partition. Its work stays pending
 * until the disk responds, and until then the partition accepts no other change.
 */
final class PendingRoleChanges {
    /** The error for a stalled directory, and also for a full disk. The controller repeats the request. */
    static final Errors STALLED = Errors.REPLICA_NOT_AVAILABLE;

    private final LogSource logs;
    private final Map<TopicPartition, Promise<Errors>> pending = new LinkedHashMap<>();

    PendingRoleChanges(LogSource logs) {
        this.logs = logs;
    }

    /** Whether a change would get {@link #STALLED} at once. */
    boolean isBlocked(TopicPartition partition) {
        return wasGivenUp(partition) || logs.isStalled(partition);
    }

    /** Whether the pending change already got {@link #STALLED}, so that later ones may have been rejected since. */
    boolean wasGivenUp(TopicPartition partition) {
        Promise<Errors> response = pending.get(partition);
        return response != null && response.future().isComplete();
    }

    Future<Errors> apply(TopicPartition partition, Supplier<Future<Errors>> change) {
        if (isBlocked(partition)) {
            return Future.succeededFuture(STALLED);
        }
        Future<Errors> work = change.get();
        Promise<Errors> response = Promise.promise();
        pending.put(partition, response);
        work.onComplete((result, failure) -> {
            pending.remove(partition, response);
            if (!response.future().isComplete()) {
                response.complete(result, failure);
            }
        });
        return response.future();
    }

    void onStallsChanged() {
        for (TopicPartition partition : List.copyOf(pending.keySet())) {
            Promise<Errors> response = pending.get(partition);
            if (response != null && logs.isStalled(partition)) {
                response.tryComplete(STALLED);
            }
        }
    }
}
