package dev.klamm.share.state;

import java.util.List;

/**
 * A leader's change to a {@link ShareState}. The start offset, the totals and each offset's state and delivery count
 * only ever advance, so an update may be repeated or overtaken.
 *
 * @param truncateTo the one exception, for a log that has lost records: what is stored about this offset and later ones
 *     is dropped first, and the start offset lowered to it. It counts only in the first update that is stored in this
 *     leader epoch. {@link #KEEP_ALL} otherwise.
 */
public record ShareUpdate(
        int stateEpoch,
        int leaderEpoch,
        long truncateTo,
        long startOffset,
        List<StateBatch> batches,
        DeliveryTotals totals) {
    public static final long KEEP_ALL = Long.MAX_VALUE;
}
