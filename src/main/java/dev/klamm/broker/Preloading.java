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
 * otherwise meet one after the other. What fails here fails again where it is used. Netty's classes are left out: they
 * refer to each other in cycles, which two threads could enter from opposite ends.
 */
public final class Preloading {
    private Preloading() {}

    /** For the time in which the main thread reads the configuration. Nothing here logs, since logging is not set up. */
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

    /** For the time in which the broker waits for ZooKeeper. */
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
