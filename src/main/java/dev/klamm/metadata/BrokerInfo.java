package dev.klamm.metadata;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A live broker. */
public record BrokerInfo(
        int id, List<Endpoint> endpoints, @Nullable String rack) {
    public @Nullable Endpoint endpoint(String listener) {
        for (Endpoint endpoint : endpoints) {
            if (endpoint.listener().equals(listener)) {
                return endpoint;
            }
        }
        return null;
    }
}
