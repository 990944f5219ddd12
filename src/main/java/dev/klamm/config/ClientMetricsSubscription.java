package dev.klamm.config;

import com.google.re2j.Pattern;
import java.util.List;
import java.util.Map;

/**
 * Which metrics some clients are asked to push (KIP-714): one CLIENT_METRICS resource.
 *
 * @param metrics prefixes of the metrics' names. {@code *} stands for all, and an empty list for none.
 * @param match by selector, such as {@code client_id}. Each pattern must match all of the client's value.
 */
public record ClientMetricsSubscription(
        String name, List<String> metrics, int intervalMs, Map<String, Pattern> match) {}
