package dev.klamm.embedded;

import io.vertx.core.impl.CleanerProvider;
import java.lang.ref.Cleaner;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/**
 * Vert.x starts a thread that never ends, to close the clients that an application forgets, and has no setting against
 * it. A broker forgets none. So while embedded brokers run, Vert.x is lent a cleaner with no thread.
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

    /** A cleaner that Vert.x has made for the application stays. */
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
