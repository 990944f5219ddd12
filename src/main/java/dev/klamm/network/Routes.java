package dev.klamm.network;

import dev.klamm.metrics.Metrics;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The routes by API key. Immutable. */
final class Routes {
    private final @Nullable Route<?, ?>[] byKey = new Route<?, ?>[Byte.MAX_VALUE + 1];

    Routes(List<? extends RequestHandler<?, ?>> handlers, Metrics metrics) {
        for (RequestHandler<?, ?> handler : handlers) {
            if (byKey[handler.api().key()] != null) {
                throw new IllegalArgumentException(handler.api() + " has two handlers");
            }
            byKey[handler.api().key()] = new Route<>(handler, metrics);
        }
    }

    @Nullable
    Route<?, ?> find(short key) {
        return key >= 0 && key < byKey.length ? byKey[key] : null;
    }
}
