package dev.klamm.share;

import dev.klamm.share.delivery.Acquisition;

/**
 * What a fetch still has room for.
 *
 * @param hasRecords whether its response has records already, so that nothing may exceed {@code maxBytes}
 * @param onlyMeasures whether it waits for {@code MinBytes}, and so wants a size and no records. No lock runs meanwhile.
 */
public record Demand(
        Acquisition.Limits limits, int maxBytes, int lockDurationMs, boolean hasRecords, boolean onlyMeasures) {}
