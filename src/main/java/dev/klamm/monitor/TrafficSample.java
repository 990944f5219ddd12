package dev.klamm.monitor;

import org.jspecify.annotations.Nullable;

/**
 * One broker's traffic in one step of time. A latency is null where there was no request.
 *
 * @param timeMs the end of the step, a multiple of {@link #STEP_MS}, so that brokers' samples line up
 */
public record TrafficSample(
        long timeMs,
        TrafficRates rates,
        double requestsPerSecond,
        @Nullable Double produceP50Ms,
        @Nullable Double produceP99Ms,
        @Nullable Double fetchP50Ms,
        @Nullable Double fetchP99Ms) {
    public static final long STEP_MS = 5000;
}
