package dev.klamm.telemetry;

import dev.klamm.config.ClientMetricsSubscription;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/**
 * What all the subscriptions that match one client ask of it.
 *
 * @param id the same on every broker, since a client may ask one and push to another
 * @param prefixes sorted
 */
public record MatchedSubscriptions(int id, List<String> prefixes, int intervalMs) {
    /** How often a client with no subscription asks again. */
    private static final int DEFAULT_INTERVAL_MS = 300_000;

    /** Matching runs on an event loop, and a client could name its software with 32,767 characters. */
    private static final int MAX_VALUE_CHARS = 1000;

    private static final String ALL = "*";

    static MatchedSubscriptions of(List<ClientMetricsSubscription> subscriptions, TelemetryClient client) {
        Set<String> wanted = new TreeSet<>();
        int intervalMs = DEFAULT_INTERVAL_MS;
        for (ClientMetricsSubscription subscription : subscriptions) {
            if (matches(subscription, client)) {
                wanted.addAll(subscription.metrics());
                intervalMs = Math.min(intervalMs, subscription.intervalMs());
            }
        }
        List<String> prefixes = wanted.contains(ALL) ? List.of(ALL) : List.copyOf(wanted);
        return new MatchedSubscriptions(
                Objects.hash(prefixes, intervalMs, client.instanceId().toString()), prefixes, intervalMs);
    }

    boolean asksFor(String metric) {
        return prefixes.stream().anyMatch(prefix -> prefix.equals(ALL) || metric.startsWith(prefix));
    }

    private static boolean matches(ClientMetricsSubscription subscription, TelemetryClient client) {
        return subscription.match().entrySet().stream().allMatch(selector -> {
            String value = client.valueOf(selector.getKey());
            return value != null
                    && value.length() <= MAX_VALUE_CHARS
                    && selector.getValue().matches(value);
        });
    }
}
