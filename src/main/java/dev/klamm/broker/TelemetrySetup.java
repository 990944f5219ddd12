package dev.klamm.broker;

import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.api.telemetry.TelemetryHandlers;
import dev.klamm.config.ClientMetricsSubscriptions;
import dev.klamm.telemetry.TelemetryReceiver;
import dev.klamm.telemetry.TelemetryStore;
import org.jspecify.annotations.Nullable;

/** Wires client telemetry. Its thread and its meters exist from the first push. */
final class TelemetrySetup {
    private final BrokerServices base;
    private final ClientMetricsSubscriptions subscriptions;
    private final TelemetryStore store = new TelemetryStore();
    private @Nullable TelemetryReceiver receiver;

    TelemetrySetup(BrokerServices base, DynamicConfigManager settings) {
        this.base = base;
        subscriptions = settings.clientMetrics();
    }

    TelemetryStore store() {
        return store;
    }

    void register(HandlerRegistry registry) {
        TelemetryHandlers.register(registry, base.config(), base.features(), subscriptions, this::receiver);
    }

    private synchronized TelemetryReceiver receiver() {
        if (receiver == null) {
            receiver = new TelemetryReceiver(base.vertx(), store, base.metrics());
        }
        return receiver;
    }
}
