package dev.klamm.metadata;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A live broker. A cordoned one takes no new replicas. */
public record BrokerInfo(
        int id, List<Endpoint> endpoints, @Nullable String rack, boolean cordoned) {
    public BrokerInfo(int id, List<Endpoint> endpoints, @Nullable String rack) {
        this(id, endpoints, rack, false);
    }

    public @Nullable Endpoint endpoint(String listener) {
        for (Endpoint endpoint : endpoints) {
            if (endpoint.listener().equals(listener)) {
                return endpoint;
            }
        }
        return null;
    }
}
