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
 * Those who wait for one replica's disk. When its directory stalls they get an error, so that their connections go on
 * with other partitions. The work itself cannot be called back: it keeps its place in the {@link LogQueue}, and so
 * nothing overtakes it when the disk wakes.
 */
public final class DiskWaiters {
    private final Set<Promise<?>> waiting = new LinkedHashSet<>();
    private boolean stalled;

    /** Clients look for the leader again after this error, and retry. */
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

    /** Starts nothing during a stall. */
    public <T> Future<T> unlessStalled(Supplier<Future<T>> work) {
        return stalled ? Future.failedFuture(refusal()) : await(work.get());
    }

    <T> Future<T> await(Future<T> work) {
        return await(work, late -> {});
    }

    /** {@code discard} gets a result that comes after the refusal. */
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
