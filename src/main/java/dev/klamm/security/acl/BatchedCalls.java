package dev.klamm.security.acl;

import static io.vertx.core.Future.succeededFuture;

import io.vertx.core.Future;
import java.util.List;
import java.util.function.Function;

/** Makes many calls to ZooKeeper, a bounded number at a time, so that none times out in the queue. */
final class BatchedCalls {
    private BatchedCalls() {}

    static <T> Future<?> run(List<T> items, int atOnce, Function<T, Future<?>> call) {
        Future<?> previous = succeededFuture();
        for (int from = 0; from < items.size(); from += atOnce) {
            List<T> batch = items.subList(from, Math.min(items.size(), from + atOnce));
            previous =
                    previous.compose(done -> Future.all(batch.stream().map(call).toList()));
        }
        return previous;
    }
}
