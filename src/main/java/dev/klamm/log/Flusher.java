package dev.klamm.log;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import org.jspecify.annotations.Nullable;

/** Runs one flush of a log at a time. Those who ask while it runs share the next one. Used on the owner's thread. */
final class Flusher {
    private final LogFiles files;
    private final Errands errands;
    private boolean running;
    private @Nullable Promise<Void> next;

    Flusher(LogFiles files, Errands errands) {
        this.files = files;
        this.errands = errands;
    }

    Future<Void> flush() {
        Promise<Void> mine = next == null ? Promise.promise() : next;
        next = mine;
        startNext();
        return mine.future();
    }

    private void startNext() {
        Promise<Void> waiting = next;
        if (running || waiting == null) {
            return;
        }
        running = true;
        next = null;
        errands.perform(files::flush).onComplete(outcome -> {
            running = false;
            startNext();
            waiting.handle(outcome);
        });
    }
}
