package dev.klamm.config;

import java.util.List;

/** The keys of the CLIENT_METRICS resource, from which a {@link ClientMetricsSubscription} is made. */
public final class ClientMetricsSettings {
    public static final Setting<List<String>> METRICS = Setting.of(
            "metrics",
            ValueType.listWithoutGaps("a list with no empty item", prefixes -> true),
            List.of(),
            "The prefixes of the names of the metrics that clients push, or * for all.");
    public static final Setting<Integer> INTERVAL_MS =
            Setting.of("interval.ms", ValueType.intBetween(100, 3_600_000), 300_000, "How often the clients push.");
    public static final Setting<List<String>> MATCH = Setting.of(
            "match",
            ValueType.listWithoutGaps("a list with no empty item", patterns -> true),
            List.of(),
            "Which clients push, as a list of selector=pattern that must all match. Without it, all do.");

    public static final List<Setting<?>> ALL = List.of(INTERVAL_MS, MATCH, METRICS);

    /** What {@link #MATCH} can ask of a client. */
    public static final List<String> SELECTORS = List.of(
            "client_id",
            "client_instance_id",
            "client_software_name",
            "client_software_version",
            "client_source_address",
            "client_source_port");

    private ClientMetricsSettings() {}
}
