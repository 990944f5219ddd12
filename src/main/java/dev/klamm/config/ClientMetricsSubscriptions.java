package dev.klamm.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** The subscriptions to clients' metrics, as this broker last read them. One thread writes, and any may read. */
public final class ClientMetricsSubscriptions {
    private volatile List<ClientMetricsSubscription> current = List.of();

    /** In the order of their names. It is immutable, and the same object until a subscription changes. */
    public List<ClientMetricsSubscription> current() {
        return current;
    }

    public void set(Collection<ClientMetricsSubscription> all) {
        List<ClientMetricsSubscription> next = all.stream()
                .sorted(Comparator.comparing(ClientMetricsSubscription::name))
                .toList();
        if (!next.equals(current)) {
            current = next;
        }
    }
}
