package dev.klamm.config;

import static dev.klamm.config.ValueType.intFrom;

/** The metrics that clients push (KIP-714). A part of {@link Settings}. */
interface TelemetrySettings {
    Setting<Integer> TELEMETRY_MAX_BYTES = Setting.of(
            "telemetry.max.bytes", intFrom(1), 1_048_576, "The most bytes of metrics that a client may push at once.");
}
