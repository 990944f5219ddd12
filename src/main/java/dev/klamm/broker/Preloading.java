package dev.klamm.broker;

import dev.klamm.protocol.Apis;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.json.Json;
import java.lang.invoke.MethodHandles;
import java.nio.channels.spi.SelectorProvider;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Mac;
import org.apache.kafka.common.protocol.Errors;

/**
 * Initialises, on a spare core, parts of the JDK and of libraries that are slow on first use, and that the start would
 * otherwise load in sequence. What fails here fails again where it is used. Netty's classes are left out: their static
 * initialisers form cycles, in which two threads could deadlock.
 */
public final class Preloading {
    private Preloading() {}

    /** Runs while the main thread reads the configuration. Nothing here may log, since logging is not set up yet. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public static void startWithJdk() {
        Blocking.inBackground("klamm-preload-jdk", () -> {
            new SecureRandom().nextInt();
            SelectorProvider.provider();
            initialize(FileSystemOptions.class);
            try {
                return Mac.getInstance("HmacSHA256");
            } catch (GeneralSecurityException e) {
                throw new IllegalStateException(e);
            }
        });
    }

    /** Runs while the broker waits for ZooKeeper. */
    static void run() {
        initialize(Json.class, Apis.class, Errors.class);
    }

    private static void initialize(Class<?>... classes) {
        try {
            for (Class<?> each : classes) {
                MethodHandles.lookup().ensureInitialized(each);
            }
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }
}
