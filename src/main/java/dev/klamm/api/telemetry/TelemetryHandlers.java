package dev.klamm.api.telemetry;

import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.ClientMetricsSubscriptions;
import dev.klamm.config.Settings;
import dev.klamm.metadata.Features;
import dev.klamm.protocol.Apis;
import dev.klamm.telemetry.TelemetryReceiver;
import java.util.function.Supplier;

/** Registers this package's handlers. */
public final class TelemetryHandlers {
    private TelemetryHandlers() {}

    public static void register(
            HandlerRegistry registry,
            BrokerConfig config,
            Features features,
            ClientMetricsSubscriptions subscriptions,
            Supplier<TelemetryReceiver> receiver) {
        int maxBytes = config.get(Settings.TELEMETRY_MAX_BYTES);
        registry.add(
                Apis.GET_TELEMETRY_SUBSCRIPTIONS,
                new GetTelemetrySubscriptionsHandler(features, subscriptions, maxBytes));
        registry.add(Apis.PUSH_TELEMETRY, new PushTelemetryHandler(features, subscriptions, maxBytes, receiver));
    }
}
