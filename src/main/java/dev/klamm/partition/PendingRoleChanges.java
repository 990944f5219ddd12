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
 * The controller's orders that one shard is carrying out, one at most for each partition. An order whose directory
 * stalls is answered with {@link #STALLED}, so that it holds up no other partition. Its work stays open until the disk
 * wakes, and until then the partition takes no other order.
 */
final class PendingRoleChanges {
    /** The controller repeats an order that gets this answer. */
    static final Errors STALLED = Errors.REPLICA_NOT_AVAILABLE;

    private final LogSource logs;
    private final Map<TopicPartition, Promise<Errors>> open = new LinkedHashMap<>();

    PendingRoleChanges(LogSource logs) {
        this.logs = logs;
    }

    /** Whether an order would get {@link #STALLED} at once. */
    boolean isBlocked(TopicPartition partition) {
        return wasGivenUp(partition) || logs.isStalled(partition);
    }

    /** Whether the partition's open order has had its answer, so that later ones may have been refused since. */
    boolean wasGivenUp(TopicPartition partition) {
        Promise<Errors> answer = open.get(partition);
        return answer != null && answer.future().isComplete();
    }

    Future<Errors> carryOut(TopicPartition partition, Supplier<Future<Errors>> order) {
        if (isBlocked(partition)) {
            return Future.succeededFuture(STALLED);
        }
        Future<Errors> work = order.get();
        Promise<Errors> answer = Promise.promise();
        open.put(partition, answer);
        work.onComplete((result, failure) -> {
            open.remove(partition, answer);
            if (!answer.future().isComplete()) {
                answer.complete(result, failure);
            }
        });
        return answer.future();
    }

    void onStallsChanged() {
        for (TopicPartition partition : List.copyOf(open.keySet())) {
            Promise<Errors> answer = open.get(partition);
            if (answer != null && logs.isStalled(partition)) {
                answer.tryComplete(STALLED);
            }
        }
    }
}
