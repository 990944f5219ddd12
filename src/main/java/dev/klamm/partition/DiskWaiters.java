package dev.klamm.partition;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.KafkaStorageException;

/**
 * The requests that wait for one replica's disk. When its directory stalls they fail, so that their connections can
 * serve other partitions. The disk work itself cannot be cancelled: it keeps its place in the {@link LogQueue}, so
 * nothing overtakes it when the disk responds again.
 */
public final class DiskWaiters {
    private final Set<Promise<?>> waiting = new LinkedHashSet<>();
    private boolean stalled;

    /** Clients refresh their metadata after this error, and retry. */
    static KafkaStorageException refusal() {
        return new KafkaStorageException("The disk of this replica does not answer.");
    }

    boolean isStalled() {
        return stalled;
    }

    void setStalled(boolean now) {
        stalled = now;
        if (now) {
            List<Promise<?>> refused = List.copyOf(waiting);
            waiting.clear();
            refused.forEach(wait -> wait.tryFail(refusal()));
        }
    }

    /** During a stall, fails without starting the work. */
    public <T> Future<T> unlessStalled(Supplier<Future<T>> work) {
        return stalled ? Future.failedFuture(refusal()) : await(work.get());
    }

    <T> Future<T> await(Future<T> work) {
        return await(work, late -> {});
    }

    /** {@code discard} gets a result that arrives after a stall has failed the returned future. */
    <T> Future<T> await(Future<T> work, Consumer<T> discard) {
        if (work.isComplete()) {
            return work;
        }
        Promise<T> wait = Promise.promise();
        if (stalled) {
            wait.fail(refusal());
        } else {
            waiting.add(wait);
        }
        work.onComplete((result, failure) -> {
            waiting.remove(wait);
            if (failure != null) {
                wait.tryFail(failure);
            } else if (!wait.tryComplete(result) && result != null) {
                discard.accept(result);
            }
        });
        return wait.future();
    }
}
