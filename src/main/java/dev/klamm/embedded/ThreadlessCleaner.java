package dev.klamm.embedded;

import io.vertx.core.impl.CleanerProvider;
import java.lang.ref.Cleaner;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/**
 * Vert.x starts a {@link Cleaner} thread that never ends, to close leaked clients, and has no setting against it. A
 * broker leaks none. So while embedded brokers run, Vert.x's cleaner is one whose thread exits at once.
 */
final class ThreadlessCleaner {
    private static int brokers;
    private static @Nullable Cleaner installed;

    private ThreadlessCleaner() {}

    static synchronized void onStarting() {
        if (brokers++ == 0) {
            installed = Cleaner.create(work -> new Thread(() -> {}));
            replace(null, installed);
        }
    }

    static synchronized void onStopped() {
        if (--brokers == 0) {
            replace(installed, null);
            installed = null;
        }
    }

    /** Leaves a cleaner in place that Vert.x has already created for the application. */
    private static void replace(@Nullable Cleaner expected, @Nullable Cleaner next) {
        try {
            Field field = CleanerProvider.class.getDeclaredField("cleaner");
            field.setAccessible(true);
            CleanerProvider provider = CleanerProvider.INSTANCE;
            synchronized (provider) {
                if (field.get(provider) == expected) {
                    field.set(provider, next);
                }
            }
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This is not the version of Vert.x that Klamm was built with.", e);
        }
    }
}
