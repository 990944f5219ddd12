package dev.klamm.metadata;

import dev.klamm.protocol.UpdateMetadata;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Holds this broker's current {@link ClusterImage}. Reading it takes no lock. */
public final class MetadataCache {
    private final Set<Consumer<ClusterImage>> listeners = ConcurrentHashMap.newKeySet();
    private volatile ClusterImage image = ClusterImage.EMPTY;
    private long sequence;

    public ClusterImage image() {
        return image;
    }

    /** Applies an update, unless one with a higher controller epoch, or a higher sequence in that epoch, came first. */
    public synchronized boolean update(UpdateMetadata.Request update) {
        if (update.controllerEpoch() < image.controllerEpoch()
                || (update.controllerEpoch() == image.controllerEpoch() && update.sequence() < sequence)) {
            return false;
        }
        sequence = update.sequence();
        image = image.with(update);
        listeners.forEach(listener -> listener.accept(image));
        return true;
    }

    /** Calls the listener with each new image, on the updating thread. Returns a task that unsubscribes. */
    public Runnable subscribe(Consumer<ClusterImage> listener) {
        listeners.add(listener);
        return () -> listeners.remove(listener);
    }

    /** Completes on the context with true once an image meets the condition, or with false after the timeout. */
    public Future<Boolean> await(Context context, Predicate<ClusterImage> condition, long timeoutMs) {
        var met = new CompletableFuture<Boolean>();
        Consumer<ClusterImage> check = candidate -> {
            if (condition.test(candidate)) {
                met.complete(true);
            }
        };
        Runnable unsubscribe = subscribe(check);
        check.accept(image);
        return Future.fromCompletionStage(met, context)
                .timeout(timeoutMs, TimeUnit.MILLISECONDS)
                .otherwise(false)
                .andThen(done -> unsubscribe.run());
    }
}
