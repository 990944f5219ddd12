package dev.klamm.partition;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.apache.kafka.common.protocol.Errors;

/** The produces that wait for one partition. Their number is bounded by the connections' requests in flight. */
final class ProducePurgatory {
    private record Waiter(long offset, long deadlineMs, Promise<Void> committed) {}

    /** In arrival order, which is offset order except for retries. So a retry may wait a little longer than needed. */
    private final Queue<Waiter> waiters = new ArrayDeque<>(0);

    boolean isEmpty() {
        return waiters.isEmpty();
    }

    Future<Void> await(long offset, long deadlineMs) {
        var waiter = new Waiter(offset, deadlineMs, Promise.promise());
        waiters.add(waiter);
        return waiter.committed.future();
    }

    void completeUpTo(long offset) {
        while (!waiters.isEmpty() && waiters.element().offset <= offset) {
            waiters.remove().committed.complete();
        }
    }

    void expire(long nowMs) {
        List<Waiter> late = new ArrayList<>();
        waiters.removeIf(waiter -> waiter.deadlineMs <= nowMs && late.add(waiter));
        late.forEach(waiter -> waiter.committed.fail(Errors.REQUEST_TIMED_OUT.exception()));
    }

    void failAll(Errors error) {
        while (!waiters.isEmpty()) {
            waiters.remove().committed.fail(error.exception());
        }
    }
}
