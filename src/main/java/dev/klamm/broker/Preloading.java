package dev.klamm.broker;

import dev.klamm.protocol.Apis;
import io.vertx.core.json.Json;
import java.lang.invoke.MethodHandles;
import org.apache.kafka.common.protocol.Errors;

/**
 * Initialises, on a spare core, large classes that the start would otherwise meet one after the other. Netty's are left
 * out: they refer to each other in cycles, which two threads could enter from opposite ends.
 */
final class Preloading {
    private Preloading() {}

    static void run() {
        try {
            MethodHandles.lookup().ensureInitialized(Json.class);
            MethodHandles.lookup().ensureInitialized(Apis.class);
            MethodHandles.lookup().ensureInitialized(Errors.class);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }
}
